use std::io::stdin;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::options::ModelArgs;
use crate::{
    cli::output::{note, print, print_json},
    files::Lines,
    language::{probes, triples},
    neural::{tasks::parser::Parser, use_threads},
    pipeline::{Trained, parse::parse},
    trace::{MAX_CLAIM_CHARS, Probe, Tree, Triple},
};

/// Read sentences from stdin, and print one line for each: its tree, triples and phrases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'Marie Curie was born in Warsaw in 1867.' | hopscope parse")]
pub struct Args {
    /// Print JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    models: ModelArgs,
}

#[derive(Default)]
struct Parsed<'a> {
    text: &'a str,
    tree: Tree,
    triples: Vec<Triple>,
    phrases: Vec<Probe>,
}

pub fn run(args: Args) -> Result<()> {
    use_threads(args.models.threads());
    let parser = args.models.checkpoint()?.load(Trained::Parser, args.models.backend()?, Parser::new)?;
    let mut lines = Lines::new("stdin", stdin().lock());
    let mut broken = 0;
    // Blank and broken lines get an empty answer, so that line N of the output is always about line N.
    while let Some(line) = lines.next_line().transpose()? {
        let parsed = line.text().and_then(|text| {
            let length = text.chars().count();
            ensure!(
                length <= MAX_CLAIM_CHARS,
                "{}: {length} characters, and the limit is {MAX_CLAIM_CHARS}",
                line.place
            );
            Parsed::new(&parser, text)
        });
        let parsed = parsed.unwrap_or_else(|error| {
            note(format!("{error:#}"));
            broken += 1;
            Parsed::default()
        });
        if args.json { print_json(&parsed.json())? } else { print(parsed.plain())? }
    }
    ensure!(broken == 0, "{broken} of the lines could not be parsed");
    Ok(())
}

impl<'a> Parsed<'a> {
    fn new(parser: &Parser, text: &'a str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let tree = parse(parser, &[(text, Vec::new())])?.remove(0);
        Ok(Self { text, triples: triples(text, &tree, ""), phrases: probes(text, &tree, None), tree })
    }

    fn json(&self) -> Value {
        let triple = |Triple { subject, relation, object, role }: &Triple| {
            let spans = json!({"subject": subject.spans, "relation": relation.spans, "object": object.spans});
            json!({"subject": subject.text, "relation": relation.text, "object": object.text, "role": role, "spans": spans})
        };
        let triples: Vec<_> = self.triples.iter().map(triple).collect();
        json!({"text": self.text, "tree": self.tree, "triples": triples, "phrases": self.phrases})
    }

    /// Three columns, with bars between them.
    fn plain(&self) -> String {
        let word = |word: &crate::trace::Word| {
            format!("{}/{}→{}", word.text, word.relation, word.head.map_or(0, |head| head + 1))
        };
        let columns: [Vec<String>; 3] = [
            self.triples.iter().map(Triple::to_string).collect(),
            self.phrases.iter().map(|phrase| format!("[{}]", phrase.text)).collect(),
            self.tree.iter().map(word).collect(),
        ];
        if self.tree.is_empty() { String::new() } else { columns.map(|column| column.join(" ")).join(" | ") }
    }
}
