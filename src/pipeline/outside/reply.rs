//! Reads a chat model's reply: its label, and the probabilities behind that.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::{Match, Regex};
use serde::Deserialize;

use super::{excerpt, label_named};
use crate::trace::{Label, Probs, Said};

const THINKING_ENDS: &str = "</think>";
/// Each is a spelling that `label_named` knows.
const WORDS: [&str; 16] = [
    "not enough information",
    "not enough info",
    "not supported",
    "unsupported",
    "supports",
    "supported",
    "refutes",
    "refuted",
    "entailment",
    "contradiction",
    "neutral",
    "nei",
    "yes",
    "no",
    "true",
    "false",
];

static ALTERNATIVES: LazyLock<String> = LazyLock::new(|| WORDS.join("|").replace(' ', "[ _]"));
/// A label in any case that opens the reply and stands alone, unlike the "No" of "No doubt".
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?i)^\W*(?:(?:answer|label|verdict)\W+)?({}) *(?:[^\w ]|$)", *ALTERNATIVES);
    Regex::new(&pattern).expect("the pattern is sound")
});
static IN_CAPITALS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"\b(?:{})\b", ALTERNATIVES.to_uppercase())).expect("the pattern is sound"));

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    logprobs: Option<Logprobs>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

#[derive(Deserialize)]
struct Logprobs {
    content: Option<Vec<Token>>,
}

#[derive(Deserialize)]
struct Token {
    token: String,
    /// JSON has null for minus infinity.
    logprob: Option<f32>,
    top_logprobs: Option<Vec<Token>>,
}

pub fn said(body: &str) -> Result<Said> {
    let choice = serde_json::from_str::<Completion>(body).ok().and_then(|all| all.choices.into_iter().next());
    let Choice { message, logprobs } =
        choice.with_context(|| format!("it sent no chat completion: {}", excerpt(body)))?;
    let text = message.content.unwrap_or_default();
    let (_, label) = find_label(&text).with_context(|| format!("its reply names no label: {:?}", excerpt(&text)))?;
    let tokens = logprobs.and_then(|logprobs| logprobs.content).unwrap_or_default();
    let probs = probs_of(&tokens).filter(|probs| probs.label() == label);
    let mut said = Said::new(probs.unwrap_or(Probs::certain(label)));
    said.warnings
        .extend(probs.is_none().then(|| "no log-probabilities bear out its label, so that counts as certain".into()));
    Ok(Said { rationale: Some(text.trim().to_owned()), ..said })
}

/// The label that opens the reply, or else the last in capitals, with the byte at which it starts.
fn find_label(text: &str) -> Option<(usize, Label)> {
    let start = text.rfind(THINKING_ENDS).map_or(0, |at| at + THINKING_ENDS.len());
    let reply = &text[start..];
    let opens = |word: &Match| !reply[..word.start()].contains(char::is_alphanumeric);
    let word = OPENING.captures(reply).and_then(|found| found.get(1));
    let word =
        word.or_else(|| IN_CAPITALS.find(reply).filter(opens)).or_else(|| IN_CAPITALS.find_iter(reply).last())?;
    Some((start + word.start(), label_named(word.as_str())?))
}

/// At the token with which the label starts: each label's share among the tokens that could start one.
fn probs_of(tokens: &[Token]) -> Option<Probs> {
    let (start, _) = find_label(&tokens.iter().map(|token| &*token.token).collect::<String>())?;
    let mut end = 0;
    let first = tokens.iter().find(|token| {
        end += token.token.len();
        end > start
    })?;
    let mut shares = [0.0; 3];
    for rival in first.top_logprobs.as_ref()? {
        if let Some((label, logprob)) = label_started_by(&rival.token).zip(rival.logprob) {
            shares[label as usize] += logprob.exp();
        }
    }
    let total: f32 = shares.iter().sum();
    total.is_normal().then(|| shares.map(|share| share / total).into())
}

fn label_started_by(token: &str) -> Option<Label> {
    let start = token.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    label_named(WORDS.iter().find(|word| !start.is_empty() && word.starts_with(&start))?)
}

#[cfg(test)]
mod tests {
    use Label::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_label_is_the_one_that_the_reply_gives_and_not_one_that_it_mentions() {
        let cases = [
            ("SUPPORTS. Nothing REFUTES it.", Some(Supports)),
            ("REFUTES because nothing SUPPORTS it", Some(Refutes)),
            ("**Answer:** not enough info", Some(NotEnoughInfo)),
            ("NOT_SUPPORTED", Some(NotEnoughInfo)),
            ("Yes, it does.", Some(Supports)),
            ("<think>SUPPORTS? NO.</think>\n\nRefuted.", Some(Refutes)),
            ("One might say SUPPORTS, but the date differs: REFUTES", Some(Refutes)),
            ("No doubt nothing supports it.", None),
            ("", None),
        ];
        for (text, label) in cases {
            assert_eq!(find_label(text).map(|(_, label)| label), label, "{text}");
        }
        assert!(WORDS.iter().all(|word| label_named(word).is_some()));
    }

    #[test]
    fn probabilities_come_from_the_labels_first_token() {
        let token = |text: &str, share: f32| json!({"token": text, "logprob": share.ln()});
        let rivals = [token("RE", 0.3), token(" Ref", 0.1), token("The", 0.2), token("NOT", 0.1), token("SUP", 0.3)];
        let tokens = json!([token("**", 1.0), {"token": "RE", "top_logprobs": rivals}, token("FUTES", 1.0)]);
        let body = json!({"choices": [{"message": {"content": "**REFUTES"}, "logprobs": {"content": tokens}}]});
        let probs = said(&body.to_string()).unwrap().probs.to_array();
        assert!(probs.iter().zip([0.375, 0.5, 0.125]).all(|(a, b)| (a - b).abs() < 1e-5), "{probs:?}");
    }
}
