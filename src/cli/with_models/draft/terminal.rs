//! A checked sentence as lines of text, with its faulty phrases lit if they go to a terminal.

use std::{
    env,
    io::{IsTerminal, Write, stdout},
};

use anyhow::Result;
use crossterm::style::{ContentStyle, Stylize};

use crate::{
    export::{answer::Outcome, findings::runs},
    trace::{
        Label, Span,
        answer::{Layout, Statement, introduced},
        printable,
    },
};

pub fn show(sentence: &str, outcome: &Outcome) -> Result<()> {
    let plain = ContentStyle::new();
    let findings = match outcome {
        Outcome::Checked(findings) => findings,
        Outcome::Skipped(reason) => return line("skipped", &format!("{sentence}  ({reason})"), plain.dim(), &[]),
        Outcome::Failed(_) => return line("not checked", sentence, plain, &[]),
    };
    let label = findings.probs.label();
    let style = match label {
        Label::Supports => plain.dark_green(),
        Label::Refutes => plain.red(),
        Label::NotEnoughInfo => plain.dark_yellow(),
    };
    line(&format!("{label:<15} {:.2}", findings.probs.confidence()), sentence, style, &findings.lit())?;
    let fact = |name: &str, text: &str, lit: &[Span]| line(&format!("{name:>20}"), text, plain, lit);
    findings.checked_as.into_iter().try_for_each(|claim| fact("checked as", claim, &[]))?;
    findings.faults.iter().try_for_each(|fault| fact("at fault", &fault.describe(), &[]))?;
    findings.corrected.into_iter().try_for_each(|claim| fact("corrected", claim, &[]))?;
    for quote in &findings.quotes {
        let name = if label == Label::NotEnoughInfo { "nearest" } else { "evidence" };
        let source = if quote.source.is_empty() { String::new() } else { format!(" ({})", quote.source) };
        fact(name, &format!("{}{source}", quote.text), &quote.spans)?;
    }
    Ok(())
}

pub fn list(Statement { text, setting }: &Statement) -> Result<()> {
    let kind = match setting.layout {
        Layout::Prose => "sentence",
        Layout::Heading => "heading",
        Layout::LeadIn => "lead-in",
        Layout::Item => "item",
        Layout::Row(_) => "row",
        Layout::Aside(aside) => aside.name(),
    };
    line(kind, &introduced(&setting.lead_ins, text), ContentStyle::new(), &[])
}

fn line(lead: &str, text: &str, style: ContentStyle, lit: &[Span]) -> Result<()> {
    let (lead, text, mut out) = (format!("{lead:<20}  "), printable(text), stdout().lock());
    if !out.is_terminal() || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return Ok(writeln!(out, "{lead}{text}")?);
    }
    write!(out, "{}", style.apply(lead))?;
    for (words, is_lit) in runs(&text, lit) {
        write!(out, "{}", if is_lit { style.reverse().bold() } else { style }.apply(words))?;
    }
    Ok(writeln!(out)?)
}
