use std::{fs, path::Path};

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::{Terminal, backend::TestBackend};

use super::{Workbench, actions::COMMANDS};
use crate::{
    analysis::{
        blame::{Finding, Stage},
        run::Run,
        study::Study,
    },
    trace::printable,
    tui::{Options, ThemeName, config::Config, keys::Key, state::App},
};

const AWKWARD: &str = "\u{301}日本語 \\u001b[2J \\u202e 🙂 Pene\u{301}lope ";
const PASTES: [&str; 7] = ["wrong", "not (", "id:3", "gold:s or conf>.9", "negation", "1", "s 4 by cell"];

fn workbench(folder: &Path) -> Workbench {
    let gold = include_str!("../../../tests/fixtures/analysis/gold.jsonl").replace("Alaska is", &AWKWARD.repeat(30));
    fs::write(folder.join("gold"), gold).unwrap();
    fs::write(folder.join("predictions"), include_str!("../../../tests/fixtures/analysis/predictions.jsonl")).unwrap();
    let run = Run::open(&[folder.join("predictions")], &folder.join("gold")).unwrap();
    let study = Study::open(run, folder.join("study"), "a").unwrap();
    let finding = Finding { claim: "3".into(), stage: Some(Stage::Reader), why: "\x1b[2J".into(), trials: Vec::new() };
    study.save_finding(&finding).unwrap();
    Workbench::new(study, None, Vec::new(), None).unwrap()
}

#[test]
fn random_input_at_any_size_never_crashes_or_draws_a_control_code() {
    let names = COMMANDS.iter().flat_map(|command| command.keys.split(' ')).chain(["x", "p", "enter", "esc", "esc"]);
    let keys: Vec<_> = names.map(|name| Key::try_from(name.to_owned()).unwrap()).collect();
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let mut workbench = workbench(folder.path());
    let mut explorer = App::new(Options::default(), Config::default(), ThemeName::Dark, Vec::new());
    for _ in 0..2_000 * crate::tui::tests::fuzz_times() {
        let (column, row) = (random.u16(..80), random.u16(..24));
        let mouse =
            |kind| Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyEvent::from(KeyCode::Null).modifiers });
        let event = match random.u8(..12) {
            0 => mouse(MouseEventKind::Down(MouseButton::Left)),
            1 => mouse(MouseEventKind::ScrollDown),
            2 | 3 => Event::Paste(random.choice(PASTES).unwrap().to_owned()),
            _ => random.choice(&keys).map(|key| Event::Key(KeyEvent::new(key.code, key.modifiers))).unwrap(),
        };
        workbench.handle(event, &mut explorer);
        let mut terminal = Terminal::new(TestBackend::new(random.u16(30..130), random.u16(8..40))).unwrap();
        let frame = terminal.draw(|frame| workbench.draw(&explorer, frame)).unwrap();
        let screen: String = frame.buffer.content.iter().map(|cell| cell.symbol()).collect();
        assert_eq!(printable(&screen), screen);
    }
    assert!(workbench.study.mine().count() > 0, "the keys should have reached the Tag view");
}
