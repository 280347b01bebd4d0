//! Trains the parser on a Universal Dependencies treebank.

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::job::{Job, share};
use crate::{
    files::Lines,
    neural::{
        Pretrained,
        tasks::parser::{Attachment, MAX_WORDS, Parser},
    },
};

/// People type claims without capitals, so some sentences are shown that way.
const LOWER_CASE_SHARE: f32 = 0.1;

#[derive(Debug, Default)]
struct Sentence {
    words: Vec<String>,
    gold: Vec<Attachment>,
}

pub fn train(job: &Job) -> Result<()> {
    let (sentences, held_out) =
        (read_conllu(Lines::open(&job.shop.data)?)?, read_conllu(Lines::open(job.held_out()?)?)?);
    let sentences = &sentences[..sentences.len().min(job.limit())];
    let weights = job.weights();
    let parser = Parser::new(&weights)?;
    job.fit("parser", &weights, sentences, |batch, random| {
        let spell = |sentence: &&Sentence| match random.f32() < LOWER_CASE_SHARE {
            true => sentence.words.iter().map(|word| word.to_lowercase()).collect(),
            false => sentence.words.clone(),
        };
        let spelled: Vec<Vec<String>> = batch.iter().map(spell).collect();
        let gold: Vec<_> = batch.iter().map(|sentence| &sentence.gold[..]).collect();
        parser.loss(&spelled.iter().map(|words| borrowed(words)).collect::<Vec<_>>(), &gold)
    })?;

    let parser = Parser::new(&job.save("parser", &weights)?)?;
    let mut pairs = Vec::new();
    for batch in held_out.chunks(job.recipe.batch) {
        let parsed = parser.parse(&batch.iter().map(|sentence| borrowed(&sentence.words)).collect::<Vec<_>>())?;
        pairs.extend(parsed.into_iter().flatten().zip(batch.iter().flat_map(|sentence| &sentence.gold)));
    }
    let rate = |right: fn(&Attachment, &Attachment) -> bool| {
        share(pairs.iter().filter(|(a, b)| right(a, b)).count(), pairs.len())
    };
    let scores = json!({
        "tags": rate(|a, b| a.tag == b.tag),
        "unlabelled_attachment": rate(|a, b| a.head == b.head),
        "labelled_attachment": rate(|a, b| a.head == b.head && a.relation == b.relation),
    });
    let notes =
        "Scores are on the second file, with its own word boundaries, counting punctuation and relation subtypes.";
    job.write_card("parser", Pretrained::PARSER, notes, scores)
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

/// Leaves out sentences that are longer than the parser's limit.
fn read_conllu(lines: Lines) -> Result<Vec<Sentence>> {
    let mut sentences: Vec<(String, Sentence)> = Vec::new();
    for line in lines {
        let line = line?;
        let (number, word, tag, head, relation) = match line.text()?.split('\t').collect::<Vec<_>>()[..] {
            // Comments, contractions and elided words are no part of the tree.
            [first, ..] if first.starts_with('#') || first.contains(['-', '.']) => continue,
            [number, word, _, tag, _, _, head, relation, ..] => (number, word, tag, head, relation),
            _ => bail!("{}: a CoNLL-U line has ten columns, with tabs between them", line.place),
        };
        if number == "1" {
            sentences.push((line.place.clone(), Sentence::default()));
        }
        let (_, sentence) =
            sentences.last_mut().with_context(|| format!("{}: a sentence starts with word 1", line.place))?;
        let head: usize = head.parse().with_context(|| format!("{}: the head {head:?} is not a number", line.place))?;
        sentence.words.push(word.to_owned());
        sentence.gold.push(Attachment {
            tag: tag.to_owned(),
            head: head.checked_sub(1),
            relation: relation.to_owned(),
        });
    }
    for (place, Sentence { gold, .. }) in &sentences {
        ensure!(gold.iter().all(|word| word.head < Some(gold.len())), "{place}: a head lies outside this sentence");
    }
    Ok(sentences
        .into_iter()
        .map(|(_, sentence)| sentence)
        .filter(|sentence| sentence.words.len() <= MAX_WORDS)
        .collect())
}
