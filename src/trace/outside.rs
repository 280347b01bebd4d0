//! What someone else's model was asked, and what it said.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Label, Passage, Probs, Span, is_url};

/// Which model that was. It is only a record: no model is started or contacted because a file names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModelSetup {
    /// As the command line gave it.
    pub spec: String,
    /// A short hash of a classifier's files or a chat model's prompt.
    pub version: Option<String>,
    /// It read the texts that GLAF chose, and gave no verdict of its own.
    pub reads_for_glaf: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outside {
    /// The evidence exactly as the model got it.
    pub sentences: Vec<Sent>,
    #[serde(flatten)]
    pub said: Said,
    /// From reruns, and empty where nobody was to look at them.
    pub phrases: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    /// Into `Retrieval::sentences`.
    pub index: usize,
    #[serde(flatten)]
    pub passage: Passage,
}

/// A model's answer to one question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Said {
    pub probs: Probs,
    pub rationale: Option<String>,
    pub spans: Vec<Marked>,
    pub attention: Vec<Matrix>,
    /// What went wrong without costing the verdict.
    pub warnings: Vec<String>,
}

/// Words that the model points at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Marked {
    /// Among the sentences that the model got. `None` for words of the claim.
    pub sentence: Option<usize>,
    #[serde(flatten)]
    pub span: Span,
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Matrix {
    pub name: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// A list for each row.
    pub weights: Vec<Vec<f32>>,
}

/// A rerun with one phrase of the claim left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub text: String,
    pub span: Span,
    /// The claim that was asked, with a vague word in the phrase's place.
    pub claim: String,
    /// The model's verdict on that claim.
    pub without: Probs,
    /// The verdict on the phrase, as it follows from all the reruns.
    pub probs: Probs,
}

impl ModelSetup {
    /// The option that chooses it.
    pub fn option(&self) -> &'static str {
        if self.reads_for_glaf { "reading-model" } else { "model" }
    }

    /// The server to which claims go, if there is one.
    pub fn host(&self) -> Option<&str> {
        self.spec.split(['/', '#']).nth(2).filter(|_| is_url(&self.spec))
    }
}

impl Said {
    pub fn new(probs: Probs) -> Self {
        Self { probs, rationale: None, spans: Vec::new(), attention: Vec::new(), warnings: Vec::new() }
    }
}

impl Outside {
    pub fn words_of(&self, marked: &Marked, claim: &str) -> String {
        marked.span.of(marked.sentence.map_or(claim, |at| &self.sentences[at].passage.text)).to_owned()
    }

    /// A phrase is supported as far as any claim that holds it is, and refuted as far as the refutation leaves with it.
    pub fn judge_phrases(&mut self) {
        let whole = self.said.probs;
        let reruns: Vec<_> = self.phrases.iter().map(|phrase| (phrase.span, phrase.without)).collect();
        for phrase in &mut self.phrases {
            let holding_it = reruns.iter().filter(|(left_out, _)| !left_out.overlaps(phrase.span));
            let supports = holding_it.map(|(_, probs)| probs.supports).fold(whole.supports, f32::max);
            let refutes = (whole.refutes - phrase.without.refutes).min(1.0 - supports).max(0.0);
            phrase.probs = Probs { supports, refutes, nei: (1.0 - supports - refutes).max(0.0) };
        }
    }

    pub(super) fn is_sound(&self, sentences: usize) -> bool {
        self.sentences.iter().all(|sent| sent.index < sentences)
            && self.said.spans.iter().all(|marked| marked.sentence.is_none_or(|at| at < self.sentences.len()))
            && self.said.attention.iter().all(Matrix::is_full)
    }
}

impl Matrix {
    pub fn is_full(&self) -> bool {
        let is_full = |row: &Vec<f32>| row.len() == self.columns.len() && row.iter().all(|weight| weight.is_finite());
        !self.rows.is_empty()
            && !self.columns.is_empty()
            && self.weights.len() == self.rows.len()
            && self.weights.iter().all(is_full)
    }
}

impl LeftOut {
    pub fn new(text: String, span: Span, claim: String, without: Probs) -> Self {
        Self { text, span, claim, without, probs: Probs::certain(Label::NotEnoughInfo) }
    }
}

#[cfg(test)]
mod tests {
    use Label::*;

    use super::*;

    fn phrase_labels(whole: Label, without: [Label; 3]) -> Vec<Label> {
        let rerun =
            |(at, label)| LeftOut::new(String::new(), Span::new(at, at + 1), String::new(), Probs::certain(label));
        let phrases = without.into_iter().enumerate().map(rerun).collect();
        let mut outside = Outside { sentences: Vec::new(), said: Said::new(Probs::certain(whole)), phrases };
        outside.judge_phrases();
        outside.phrases.iter().map(|phrase| phrase.probs.label()).collect()
    }

    #[test]
    fn a_phrase_is_faulted_only_if_no_supported_claim_holds_it() {
        assert_eq!(phrase_labels(Refutes, [NotEnoughInfo, Refutes, Supports]), [Supports, Supports, Refutes]);
        assert_eq!(phrase_labels(Supports, [NotEnoughInfo, Refutes, Supports]), [Supports; 3]);
        let open = phrase_labels(NotEnoughInfo, [NotEnoughInfo, Supports, NotEnoughInfo]);
        assert_eq!(open, [Supports, NotEnoughInfo, Supports]);
        // With two faults, no one rerun tells anything.
        assert_eq!(phrase_labels(Refutes, [Refutes; 3]), [NotEnoughInfo; 3]);
    }
}
