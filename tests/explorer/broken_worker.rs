//! The real screen over a worker that panics. The test program starts itself in the pty to play that explorer.

use std::{env, fs, sync::mpsc, thread};

use hopscope::{
    home::Home,
    pipeline::worker,
    tui::{self, Options},
};
use tempfile::{TempDir, tempdir};

use super::{assert_exits_cleanly, pty::Pty};

fn start(part: &str) -> (Pty, TempDir) {
    let (home, name) = (tempdir().unwrap(), format!("broken_worker::{part}"));
    let arguments = ["--exact", &name, "--ignored", "--nocapture"];
    (Pty::spawn(&env::current_exe().unwrap(), &arguments, home.path(), (80, 24)), home)
}

fn explore((requests, replies): worker::Channels) {
    tui::run(Options { home: Home::find().unwrap().0, ..Options::default() }, requests, replies).unwrap();
}

#[test]
#[ignore = "a part for another test to start"]
fn with_a_panicking_model() {
    explore(worker::serve(|_| panic!("tensors fell over")).unwrap());
}

#[test]
#[ignore = "a part for another test to start"]
fn with_a_dying_thread() {
    let ((sender, requests), (replies, receiver)) = (mpsc::channel(), tokio::sync::mpsc::unbounded_channel());
    thread::spawn(move || {
        let _until_the_panic = replies;
        requests.recv().unwrap();
        panic!("tensors fell over");
    });
    explore((sender, receiver));
}

#[test]
fn a_panic_in_the_worker_goes_to_the_log_and_the_screen_lives_on() {
    for (part, message) in [("with_a_panicking_model", "a model failed"), ("with_a_dying_thread", "worker has stopped")]
    {
        let (mut pty, home) = start(part);
        pty.wait_for(message);
        pty.send("Paris");
        pty.wait_for("│ Paris");
        assert!(pty.emulator.screen().alternate_screen() && !pty.text().contains("tensors"));
        assert!(fs::read_to_string(home.path().join("explorer.log")).unwrap().contains("tensors fell over"));
        pty.send("\x03");
        assert_exits_cleanly(&mut pty);
    }
}
