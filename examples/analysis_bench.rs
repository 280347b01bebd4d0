//! Times the workbench through a pseudo-terminal, on made-up runs whose lines are as long as hopscope's own.
//!
//!     cargo run --release --example analysis_bench -- target/release/hopscope

#[path = "../tests/explorer/pty.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod pty;

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::Parser;
use hopscope::trace::{Label, Probs};
use pty::Pty;
use serde_json::json;

const REPEATS: usize = 5;
const WORDS: &str = "the a film was not in by only American born released 1994 two album actor is of and has Zoë";
const FILTERS: [&str; 4] = [
    "wrong",
    "\"film was\" or word:only",
    "page:actor not missed",
    "wrong gold:refutes conf>0.6 (negation or number) length>5 untagged",
];

#[derive(Parser)]
struct Arguments {
    /// The hopscope binary
    binary: PathBuf,
    /// How many predictions each run has
    #[arg(default_values_t = [20_000, 200_000])]
    sizes: Vec<usize>,
}

fn main() -> Result<()> {
    let Arguments { binary, sizes } = Arguments::parse();
    let binary = binary.canonicalize()?;
    let start_up = median(|| timed(|| drop(Command::new(&binary).arg("--version").output())));
    println!("starting the program at all: {start_up:.1?}");
    for size in sizes {
        let folder = tempfile::tempdir()?;
        let [predictions, gold] = ["predictions.jsonl", "gold.jsonl"].map(|name| folder.path().join(name));
        write_run(size, &predictions, &gold)?;
        println!("{size} predictions, {} MB", predictions.metadata()?.len() / 1_000_000);
        let open = || {
            let arguments = ["analyze", &predictions.to_string_lossy(), &gold.to_string_lossy()];
            let mut pty = Pty::spawn(&binary, &arguments, folder.path(), (120, 40));
            pty.wait_for("Confusion");
            pty
        };
        let mut pty = open();
        println!("{:>12.1?}  to the first frame", median(|| timed(|| pty = open())));
        for filter in FILTERS {
            let answer = median(|| {
                press(&mut pty, "/", "enter apply");
                let time = press(&mut pty, &format!("\x1b[200~{filter}\x1b[201~"), &format!("filter {filter}"));
                press(&mut pty, "\x1b", "to type one");
                time
            });
            println!("{answer:>12.1?}  {filter}");
        }
        println!("{:>12.1?}  to search for the worst slices", press(&mut pty, "5", "Built in"));
        press(&mut pty, "3", "Your tags");
        let tag = median(|| (press(&mut pty, "x", "added"), press(&mut pty, "x", "removed")).0);
        println!("{tag:>12.1?}  to save a tag");
    }
    Ok(())
}

fn press(pty: &mut Pty, keys: &str, shown: &str) -> Duration {
    timed(|| {
        pty.send(keys);
        pty.wait_for(shown);
    })
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(measure: impl FnMut() -> Duration) -> Duration {
    let mut times: Vec<_> = std::iter::repeat_with(measure).take(REPEATS).collect();
    times.sort();
    times[REPEATS / 2]
}

fn write_run(size: usize, predictions: &Path, gold: &Path) -> Result<()> {
    let (mut predictions, mut gold) = (BufWriter::new(File::create(predictions)?), BufWriter::new(File::create(gold)?));
    let vocabulary: Vec<_> = WORDS.split(' ').collect();
    let words = |count, between| {
        (0..count).filter_map(|_| fastrand::choice(&vocabulary).copied()).collect::<Vec<_>>().join(between)
    };
    fastrand::seed(1);
    for id in 0..size {
        let (label, sure) = (Label::ALL[id % 3], 0.34 + 0.66 * fastrand::f32());
        let said = if fastrand::f32() < sure { label } else { Label::ALL[fastrand::usize(..3)] };
        let probs = Probs::from(Label::ALL.map(|label| if label == said { sure } else { (1.0 - sure) / 2.0 }));
        let evidence: Vec<_> = (0..5).map(|line| (words(3, "_"), line)).collect();
        let groups = [[(0, 0, &evidence[0].0, id % 2)], [(0, 0, &evidence[1].0, 7)]];
        writeln!(gold, "{}", json!({"id": id, "claim": words(9, " "), "label": label, "evidence": groups}))?;
        let phrase = json!({"text": words(2, " "), "start": 0, "end": 9, "label": said, "probs": probs, "answer": words(2, " ")});
        let line = json!({
            "id": id, "predicted_label": said, "predicted_evidence": evidence, "probs": probs,
            "glaf": {"label": said, "probs": probs},
            "loren": {"label": said, "probs": probs, "logic": probs, "phrases": vec![phrase; 4]},
        });
        writeln!(predictions, "{line}")?;
    }
    Ok(predictions.flush().and(gold.flush())?)
}
