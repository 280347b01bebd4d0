//! Error analysis, on ten claims about the built-in corpus. 3, 4, 7 and 10 are wrong, and 5 lacks half its evidence.

mod durability;
#[cfg(feature = "torch")]
mod experiments;
mod figures;
mod filter;
mod formats;
mod report;
mod study;
mod workbench;

use std::path::Path;

use hopscope::analysis::{
    run::Run,
    study::{Change, Study},
};
use serde_json::json;

use crate::{Desk, pty::Pty};

pub const GOLD: &str = include_str!("../../fixtures/analysis/gold.jsonl");
pub const PREDICTIONS: &str = include_str!("../../fixtures/analysis/predictions.jsonl");

impl Desk {
    pub fn with_run() -> Self {
        Self::with(&[("p", PREDICTIONS), ("g", GOLD)])
    }

    /// Claim number i, from 1, has the words, gold label and predicted label that `claim` gives.
    fn with_many(count: usize, claim: impl Fn(usize) -> (String, &'static str, &'static str)) -> Self {
        let lines = (1..=count).map(|id| {
            let (words, gold, predicted) = claim(id);
            json!({"id": id, "claim": words, "label": gold, "predicted_label": predicted}).to_string() + "\n"
        });
        let lines: String = lines.collect();
        Self::with(&[("p", &lines), ("g", &lines)])
    }

    pub fn study(&self, tagger: &str) -> Study {
        Study::open(Run::open(&[self.path("p")], &self.path("g")).unwrap(), self.path("s"), tagger).unwrap()
    }

    /// Runs `hopscope analyze p g` for the tagger "a" in a terminal, after `prelude` in the same shell.
    fn analyze(&self, prelude: &str, options: &str, size: (u16, u16)) -> Pty {
        let script =
            format!("cd \"$1\"; {prelude} exec \"$0\" analyze p g --study s --tagger a --theme dark {options}");
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_hopscope"), self.0.path().to_str().unwrap()];
        let mut pty = Pty::spawn(Path::new("sh"), &arguments, &self.path("home"), size);
        pty.wait_for("? help");
        pty
    }
}

impl Pty {
    fn press(&mut self, keys: &str, shown: &str) {
        self.send(keys);
        self.wait_for(shown);
    }
}

fn tag(study: &mut Study, id: usize, tag: &str) -> Vec<Change> {
    study.record(id - 1, vec![Change::Add { tag: tag.to_owned(), pointer: None }]).unwrap()
}

fn ids(study: &Study, filter: &str) -> Vec<usize> {
    study.select(filter).unwrap().into_iter().map(|row| study.run.rows[row].key.parse().unwrap()).collect()
}
