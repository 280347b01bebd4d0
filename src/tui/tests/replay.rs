//! Sessions, demos and paragraphs.

use super::{MICROSOFT, RODNEY_KING, SAUSAGE_PARTY, session::Session};
use crate::{
    export::Format,
    session,
    trace::messages::Job,
    tui::{Options, ThemeName, camera, state::Input},
};

/// Two claims, the first with an edit and a note, left at the Phrases view of the second.
fn explored() -> session::Session {
    let mut explorer = Session::on(RODNEY_KING);
    explorer.keys(&format!("2x6mWithout the county.<enter><ctrl-n>{SAUSAGE_PARTY}<enter>5"));
    assert_eq!(explorer.saved.unwrap().records, explorer.app.session().records);
    explorer.app.session()
}

fn reopened(session: session::Session, lacks_models: bool, talk: bool) -> Session {
    let mut explorer = Session::starting(Options { session, talk, ..Options::default() }, "");
    explorer.lacks_models = lacks_models;
    explorer.settle();
    explorer
}

#[test]
fn only_what_was_submitted_is_saved() {
    let mut explorer = Session::new();
    assert!(explorer.keys(RODNEY_KING).shows("verdict ").saved.is_none());
    assert_eq!(explorer.keys("<enter>").saved.as_ref().unwrap().records.len(), 1);
    assert_eq!(explorer.keys("2xu<ctrl-r>u").saved.as_ref().unwrap().records.len(), 2);
}

#[test]
fn a_session_reopens_where_it_was_left_and_its_edits_undo_without_a_model() {
    let mut explorer = reopened(explored(), true, false);
    explorer.shows("replay").shows(SAUSAGE_PARTY).shows("cloze");
    explorer.keys("[6").shows("✎ drop 1").shows("Without the county.").shows("If a sentence is removed");
    assert!(explorer.keys("u").lacks("Without the county.").edits().is_empty());
    assert_eq!(explorer.keys("2x").edits(), ["drop 1"]);
    assert!(explorer.answered.is_empty() && explorer.saved.is_none());

    explorer.keys("jx").shows("not in the recording").shows("hopscope setup").shows("replay");
    assert_eq!(explorer.edits(), ["drop 1"]);
    explorer.keys("R").shows("not in the recording").shows("verdict ");
}

#[test]
fn a_rerun_shows_what_has_changed_and_keeps_the_recording() {
    let mut session = explored();
    let trace = std::sync::Arc::make_mut(&mut session.records[2].trace);
    trace.setup.weights = "01dfa5e".to_owned();
    let crate::trace::Opinion::Loren(loren) = &mut trace.opinions.0[1] else { panic!("LOREN runs second") };
    loren.phrases[0].answer = None;
    loren.phrases[0].probe.text = "Older".to_owned();
    let mut explorer = reopened(session.clone(), false, false);
    explorer.keys("R").lacks("replay").shows("They first differ at Phrases");
    assert_eq!(explorer.saved.as_ref().unwrap().records[..3], session.records);

    // The models that are open now would number the old trace's sentences their own way.
    explorer.keys("S3<enter>2").shows("replay").keys("x").shows("rerun it first");
    assert!(explorer.edits().is_empty());
}

#[test]
fn traces_are_reordered_and_forgotten() {
    let mut explorer = reopened(explored(), true, false);
    let claims = |explorer: &Session| -> Vec<_> {
        explorer.saved.as_ref().unwrap().records.iter().map(|record| record.trace.query.claim.clone()).collect()
    };
    assert_eq!(claims(explorer.keys("<<><<><<>").keys(">")), [RODNEY_KING, SAUSAGE_PARTY, RODNEY_KING]);
    assert_eq!(claims(explorer.keys("D<esc>D<enter>")), [RODNEY_KING; 2]);
    assert!(claims(explorer.keys("D<enter>D<enter>").shows("Type a claim")).is_empty());
}

#[test]
fn a_demo_steps_takes_a_claim_from_the_audience_and_comes_back() {
    let mut demo = reopened(explored(), false, true);
    let stops = explored().talk().len();
    let at = |stop: usize| format!("{stop}/{stops}");
    demo.shows(&at(1)).keys(" <pagedown><right><pageup>").shows(&at(3)).shows("replay");
    demo.keys(&format!("<ctrl-n>{MICROSOFT}<enter> ")).lacks("replay").shows("back to the talk").shows("verdict ");
    demo.keys("<esc>").shows(RODNEY_KING).shows(&at(3)).keys("A");
    let noted = 1 + session::Spot::all(&explored().records[0].trace).len();
    (3..noted).for_each(|_| demo.input(Input::Woken));
    demo.shows(&format!("▶ {}", at(noted))).shows("Without the county.").keys(" ").input(Input::Woken);
    demo.shows(&at(noted + 1)).lacks(&format!("▶ {}", noted + 1));
}

#[test]
fn the_tour_needs_no_model_fits_80_by_24_and_takes_two_minutes() {
    let tour = session::Session::tour().unwrap();
    let mut demo = reopened(tour.clone(), true, true);
    demo.size = (80, 24);
    for stop in tour.talk() {
        let words = demo.screen().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(tour.note(stop).unwrap()) && words.contains("verdict "), "{words}");
        demo.keys(" ");
    }
    let seconds: f32 = tour.talk().into_iter().map(|stop| tour.time_at(stop).as_secs_f32()).sum();
    assert!((100.0..140.0).contains(&seconds), "{seconds}");
    demo.shows("That was the last step").keys("<ctrl-n>Paris is big.<enter>").shows("hopscope setup");
    demo.keys("<esc>").shows("replay");
}

#[test]
fn a_pasted_paragraph_is_coloured_by_verdict_and_saved() {
    let mut explorer = Session::new();
    explorer.paste(&format!("{RODNEY_KING}\r{SAUSAGE_PARTY}")).shows("✓ 1  ✗ 1  ? 0");
    let (screen, at) = (explorer.draw(), explorer.find("Sausage"));
    assert_eq!(screen[at].fg, explorer.app.theme.refutes.fg.unwrap());
    explorer.click(at).shows("at fault").keys("<enter>").shows("verdict ✗").lacks("replay");
    reopened(explorer.app.session(), true, false).keys("L").shows("✓ 1  ✗ 1  ? 0").shows("sentence 2 of 2");
}

#[test]
fn a_wiki_gets_a_claim_only_once_it_is_chosen_and_the_claim_submitted() {
    let mut explorer = Session::on(RODNEY_KING);
    explorer.keys("w<esc>").lacks("ONLINE").keys("w<enter>").shows("ONLINE").answered.clear();
    explorer.keys(&format!("<ctrl-n>{MICROSOFT}")).shows("enter sends it to the wiki");
    assert!(explorer.answered.iter().all(|job| matches!(job, Job::Suggest(_))));
    explorer.keys("<enter>").shows("verdict ");
}

#[test]
fn a_file_with_any_number_changed_is_refused_or_drawn() {
    let mut tour = explored();
    tour.records.truncate(2);
    let (json, file, mut random) =
        (tour.to_json().unwrap(), tempfile::NamedTempFile::new().unwrap(), fastrand::Rng::with_seed(1));
    let is_index = |at: &usize| json[..*at].ends_with([':', '[', ',']) && json[at + 1..].starts_with([',', '}', ']']);
    let digits: Vec<_> = json.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).filter(is_index).collect();
    let mut drawn = 0;
    for _ in 0..150 {
        let (at, number) = (digits[random.usize(..digits.len())], ["0", "1", "3", "77"][random.usize(..4)]);
        std::fs::write(&file, [&json[..at], number, &json[at + 1..]].concat()).unwrap();
        if let Ok(session) = session::Session::read(file.path()) {
            drawn += [Format::Html, Format::Csv, Format::Svg]
                .iter()
                .flat_map(|format| camera::export(&session, *format, ThemeName::Dark, (80, 24)))
                .count();
        }
    }
    assert!((1..450).contains(&drawn));
}
