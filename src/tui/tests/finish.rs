//! Stepping, search, the mouse, copying, switching, themes and keys.

use crossterm::event::MouseEventKind;
use ratatui::style::Color;

use super::{RODNEY_KING, session::Session};
use crate::{
    trace::{Evidence, Passage, Query},
    tui::{
        Claim, Options,
        state::{Item, View},
        view::figures::number,
    },
};

fn configured(config: &str) -> Session {
    let mut session = Session::starting(Options::default(), config);
    session.keys(&format!("{RODNEY_KING}<enter>"));
    session
}

#[test]
fn space_visits_every_step_and_backspace_retraces_them() {
    let mut session = Session::on(RODNEY_KING);
    let rounds = session.app.case.finished().unwrap().glaf().unwrap().clauses[0].rounds.len();
    // Sentences, triples, the chain, each round's three steps, the vote, phrases and the verdict.
    let count = 3 + 3 * rounds + 3;
    let mut walk = |key: &str| {
        let step = |_| {
            let app = &session.keys(key).app;
            (app.cursor.view, app.moment().filter(|_| app.cursor.view == View::Hops).map(|moment| moment.name()))
        };
        (0..count).map(step).collect::<Vec<_>>()
    };
    let (forward, back, last) = (walk(" "), walk("<backspace>"), count - 1);
    assert_eq!(forward[2].1.as_deref(), Some("what was read"));
    assert_eq!(forward[3].1, Some(format!("round 1 of {rounds} · fission")));
    assert_eq!(forward[last - 2].1.as_deref(), Some("the vote"));
    assert_eq!((forward[last].0, back[last].0), (View::Verdict, View::Pages));
    assert!(forward[..last].iter().eq(back[..last].iter().rev()));
}

#[test]
fn the_heat_map_shows_the_traces_numbers_and_shades_them_by_weight() {
    let mut session = Session::on(RODNEY_KING);
    let (row, column) = session.keys("4 ").shows("it makes the chain").app.cell().unwrap();
    let attention = session.app.moment().unwrap().attention().unwrap().clone();
    let (weights, cosine) = (&attention.weights[row], attention.scores[row][column]);
    let (x, y) = session.find(&format!("[{}]", number(weights[column])));
    // A neighbour, since a wide map does not show every column.
    let neighbours = [column.saturating_sub(1), column + 1].into_iter();
    let weakest = neighbours.min_by(|a, b| weights[*a].total_cmp(&weights[*b])).unwrap();
    let at_weakest = (x + 5 * weakest as u16 - 5 * column as u16 + 1, y);
    let buffer = session.draw();
    assert_ne!(buffer[(x, y)].bg, buffer[at_weakest].bg);

    session.keys("v").shows(&format!("[{:.1}]", attention.ratio_to_uniform(row, weights[column])));
    session.keys("v").shows(&format!("{}]", number(cosine)));
    assert_eq!(session.click(at_weakest).app.cell(), Some((row, weakest)));
}

#[test]
fn a_selected_triple_lights_its_words_in_the_sentence() {
    let mut session = Session::on(RODNEY_KING);
    let (x, y) = session.keys("3/April<enter><esc>").find("Los Angeles County in April");
    let (buffer, object) = (session.draw(), session.app.theme.object.fg.unwrap());
    assert_eq!((buffer[(x, y)].fg, buffer[(x + 22, y)].fg), (Color::Reset, object));
}

#[test]
fn search_goes_round_the_matches_and_says_when_there_is_none() {
    let mut session = Session::on(RODNEY_KING);
    let first = session.keys("2/POPULOUS<enter>").shows("match 1 of").app.selected();
    assert_ne!(session.keys("n").shows("match 2 of").app.selected(), first);
    assert_eq!(session.keys("N").app.selected(), first);
    session.keys("/zebra<enter>").shows("No row of this view has “zebra”");
}

#[test]
fn the_mouse_opens_tabs_selects_scrolls_and_places_the_caret() {
    let mut session = Session::on(RODNEY_KING);
    let tab = session.find("2 Sentences");
    let row = session.click(tab).find("· missed");
    let clicked = session.click(row).app.selected();
    let above = session.keys("k").app.selected();
    assert!(matches!((clicked, above), (Some(Item::Sentence(one)), Some(Item::Sentence(other))) if one != other));
    assert_eq!(session.click(row).mouse(MouseEventKind::ScrollUp, row).app.selected(), above);
    let word = session.find("took place");
    session.click(word).keys_alone("never ").shows("riots never took place");
}

#[test]
fn enter_opens_the_whole_page_and_zoom_fills_the_view() {
    let mut session = Session::on(RODNEY_KING);
    session.size = (80, 24);
    session.keys("<enter>").shows("More than 60 people").lacks("found by").keys("<esc>").shows("found by");
    session.keys("5").shows("Soft logic").keys("z").lacks("Soft logic").keys("<tab><tab>").shows("every phrase holds");
}

#[test]
fn copying_gives_the_row_the_pane_or_the_command() {
    let mut session = Session::on_labelled_claim();
    assert_eq!(session.keys("y").copied, "1992 Los Angeles riots");
    assert!(session.keys("<enter>y").copied.contains("More than 60 people"));
    let command = |options: &str| format!("hopscope check --corpus='built-in' {options} -- '{RODNEY_KING}'");
    assert_eq!(session.keys("2xY").copied, command("--edit='drop 1'"));
    assert_eq!(session.keys("10Y").copied, command("--no-evidence"));
    assert!(session.keys("*Y").copied.contains(" --gold='Los_Angeles_County:0' "));
    session.keys_alone("i<ctrl-a>'<esc>Y");
    assert!(session.copied.contains(r"-- ''\''The Rodney"));
}

#[test]
fn a_files_own_sentences_replace_retrieval() {
    let text = "Ada wrote it.";
    let given = vec![Passage { title: "Ada".to_owned(), text: "She wrote it in 1843.".to_owned() }];
    let claim = Claim { id: "a".to_owned(), text: text.to_owned(), label: None, two_way: false, evidence: Vec::new() };
    let claims = vec![(claim, Query { evidence: Evidence::Given(given), ..Query::new(text) })];
    let mut session = Session::starting(Options { claims, ..Options::default() }, "");
    session.keys("<down><enter>2").shows("· given evidence ·").shows("Ada: She wrote it in 1843.");
    session.keys("00").shows("· given evidence ·");
}

#[test]
fn another_checkpoint_or_corpus_reruns_the_claim_and_a_bad_one_changes_nothing() {
    let mut session = Session::on(RODNEY_KING);
    assert_eq!(session.keys("2xWempty<enter>").shows("empty holds no weights").shows("verdict ").edits(), ["drop 1"]);
    assert!(session.keys("Wruns/old<enter>").shows("· old 0ddba115 ·").shows("before ").edits().is_empty());
    session.keys("7").shows("runs/old, weights 0ddba115");
    session.keys("Cother<enter>").shows("hopscope  other ·").shows("─ verdict ");
}

#[test]
fn the_plain_themes_use_no_colour_and_ascii_no_other_characters() {
    for theme in ["no-color", "ascii"] {
        let mut session = configured(&format!("theme = '{theme}'"));
        session.size = (200, 60);
        for keys in ["1", "2", "3t", "4", "  ", "5", "6", "2x7", ":", "<esc>?"] {
            for cell in session.keys(keys).draw().content {
                assert_eq!((cell.fg, cell.bg), (Color::Reset, Color::Reset), "{theme} {keys}");
                assert!(theme != "ascii" || cell.symbol().is_ascii(), "{keys}: {}", cell.symbol());
            }
        }
    }
}

#[test]
fn the_config_file_changes_keys_hints_and_styles() {
    let mut session = configured("[keys]\ndrop = 'd'\n[styles]\ntab = 'on red'");
    assert!(session.keys("2").shows("d drop").keys("x").edits().is_empty());
    assert_eq!(session.keys("d").edits(), ["drop 1"]);
    let tab = session.find("2 Sentences");
    assert_eq!(session.draw()[tab].bg, Color::Red);
}

#[test]
fn letters_are_text_while_typing_and_q_closes_the_help_before_it_quits() {
    let mut session = Session::new();
    assert!(!session.keys_alone("q? :").shows("│ q? :").has_quit);
    assert!(!session.keys_alone("<esc>?").shows("Go to the next step").keys_alone("q").lacks("next step").has_quit);
    assert!(session.keys_alone("q").has_quit);
}

#[test]
fn each_pane_explains_itself_on_request_and_the_hidden_ones_are_counted() {
    let mut session = Session::on(RODNEY_KING);
    session.size = (80, 24);
    session.keys("5").shows("more panes").lacks("a blank that the evidence must fill");
    session.keys("H").shows("a blank that the evidence must fill").keys("3").shows("Each arrow is one short fact");
    session.keys("H").lacks("Each arrow");
}

#[test]
fn one_key_on_the_first_screen_offers_wikipedia_with_its_cost_and_sends_nothing_yet() {
    let mut session = Session::new();
    session.shows("ctrl-g").keys("<ctrl-g>").shows("sends the words of each claim");
    assert!(!session.app.worker.is_remote());
}
