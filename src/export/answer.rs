//! A checked answer as one page that runs no script and loads nothing: each sentence beside the source's words.

use super::findings::{Findings, runs};
use crate::{
    analysis::report::escape::escaped,
    trace::{
        Label, Span,
        answer::{Layout, Statement},
    },
};

const STYLE: &str = include_str!("answer.css");

pub enum Outcome<'a> {
    Checked(Findings<'a>),
    Skipped(&'a str),
    Failed(&'a str),
}

/// `rows` are from `row`.
pub fn page(title: &str, summary: &str, rows: &str) -> String {
    let (title, summary) = (escaped(title), escaped(summary));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <header><h1>{title}</h1><p>{summary}</p></header>\n\
         <table>\n<thead><tr><th>Verdict</th><th>The answer</th><th>The source</th></tr></thead>\n\
         <tbody>\n{rows}</tbody>\n</table>\n</body>\n</html>\n"
    )
}

pub fn row(statement: &Statement, outcome: &Outcome) -> String {
    let note = |text: &str| format!("<small>{}</small>", escaped(text));
    let (class, verdict, words, source) = match outcome {
        Outcome::Skipped(reason) => ("skipped", "skipped".to_owned(), escaped(&statement.text), note(reason)),
        Outcome::Failed(cause) => ("failed", "not checked".to_owned(), escaped(&statement.text), note(cause)),
        Outcome::Checked(findings) => {
            let (class, sign) = match findings.probs.label() {
                Label::Supports => ("supports", '✓'),
                Label::Refutes => ("refutes", '✗'),
                Label::NotEnoughInfo => ("open", '?'),
            };
            let mut words = marked(&statement.text, &findings.lit());
            words.extend(findings.checked_as.map(|claim| note(&format!("Checked as: {claim}"))));
            words.extend(findings.faults.iter().map(|fault| note(&format!("At fault: {}", fault.describe()))));
            words.extend(findings.corrected.map(|claim| note(&format!("Corrected: {claim}"))));
            let nearest =
                (findings.probs.label() == Label::NotEnoughInfo).then(|| note("Nothing settles it. The nearest is:"));
            let quotes = findings.quotes.iter();
            let quotes = quotes.map(|quote| {
                format!("<p>{}<cite>{}</cite></p>", marked(quote.text, &quote.spans), escaped(quote.source))
            });
            (
                class,
                format!("{sign} {} {:.2}", findings.probs.label(), findings.probs.confidence()),
                words,
                nearest.filter(|_| !findings.quotes.is_empty()).into_iter().chain(quotes).collect(),
            )
        }
    };
    let layout = match statement.setting.layout {
        Layout::Heading => " class=\"heading\"",
        Layout::Item | Layout::Row(_) => " class=\"item\"",
        _ => "",
    };
    format!("<tr class=\"{class}\"><td>{verdict}</td><td{layout}>{words}</td><td>{source}</td></tr>\n")
}

fn marked(text: &str, spans: &[Span]) -> String {
    let run = |(words, is_lit)| if is_lit { format!("<mark>{}</mark>", escaped(words)) } else { escaped(words) };
    runs(text, spans).into_iter().map(run).collect()
}
