//! The commands, as a script would use them.

mod analysis;
#[cfg(feature = "torch")]
mod answers;
#[cfg(feature = "torch")]
mod background;
#[cfg(feature = "torch")]
mod corpus;
mod datasets;
#[cfg(feature = "torch")]
mod docs;
#[cfg(feature = "torch")]
mod documents;
#[cfg(feature = "torch")]
mod faults;
#[cfg(feature = "torch")]
mod fuzz;
#[cfg(feature = "torch")]
mod models;
#[cfg(feature = "torch")]
mod outside;
#[path = "../explorer/pty.rs"]
#[expect(dead_code, reason = "the explorer's tests use the rest")]
mod pty;
#[cfg(feature = "torch")]
mod retrieval;
mod score;
#[cfg(feature = "torch")]
mod server;
mod sessions;
#[cfg(feature = "torch")]
mod stored;
#[cfg(feature = "torch")]
mod survival;
#[cfg(feature = "torch")]
mod train;
#[cfg(feature = "torch")]
mod wiki;

use std::{env, fs, path::PathBuf, process::Command};

use serde_json::Value;
use tempfile::TempDir;

#[cfg(feature = "torch")]
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A working folder, with hopscope's home inside it.
struct Desk(TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Copies a folder of the repository.
    #[cfg(feature = "torch")]
    fn take(&self, folder: &str, name: &str) {
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(PathBuf::from(ROOT).join(folder))
                .arg(self.path(name))
                .status()
                .unwrap()
                .success()
        );
    }

    /// Runs a shell's script, in which `hopscope` is the binary.
    #[cfg(feature = "torch")]
    fn shell(&self, script: &str) -> Command {
        let (mut shell, direct) = (Command::new("sh"), self.command(&[]));
        let path = format!(
            "{}:{}",
            PathBuf::from(direct.get_program()).parent().unwrap().display(),
            env::var("PATH").unwrap()
        );
        shell.args(["-ec", script]).current_dir(&self.0).env_clear().env("PATH", path);
        shell.envs(direct.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell
    }

    /// With an empty environment but for where the models are and how they run, since the binary must need no more.
    fn command(&self, arguments: &[&str]) -> Command {
        let kept = env::vars().filter(|(name, _)| {
            ["HOME", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "ONEDNN_MAX_CPU_ISA"].contains(&&**name)
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_hopscope"));
        command
            .args(arguments)
            .current_dir(&self.0)
            .env_clear()
            .envs(kept)
            .env("HOPSCOPE_HOME", self.0.path().join("home"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn done(self) -> String {
        assert_eq!(self.status, 0, "{}", self.err);
        self.out
    }

    #[track_caller]
    fn failed_with(self, message: &str) {
        assert!(self.status == 1 && self.err.contains(message), "status {}: {}", self.status, self.err);
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn wrong_usage_exits_with_2() {
    for arguments in [&["score"][..], &["--no-such-option"], &["check", "Ann sings.", "--edit", "zap 1"]] {
        assert_eq!(Desk::with(&[]).run(arguments).status, 2);
    }
}
