//! What each word and field of the filter language means.

use super::{Mask, negated};
use crate::{
    analysis::{
        blame::Stage,
        dataset::read_label,
        features::{FEATURES, folded},
        run::Row,
        study::{Judgement, Study},
    },
    trace::Label,
};

const FLAGS: [(&str, &str); 16] = [
    ("wrong", "the label is wrong"),
    ("right", "the label is right"),
    ("incomplete", "the label is right, but no whole gold group is in the evidence"),
    ("failed", "wrong or incomplete"),
    ("found", "a whole gold group is in the first five sentences"),
    ("missed", "there is a gold group, and none was found whole"),
    ("multi-evidence", "some gold group has several sentences (KGAT's slice)"),
    ("disagree", "GLAF and LOREN give different labels"),
    ("error", "the claim could not be checked"),
    ("tagged", "you have tagged it, or marked it as seen"),
    ("untagged", "you have not"),
    ("disputed", "two taggers gave it different tags"),
    ("revisit", "one of your tags on it has changed its meaning since"),
    ("blamed", "`hopscope blame` has named a stage"),
    ("fixed", "wrong in the run given by --against, and right now"),
    ("broken", "right in that run, and wrong now"),
];

const FIELDS: [(&str, &str, &str); 19] = [
    ("gold", ":LABEL", "the gold label: supports, refutes or nei (s, r, n), or not_supported"),
    ("predicted", ":LABEL", "the predicted label; also pred"),
    ("glaf", ":LABEL", "GLAF's label"),
    ("loren", ":LABEL", "LOREN's label"),
    ("confidence", ">N", "the predicted label's probability, from 0 to 1; also conf"),
    ("hops", ">N", "the fewest gold sentences that settle the claim"),
    ("pages", ">N", "the fewest gold pages that do"),
    ("length", ">N", "the claim's words"),
    ("text", ":\"TEXT\"", "the claim holds this text, in any case; also \"TEXT\" alone"),
    ("word", ":WORD", "the claim holds this whole word"),
    ("page", ":TEXT", "a gold or predicted page has this in its title"),
    ("id", ":ID,ID", "one of these claims"),
    ("tag", ":TAG", "you gave it this tag"),
    ("was", ":TAG", "somebody gave it this tag in another run; was:any for any tag"),
    ("by", ":NAME", "this tagger has judged it"),
    ("note", ":TEXT", "your note holds this text"),
    ("blame", ":STAGE", "page, sentence, triple, pooling, reader or verifier"),
    ("slice", ":NAME", "in this saved slice"),
    ("sample", ":NAME", "in this sample, listed in the order of the draw"),
];

/// Every word and field, with its meaning.
pub fn vocabulary() -> impl Iterator<Item = (String, &'static str)> {
    let words = FLAGS.into_iter().chain(FEATURES.iter().map(|feature| (feature.name, feature.meaning)));
    let fields = FIELDS.iter().map(|(name, form, meaning)| (format!("{name}{form}"), *meaning));
    words.map(|(name, meaning)| (name.to_owned(), meaning)).chain(fields)
}

pub fn flag(study: &Study, word: &str) -> Result<Mask, String> {
    let before = || study.right_before.as_ref().ok_or(format!("“{word}” needs an older run: add --against FILE"));
    let changed = |was_right: bool| {
        let rows = study.run.rows.iter().zip(before()?);
        Ok(rows.map(|(row, before)| *before == Some(was_right) && row.grade.right != was_right).collect())
    };
    Ok(match word {
        "found" | "missed" | "incomplete" if !study.run.has_evidence => {
            return Err("it takes evidence from both the run and the gold, and one gives labels only".to_owned());
        }
        "wrong" => each(study, Row::is_wrong),
        "right" | "correct" => each(study, |row| row.grade.right),
        "incomplete" => each(study, Row::is_incomplete),
        "failed" => each(study, Row::has_failed),
        "found" => each(study, |row| row.found == Some(true)),
        "missed" => each(study, |row| row.found == Some(false)),
        "multi-evidence" => each(study, |row| row.gold.evidence.iter().any(|group| group.len() > 1)),
        "disagree" => each(study, |row| row.glaf.zip(row.loren).is_some_and(|(glaf, loren)| glaf != loren)),
        "error" => each(study, |row| row.error.is_some()),
        "tagged" => mine(study, Judgement::is_done),
        "untagged" => negated(mine(study, Judgement::is_done)),
        "disputed" => only(study, study.disputed()),
        "revisit" => mine(study, |judgement| study.is_outdated(judgement)),
        "blamed" => only(study, study.findings.iter().filter(|(_, found)| found.stage.is_some()).map(|(row, _)| *row)),
        "fixed" => return changed(false),
        "broken" => return changed(true),
        _ if FEATURES.iter().any(|feature| feature.name == word) => each(study, |row| row.features.has(word)),
        _ => {
            let known = FLAGS.iter().map(|(name, _)| *name).chain(FEATURES.iter().map(|feature| feature.name));
            return Err(match (field_named(word), nearest(word, known)) {
                (Some(form), _) => format!("“{word}” needs a value, as in {form}"),
                (None, Some(known)) => format!("“{word}” is not a condition: did you mean {known}?"),
                (None, None) => format!("“{word}” is not a condition: to search the claims, write \"{word}\""),
            });
        }
    })
}

/// `nested` evaluates a saved slice's filter.
pub fn test(
    study: &Study,
    field: &str,
    operator: &str,
    value: &str,
    nested: impl Fn(&str) -> Result<Mask, String>,
) -> Result<Mask, String> {
    let Some(form) = field_named(field) else {
        return Err(unknown("field", field, FIELDS.iter().map(|(name, ..)| *name)));
    };
    if value.is_empty() {
        return Err(format!("“{field}” needs a value, as in {form}"));
    }
    let compared = |of: fn(&Row) -> Option<f32>| compare(study, of, operator, value);
    let labelled = |of: fn(&Row) -> Option<Label>| label(value).map(|label| each(study, |row| of(row) == Some(label)));
    let (name, words) = (value.to_lowercase(), folded(value));
    let mask = match field {
        "confidence" | "conf" if study.run.rows.iter().all(|row| row.confidence.is_none()) => {
            return Err("this run gives no confidences".to_owned());
        }
        "confidence" | "conf" if number(value)? > 1.0 => return Err("a confidence is from 0 to 1, or 90%".to_owned()),
        "confidence" | "conf" => return compared(|row| row.confidence),
        "hops" => return compared(|row| Some(row.hops as f32)),
        "pages" => return compared(|row| Some(row.pages as f32)),
        "length" => return compared(|row| Some((row.words.bytes().filter(|byte| *byte == b' ').count() - 1) as f32)),
        "gold" | "label" => labelled(|row| Some(row.label))?,
        "predicted" | "pred" => labelled(|row| row.predicted)?,
        "glaf" => labelled(|row| row.glaf)?,
        "loren" => labelled(|row| row.loren)?,
        // Punctuation alone has no words to match.
        "text" if words.trim().is_empty() => each(study, |row| row.query.claim.contains(value)),
        "text" => each(study, |row| row.words.contains(words.trim())),
        "word" => each(study, |row| row.words.contains(&words)),
        "page" => each(study, |row| row.titles.contains(words.trim())),
        "id" => {
            let row = |id| study.run.index_of(id).ok_or(format!("no claim has the id {id}"));
            let ids = if study.run.index_of(value).is_some() { vec![value] } else { value.split(',').collect() };
            only(study, ids.into_iter().map(row).collect::<Result<Vec<_>, _>>()?)
        }
        "tag" => tag(study, &name).map(|tag| mine(study, |judgement| judgement.tags.contains_key(&tag)))?,
        "was" if name == "any" => only(study, study.earlier.keys().copied()),
        "was" => {
            let tag = tag(study, &name)?;
            only(study, study.earlier.iter().filter(|(_, tags)| tags.contains(&tag)).map(|(row, _)| *row))
        }
        "by" => {
            let judged = study.taggers.get(&name).ok_or_else(|| unknown("tagger", value, study.taggers.keys()))?;
            only(study, judged.iter().filter(|(_, judgement)| judgement.is_done()).map(|(row, _)| *row))
        }
        "note" => mine(study, |judgement| !judgement.note.is_empty() && folded(&judgement.note).contains(words.trim())),
        "blame" => {
            let stage = Stage::ALL.into_iter().find(|stage| stage.name() == name);
            let stage = stage.ok_or_else(|| unknown("stage", value, Stage::ALL.map(Stage::name)))?;
            only(study, study.findings.iter().filter(|(_, found)| found.stage == Some(stage)).map(|(row, _)| *row))
        }
        "slice" => nested(study.slices.get(&name).ok_or_else(|| unknown("slice", value, study.slices.keys()))?)?,
        _ => {
            let sample = study.samples.get(&name).ok_or_else(|| unknown("sample", value, study.samples.keys()))?;
            only(study, sample.claims().filter_map(|key| study.run.index_of(key)))
        }
    };
    match operator {
        ":" | "=" | "==" => Ok(mask),
        "!=" => Ok(negated(mask)),
        _ => Err(format!("“{field}” is no number, so “{operator}” does not apply: write {form}")),
    }
}

fn compare(study: &Study, of: fn(&Row) -> Option<f32>, operator: &str, value: &str) -> Result<Mask, String> {
    let holds: fn(&f32, &f32) -> bool = match operator {
        ":" | "=" | "==" => f32::eq,
        "!=" => f32::ne,
        "<" => f32::lt,
        "<=" => f32::le,
        ">" => f32::gt,
        ">=" => f32::ge,
        _ => return Err(format!("“{operator}” is not a comparison: use < <= = != >= or >")),
    };
    let bound = number(value)?;
    Ok(each(study, |row| of(row).is_some_and(|value| holds(&value, &bound))))
}

fn number(value: &str) -> Result<f32, String> {
    let (digits, scale) = value.strip_suffix('%').map_or((value, 1.0), |digits| (digits, 100.0));
    let number = digits.parse::<f32>().ok().filter(|number| number.is_finite());
    number.map(|number| number / scale).ok_or(format!("“{value}” is not a number, such as 2 or 0.9"))
}

fn label(value: &str) -> Result<Label, String> {
    let begins = |label: &Label| label.name().starts_with(&value.to_uppercase());
    let label = Label::ALL.into_iter().find(begins).or_else(|| read_label(value));
    label.ok_or(format!("“{value}” is not a label: use supports, refutes or nei"))
}

fn tag(study: &Study, name: &str) -> Result<String, String> {
    let (tag, known) = (study.codebook.resolve(name).to_owned(), study.tag_names());
    if known.contains(&tag) { Ok(tag) } else { Err(unknown("tag", name, &known)) }
}

/// How to write the field, if it is one.
fn field_named(word: &str) -> Option<String> {
    let short = [("conf", "confidence"), ("pred", "predicted"), ("label", "gold")];
    let word = short.iter().find(|(short, _)| *short == word).map_or(word, |(_, name)| name);
    FIELDS.iter().find(|(name, ..)| *name == word).map(|(name, form, _)| format!("{name}{form}"))
}

fn unknown<T: AsRef<str>>(kind: &str, name: &str, known: impl IntoIterator<Item = T>) -> String {
    let known: Vec<String> = known.into_iter().map(|known| known.as_ref().to_owned()).collect();
    match nearest(name, known.iter().map(String::as_str)) {
        Some(near) => format!("“{name}” is not a {kind}: did you mean {near}?"),
        None if known.is_empty() => format!("“{name}” is not a {kind}: there is none yet"),
        None => format!("“{name}” is not a {kind}: use {}", known.join(", ")),
    }
}

fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &str| if name.starts_with(word) { 0 } else { strsim::damerau_levenshtein(word, name) };
    known.min_by_key(|name| distance(name)).filter(|name| distance(name) <= (word.len() / 3).clamp(1, 2))
}

fn each(study: &Study, matches: impl Fn(&Row) -> bool) -> Mask {
    study.run.rows.iter().map(matches).collect()
}

fn only(study: &Study, rows: impl IntoIterator<Item = usize>) -> Mask {
    let mut mask = vec![false; study.run.rows.len()];
    rows.into_iter().for_each(|row| mask[row] = true);
    mask
}

fn mine(study: &Study, matches: impl Fn(&Judgement) -> bool) -> Mask {
    only(study, study.mine().filter(|(_, judgement)| matches(judgement)).map(|(row, _)| row))
}
