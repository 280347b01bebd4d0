//! No size, text, graph or sequence of keys makes the explorer panic, or lets a control character through.

use crossterm::event::MouseEventKind;
use fastrand::Rng;
use serde_json::Value;

use super::{
    RODNEY_KING,
    session::{Session, recorded},
};
use crate::{
    trace::{Attention, Line, Node, NodeId, Opinion, Page, Pooled, Round, Trace, TripleId, Vote, printable},
    tui::actions::COMMANDS,
};

const PIECES: [&str; 12] = [
    "日本語のテキスト",
    "\u{301}\u{302}e\u{301}",
    "👩‍👩‍👧‍👦🇫🇷❤️",
    "\u{202e}שלום مرحبا",
    "\x1b[2J\x1b]52;c;eA==\x07\u{9b}",
    "\r\n\t\0",
    "\u{200b}\u{feff}",
    "ｶﾞ\u{ff9e}İß",
    "averyveryveryveryveryveryveryveryverylongword",
    " ",
    " ",
    "word ",
];
const SCREENS: [&str; 12] = ["1", "2", "3t", "4", " ", "  ", "5<backspace>", "5", "6", "x7", ":", "<esc>?"];

fn hostile_text(random: &mut Rng) -> String {
    (0..random.usize(..8)).map(|_| random.choice(PIECES).unwrap()).collect()
}

/// A real trace with all its words replaced, so that its spans fall anywhere.
fn hostile_trace(random: &mut Rng) -> Trace {
    fn spoil(name: &str, value: &mut Value, random: &mut Rng) {
        match value {
            Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| spoil(name, value, random)),
            Value::Array(values) => values.iter_mut().for_each(|value| spoil(name, value, random)),
            Value::String(_)
                if ["status", "origin", "role", "kind", "source", "evidence", "verifiers", "by"].contains(&name) => {}
            Value::String(text) => *text = hostile_text(random),
            _ => {}
        }
    }
    let mut trace = serde_json::to_value(recorded(RODNEY_KING)).unwrap();
    spoil("", &mut trace, random);
    serde_json::from_value(trace).unwrap()
}

/// A page for each of a trace's hits, with all of its sentences.
pub fn pages(trace: &Trace) -> Vec<Page> {
    let retrieval = trace.retrieval.as_ref().unwrap();
    let lines = retrieval.sentences.iter().zip(0..);
    let lines: Vec<_> =
        lines.map(|(found, number)| Line { number, text: found.text.clone(), ..Line::default() }).collect();
    let pages = retrieval.pages.iter();
    pages.map(|hit| Page { id: hit.id.clone(), title: hit.title.clone(), lines: lines.clone(), source: None }).collect()
}

/// A real trace whose graph has 200 triples among 60 entities, with loops and cycles.
fn crowded_trace(random: &mut Rng) -> Trace {
    let mut trace = recorded(RODNEY_KING);
    let Opinion::Glaf(glaf) = &mut trace.opinions.0[0] else { panic!("GLAF runs first") };
    let (graph, hops) = (trace.graph.as_mut().unwrap(), &mut glaf.clauses[0]);
    graph.entities = (0..60).map(|entity| format!("entity {entity}")).collect();
    let model = graph.nodes[0].clone();
    let node = |triple| {
        let id = NodeId::from(TripleId { triple, ..model.id.first });
        Node { id, subject: random.usize(..60), object: random.usize(..60), ..model.clone() }
    };
    graph.nodes = (0..200).map(node).collect();
    let round = |(count, kept): (usize, usize)| {
        let square = vec![vec![1.0 / count as f32; count]; count];
        let attention = Attention { scores: square.clone(), scale: 1.0, weights: square, axes: None };
        let pooled = |node| Pooled { kept: node < kept, margin: Some(0.0), ..hops.rounds[0].pooling[0] };
        let (nodes, pooling) = ((0..count).collect(), (0..count).map(pooled).collect());
        Round { nodes, fission: attention.clone(), aggregation: attention, pooling }
    };
    hops.rounds = [(200, 10), (10, 5), (5, 3)].map(round).into();
    hops.votes = (0..3).map(|node| Vote { node, pooled: None, ..hops.votes[0] }).collect();
    trace
}

fn session_on(trace: Trace, claim: &str) -> Session {
    let mut session = Session::new();
    session.only_trace = Some(trace);
    session.paste(claim).keys("<enter>");
    session
}

#[track_caller]
fn assert_inert(session: &mut Session) {
    for cell in session.draw().content {
        assert_eq!(cell.symbol(), printable(cell.symbol()));
    }
    assert_eq!(session.copied.replace('\n', " "), printable(&session.copied));
}

#[test]
fn every_view_draws_hostile_text_at_every_width_and_every_height() {
    let random = &mut Rng::with_seed(1);
    let mut session = session_on(hostile_trace(random), &PIECES.concat());
    for keys in SCREENS {
        session.size = (120, 40);
        session.keys(keys);
        // 37 and 61 have no common factor, so the heights go through all of 0 to 60 in a mixed order.
        for width in 0..=200 {
            session.size = (width, width * 37 % 61);
            assert_inert(&mut session);
        }
    }
}

#[test]
fn random_keys_clicks_and_pastes_do_no_harm() {
    let keys: Vec<_> = COMMANDS.iter().flat_map(|command| command.keys.split(' ')).collect();
    for seed in 0..8 * super::fuzz_times() {
        let random = &mut Rng::with_seed(seed);
        let mut session = session_on(hostile_trace(random), &format!("a{}", hostile_text(random)));
        for _ in 0..300 {
            let at = (random.u16(..=session.size.0), random.u16(..=session.size.1));
            match random.u8(..20) {
                0 => session.size = (random.u16(..170), random.u16(..50)),
                1 => _ = session.paste(&hostile_text(random)),
                2 => _ = session.click(at),
                3 => _ = session.mouse(MouseEventKind::ScrollDown, at),
                4..7 => _ = session.keys("<enter>"),
                7..10 => _ = session.keys_alone(&format!("<{}>", random.choice(&keys).unwrap())),
                _ => _ = session.keys(&format!("<{}>", random.choice(&keys).unwrap())),
            }
            assert_inert(&mut session);
        }
    }
}

#[test]
fn among_200_triples_the_selection_and_its_neighbours_stay_in_sight() {
    for size in [(80, 24), (200, 60)] {
        let mut session = session_on(crowded_trace(&mut Rng::with_seed(2)), RODNEY_KING);
        session.size = size;
        session.keys("3").shows("200 triples");
        for keys in ["<pagedown>", "G", "k", "4", "G", "lllllllllllllllll", "  ", "G", " "] {
            let id = session.keys(keys).app.selected_node().unwrap();
            let screen = session.screen();
            assert!(screen.lines().any(|line| line.starts_with(" ▸") && line.contains(&format!("{id} "))), "{screen}");
        }
        session.keys("3").shows("Around ").keys("4<backspace><backspace>").shows(" of 200 ›");
        for keys in SCREENS {
            assert_inert(session.keys(keys));
        }
    }
}
