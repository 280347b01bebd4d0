//! Times whole commands, each in a process of its own, with its loading counted.

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Args;
use crate::{
    corpus::Library,
    home::Home,
    session::{MAX_RECORDS, Session},
};

impl Args {
    pub(super) fn commands(&self, claims: &[String]) -> Result<()> {
        let (folder, models) = (tempfile::tempdir()?, self.engine.models.as_arguments()?);
        let (engine, desk) = (self.engine.as_arguments()?, folder.path());
        let time = |what: &str, words: &str, more: &[String]| self.tell(what, time_command(desk, words, more)?, "ms");
        time("check, from a cold process", "check", &[&engine[..], &["--".to_owned(), claims[0].clone()]].concat())?;
        for count in [claims.len() / 10, claims.len()] {
            let line =
                |(id, claim): (usize, &String)| format!("{}\n", json!({"id": id, "claim": claim, "label": "SUPPORTS"}));
            fs::write(desk.join("claims.jsonl"), claims[..count].iter().enumerate().map(line).collect::<String>())?;
            fs::write(desk.join("stdin"), claims[..count].join("\n"))?;
            time(&format!("parse, {count} sentences"), "parse", &models)?;
            time(
                &format!("run --verifier glaf, {count} claims"),
                "run claims.jsonl -o run.jsonl --verifier glaf",
                &engine,
            )?;
            time(
                &format!("run --traces, {count} claims"),
                "run claims.jsonl -o run.jsonl --traces traces.jsonl",
                &engine,
            )?;
            time(&format!("score, {count} claims"), "score run.jsonl claims.jsonl", &[])?;
            time(&format!("report, {count} claims"), "report run.jsonl claims.jsonl -o report --study study", &[])?;

            let traces = fs::read_to_string(desk.join("traces.jsonl"))?;
            let half = (count / 2).min(MAX_RECORDS);
            fs::write(desk.join("some.jsonl"), traces.split_inclusive('\n').take(half).collect::<String>())?;
            fs::write(desk.join("session.json"), Session::read(&desk.join("some.jsonl"))?.to_json()?)?;
            time(&format!("open a session of {half} claims and draw it"), "export session.json --format screen", &[])?;
            time(&format!("export it as HTML, {half} claims"), "export session.json --format html", &[])?;

            write_documents(&desk.join("documents"), 5 * count)?;
            time(&format!("corpus add, {} documents of 100 sentences", 5 * count), "corpus add own documents", &[])?;
        }
        Ok(())
    }
}

/// Only `corpus add` gets a home of its own; the others need the user's corpora.
fn time_command(desk: &Path, words: &str, more: &[String]) -> Result<f64> {
    let home = if words.starts_with("corpus") {
        tempfile::tempdir_in(desk)?.keep()
    } else {
        std::path::absolute(Home::find()?.0)?
    };
    let input = fs::File::open(desk.join("stdin")).map_or(Stdio::null(), Stdio::from);
    let (mut command, start) = (Command::new(env::current_exe()?), Instant::now());
    command
        .args(words.split(' '))
        .args(more)
        .current_dir(desk)
        .env("HOPSCOPE_HOME", home)
        .stdin(input)
        .stdout(Stdio::null());
    let output = command.output()?;
    ensure!(output.status.success(), "`hopscope {words}` failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Text, Markdown and HTML in turn.
fn write_documents(folder: &Path, count: usize) -> Result<()> {
    let (sentences, mut random) = (Library::sample_sentences().collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    fs::create_dir_all(folder)?;
    for number in 0..count {
        let (extension, mark) = [("txt", ""), ("md", "## Part\n"), ("html", "<p>")][number % 3];
        let paragraph = |_| format!("{mark}{}\n\n", random.choose_multiple(sentences.iter().copied(), 5).join(" "));
        fs::write(folder.join(format!("{number}.{extension}")), (0..20).map(paragraph).collect::<String>())?;
    }
    Ok(())
}
