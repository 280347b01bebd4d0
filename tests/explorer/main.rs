//! The real binary, with the real models, in a pseudo-terminal.

#![cfg(feature = "torch")]

mod broken_worker;
mod pty;

use std::{fs, io::Read, path::Path, process::Command};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use pty::Pty;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::{TempDir, tempdir};
use vt100::MouseProtocolMode;

const BINARY: &str = env!("CARGO_BIN_EXE_hopscope");
const RODNEY_KING: &str = "The Rodney King riots took place in the most populous county in the USA.";
const FIRST_SCREEN: &str = "Type a claim to check";

fn explorer() -> (Pty, TempDir) {
    let home = tempdir().unwrap();
    let mut pty = Pty::spawn(Path::new(BINARY), &["--threads=1"], home.path(), (80, 24));
    pty.wait_for(FIRST_SCREEN);
    (pty, home)
}

fn is_restored(pty: &Pty) -> bool {
    let screen = pty.emulator.screen();
    !screen.alternate_screen() && !screen.hide_cursor() && screen.mouse_protocol_mode() == MouseProtocolMode::None
}

fn assert_exits_cleanly(pty: &mut Pty) {
    pty.wait_until("the terminal to be restored", is_restored);
    assert!(!pty.emulator.screen().bracketed_paste());
    assert!(pty.child.wait().unwrap().success());
    let modes = format!("{:?}", pty.master.get_termios().unwrap().local_flags);
    assert!(modes.contains("ICANON"), "the terminal is still raw: {modes}");
}

#[test]
fn a_typed_claim_gets_a_verdict_that_can_be_stepped_through_and_changed() {
    let (mut pty, home) = explorer();
    pty.send(&format!("{RODNEY_KING}\r"));
    pty.wait_for_verdict(RODNEY_KING);
    assert_eq!(pty.verdict(), Some("SUPPORTS"));

    for (keys, shown) in
        [(" ", "go into the graph"), (" ", "cut into triples"), (" ", "Attention chose"), ("\x7f", "cut into triples")]
    {
        pty.send(keys);
        pty.wait_for(shown);
    }
    pty.send("0");
    pty.wait_for_verdict("no evidence");
    assert_eq!(pty.verdict(), Some("NOT ENOUGH INFO"));
    pty.send("u");
    pty.wait_for_verdict("retrieved evidence");
    assert_eq!(pty.verdict(), Some("SUPPORTS"));

    pty.send("q");
    assert_exits_cleanly(&mut pty);
    assert_eq!(fs::read_to_string(home.path().join("history.txt")).unwrap(), format!("{RODNEY_KING}\n"));
}

#[test]
fn a_session_outlives_a_kill_and_reopens_without_the_models() {
    let (mut pty, home) = explorer();
    pty.send(&format!("{RODNEY_KING}\r"));
    pty.wait_for_verdict(RODNEY_KING);
    let page = home.path().join("trace.html");
    // Errands are run in order, so the note is on the disk when the export is.
    pty.send(&format!("5mA note of mine.\rE{}\r", page.display()));
    pty.wait_for("Wrote ");
    kill_process(Pid::from_raw(pty.child.process_id().unwrap().cast_signed()).unwrap(), Signal::KILL).unwrap();
    assert!(fs::read_to_string(page).unwrap().contains("A note of mine."));

    let mut pty = Pty::spawn(Path::new("env"), &["HF_HUB_CACHE=nowhere", BINARY, "--resume"], home.path(), (80, 24));
    pty.wait_for_verdict("A note of mine.");
    assert!(pty.text().contains("replay"));
    pty.send("q");
    assert_exits_cleanly(&mut pty);
}

#[test]
fn looking_through_a_given_session_leaves_it_as_it_was() {
    let (home, tour) = (tempdir().unwrap(), fs::read("sessions/tour.json").unwrap());
    let path = home.path().join("given.json");
    fs::write(&path, &tour).unwrap();
    let mut pty = Pty::spawn(Path::new(BINARY), &[path.to_str().unwrap()], home.path(), (80, 24));
    pty.wait_for_verdict("replay");
    pty.send("  ]6q");
    assert_exits_cleanly(&mut pty);
    assert!(fs::read(path).unwrap() == tour && !home.path().join("sessions").exists());
}

#[test]
fn a_resize_redraws_and_ctrl_c_quits() {
    let (mut pty, _home) = explorer();
    for (cols, rows, shown) in [(30, 5, "needs a window"), (130, 40, FIRST_SCREEN)] {
        pty.emulator.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        pty.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        pty.wait_for(shown);
    }
    assert_eq!(pty.emulator.screen().cell(1, 129).unwrap().contents(), "╮");
    pty.send("\x03");
    assert_exits_cleanly(&mut pty);
}

#[test]
fn quitting_while_a_model_runs_leaves_nothing_on_the_terminal() {
    let (mut pty, _home) = explorer();
    pty.send(&format!("{RODNEY_KING}\r"));
    pty.wait_for("found by");
    pty.send("\x03");
    assert_exits_cleanly(&mut pty);
    pty.output.iter().for_each(|chunk| pty.emulator.process(&chunk));
    assert!(pty.text().is_empty() || pty.text().starts_with("The session is in"), "{}", pty.text());
}

#[test]
fn copying_uses_osc_52() {
    let (mut pty, _home) = explorer();
    pty.send("Paris\rY");
    let mut sent = String::new();
    let has_command = |chunk: Vec<u8>| {
        sent += &String::from_utf8_lossy(&chunk);
        // "hopscope " in Base64.
        sent.contains("\x1b]52;c;aG9wc2NvcGUg")
    };
    assert!(pty.output.iter().any(has_command));
}

#[test]
fn a_paste_arrives_whole_and_inert() {
    let (mut pty, _home) = explorer();
    pty.send("\x1b[200~Paris is\r\nquite \x1b[2Jbig\x1b[201~!");
    pty.wait_for("[2Jbig!");
    assert!(pty.text().contains("Paris is quite "));
}

#[test]
fn a_long_burst_of_keys_arrives_without_waiting_for_another() {
    let (mut pty, _home) = explorer();
    pty.send(&format!("{}the-end", "word ".repeat(300)));
    pty.wait_for("the-end");
}

#[test]
fn a_late_answer_about_colours_is_not_typed() {
    let (mut pty, _home) = explorer();
    pty.send(&format!("{}Paris", "\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[?62c"));
    pty.wait_for("Paris");
    assert_eq!(pty.claim(), "Paris");
}

#[test]
fn ctrl_z_gives_the_shell_back_and_fg_returns() {
    let home = tempdir().unwrap();
    let mut pty = Pty::spawn(Path::new("sh"), &["-i"], home.path(), (80, 24));
    pty.send(&format!("'{BINARY}'\n"));
    pty.wait_for(FIRST_SCREEN);
    pty.send("Paris\x1a");
    pty.wait_until("the shell", |pty| is_restored(pty) && pty.text().contains("Stopped"));
    pty.send("fg\n");
    pty.wait_for("│ Paris");
    pty.send(" is big");
    pty.wait_for("│ Paris is big");
    pty.send("\x03");
    pty.wait_until("the terminal to be restored", is_restored);
}

#[test]
fn a_hang_up_or_a_kill_restores_the_terminal() {
    for signal in [Signal::HUP, Signal::TERM] {
        let (mut pty, _home) = explorer();
        kill_process(Pid::from_raw(pty.child.process_id().unwrap().cast_signed()).unwrap(), signal).unwrap();
        assert_exits_cleanly(&mut pty);
    }
}

#[test]
fn it_ends_when_its_terminal_is_closed() {
    let (home, pair) = (tempdir().unwrap(), native_pty_system().openpty(PtySize::default()).unwrap());
    let mut command = CommandBuilder::new(BINARY);
    command.env("HOPSCOPE_HOME", home.path());
    let mut child = pair.slave.spawn_command(command).unwrap();
    let (mut reader, mut screen) = (pair.master.try_clone_reader().unwrap(), vt100::Parser::default());
    while !screen.screen().contents().contains(FIRST_SCREEN) {
        let mut chunk = [0; 4096];
        let length = reader.read(&mut chunk).unwrap();
        screen.process(&chunk[..length]);
    }
    drop((reader, pair));
    assert_eq!(child.wait().unwrap().signal(), None);
    assert!(!fs::read_to_string(home.path().join("explorer.log")).unwrap().contains("panicked"));
}

#[test]
fn a_missing_model_says_how_to_get_it() {
    let home = tempdir().unwrap();
    let empty_cache = format!("HF_HUB_CACHE={}", home.path().display());
    let mut pty = Pty::spawn(Path::new("env"), &[&empty_cache, BINARY], home.path(), (80, 24));
    let words = |pty: &Pty| pty.text().split_whitespace().collect::<Vec<_>>().join(" ");
    pty.wait_until("the advice", |pty| words(pty).contains("run `hopscope setup`"));
    pty.send("Paris\rq");
    assert_exits_cleanly(&mut pty);
}

#[test]
fn with_history_off_a_claim_is_not_stored() {
    let home = tempdir().unwrap();
    fs::write(home.path().join("config.toml"), "history = false").unwrap();
    let mut pty = Pty::spawn(Path::new(BINARY), &[], home.path(), (80, 24));
    pty.wait_for(FIRST_SCREEN);
    pty.send("Paris\r");
    pty.wait_for_verdict("Paris");
    pty.send("q");
    assert_exits_cleanly(&mut pty);
    assert!(!home.path().join("history.txt").exists() && !home.path().join("sessions").exists());
}

#[test]
fn a_bad_config_file_is_reported_on_a_sound_terminal() {
    let home = tempdir().unwrap();
    fs::write(home.path().join("config.toml"), "\ntheme = \"neon\"").unwrap();
    let mut pty = Pty::spawn(Path::new(BINARY), &[], home.path(), (200, 24));
    pty.wait_for("config.toml:2: unknown variant `neon`");
    assert!(is_restored(&pty));
    assert_eq!(pty.child.wait().unwrap().exit_code(), 1);
}

#[test]
fn without_a_terminal_it_points_to_check() {
    let home = tempdir().unwrap();
    let output = Command::new(BINARY).env("HOPSCOPE_HOME", home.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("hopscope check"));
}
