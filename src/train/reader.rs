//! Trains the reader on supported claims with one phrase blanked, and on blanks that the evidence cannot fill.

use anyhow::Result;
use serde_json::json;

use super::job::{Job, share};
use crate::{
    analysis::claims::Gold,
    corpus::{Corpus, Term, terms},
    language::probes,
    neural::{
        Pretrained,
        tasks::{
            parser::Parser,
            reader::{Reader, question},
        },
    },
    pipeline::{Trained, parse::parse, search::Search},
    trace::{Label, PhraseKind, Sentence, Span},
};

const HELD_OUT: usize = 400;
/// How often a claim is shown without its gold sentences.
const WITHHELD_SHARE: f32 = 0.2;

struct Example {
    question: String,
    evidence: String,
    answer: Option<Span>,
}

pub fn train(job: &Job) -> Result<()> {
    let (mut random, parser) = (job.random(0), &job.shop.parent.load(Trained::Parser, job.shop.backend, Parser::new)?);
    let supported = job.claims()?.into_iter().filter(|(_, gold)| gold.label == Some(Label::Supports));
    let examples = supported.filter_map(|(claim, gold)| {
        example(&job.shop.corpus, parser, &claim.query.claim, gold, &mut random).transpose()
    });
    let examples: Vec<_> = examples.take(job.limit() + HELD_OUT).collect::<Result<_>>()?;
    let (held_out, examples) = examples.split_at(HELD_OUT.min(examples.len() / 10));

    let weights = job.weights();
    let reader = Reader::new(&weights)?;
    job.fit("reader", &weights, examples, |batch, _| {
        let (asked, answers): (Vec<_>, Vec<_>) =
            batch.iter().map(|example| ((&*example.question, &*example.evidence), example.answer)).unzip();
        reader.loss(&asked, &answers)
    })?;

    let reader = Reader::new(&job.save("reader", &weights)?)?;
    let (mut answered, mut abstained) = (0, 0);
    for Example { question, evidence, answer } in held_out {
        match (reader.read(&[(question, evidence)])?[0], answer) {
            (Some(found), Some(wanted)) => {
                answered += usize::from(found.span.of(evidence).contains(wanted.of(evidence)))
            }
            (found, wanted) => abstained += usize::from(found.is_none() && wanted.is_none()),
        }
    }
    let answerable = held_out.iter().filter(|example| example.answer.is_some()).count();
    let scores = json!({
        "examples": examples.len(),
        "answer_holds_phrase": share(answered, answerable),
        "abstains_when_unanswerable": share(abstained, held_out.len() - answerable),
    });
    job.write_card("reader", Pretrained::READER, "Scores are on training examples that were held out.", scores)
}

fn example(
    corpus: &Corpus,
    parser: &Parser,
    claim: &str,
    gold: &Gold,
    random: &mut fastrand::Rng,
) -> Result<Option<Example>> {
    let mut search = Search::new(corpus.clone(), claim)?;
    let (good, others): (Vec<_>, Vec<_>) = search
        .first_hop()?
        .into_iter()
        .map(|candidate| candidate.sentence)
        .partition(|sentence| gold.has(&sentence.place));
    let tree = parse(parser, &[(claim, search.names)])?.remove(0);
    // The subject is nearly always the page's title, which teaches little, so it is asked for less often.
    let candidates = probes(claim, &tree, None)
        .into_iter()
        .filter(|probe| !probe.is_operator() && (probe.span.start > 0 || random.f32() < 0.4));
    let candidates: Vec<_> = candidates.collect();
    let Some(probe) = random.choice(candidates).filter(|_| !good.is_empty()) else { return Ok(None) };

    let wanted = terms(&probe.text);
    let withheld = random.f32() < WITHHELD_SHARE;
    let shares_words = |sentence: &Sentence| {
        terms(&sentence.titled())
            .iter()
            .any(|word| wanted.iter().any(|term| !term.is_stop_word() && term.stem == word.stem))
    };
    let count = usize::from(withheld) + usize::from(random.f32() < 0.4);
    let mut shown: Vec<_> = others.iter().filter(|sentence| !shares_words(sentence)).take(count).collect();
    if !withheld {
        shown.insert(
            random.usize(..=shown.len()),
            good.iter().find(|sentence| shares_words(sentence)).unwrap_or(&good[0]),
        );
    }
    let evidence = shown.iter().map(|sentence| sentence.titled()).collect::<Vec<_>>().join(" ");
    let answer = locate(&wanted, &evidence);
    // A noun that the gold sentence paraphrases has an answer that we cannot point to. A verb may well have none.
    let is_usable = answer.is_some() || withheld || probe.kind == PhraseKind::Verb && random.bool();
    Ok((is_usable && !shown.is_empty()).then_some(Example { question: question(&probe), evidence, answer }))
}

/// The tightest span of `evidence` with all of the phrase's content words, and its article if the phrase has one.
fn locate(phrase: &[Term], evidence: &str) -> Option<Span> {
    const SLACK: usize = 3;
    let present = terms(evidence);
    let wanted: Vec<_> = phrase.iter().filter(|term| !term.is_stop_word()).collect();
    let is_whole = |run: &[Term]| !wanted.is_empty() && wanted.iter().all(|term| term.is_among(run));
    let runs = (1..=phrase.len() + SLACK)
        .flat_map(|length| (0..(present.len() + 1).saturating_sub(length)).map(move |start| start..start + length));
    let run = runs.into_iter().find(|run| is_whole(&present[run.clone()]))?;
    let is_article = |term: &Term| matches!(&*term.stem, "a" | "an" | "the");
    let start = run.start - usize::from(is_article(&phrase[0]) && run.start > 0 && is_article(&present[run.start - 1]));
    Some(Span::new(present[start].span.start, present[run.end - 1].span.end))
}
