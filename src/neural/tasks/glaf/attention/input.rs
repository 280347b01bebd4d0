//! What GLAF's attention knows of a graph. All of it comes from the texts, and none from their order or where they were found.

use serde::{Deserialize, Serialize};

/// It has one triple at least. A share lies between 0 and 1.
#[derive(Clone, Serialize, Deserialize)]
pub struct GraphInput {
    /// For each content word of the claim: whether it is part of a name or a number.
    pub is_name: Vec<bool>,
    pub sentences: Vec<SentenceInput>,
    pub triples: Vec<TripleInput>,
    /// Row i has how triple i leads to each triple.
    pub bridges: Vec<Vec<Bridge>>,
}

impl GraphInput {
    /// One of two sentences has the other's whole title.
    pub(super) fn are_linked(&self, one: usize, other: usize) -> bool {
        let first_triple = |sentence: usize| self.triples.iter().position(|triple| triple.sentence == sentence);
        first_triple(one).zip(first_triple(other)).is_some_and(|(one, other)| {
            self.bridges[one][other].title_in_sentence == 1.0 || self.bridges[other][one].title_in_sentence == 1.0
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SentenceInput {
    /// For each content word of the claim: 1 if the sentence has it, and otherwise how near its nearest word comes.
    pub holds: Vec<f32>,
    /// The ranker's logit for it.
    pub relevance: f32,
    /// The share of the claim's subject that it has, and of its title that the claim has.
    pub has_subject: f32,
    pub title_in_claim: f32,
    pub is_untitled: bool,
    /// It only says who or what one of the claim's names is, and that is not the claim's subject.
    #[serde(default)]
    pub is_introduction: bool,
    pub characters: usize,
    /// Sentences with the same title have the same number.
    pub page: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TripleInput {
    /// An index into `GraphInput::sentences`.
    pub sentence: usize,
    pub holds: Vec<f32>,
    /// The shares of its subject and its object that the claim has.
    pub subject_in_claim: f32,
    pub object_in_claim: f32,
    /// Its subject is a name, and not "it" or "the film".
    pub is_named: bool,
    /// The graph's vertex for its subject.
    pub subject: usize,
}

/// What one triple has in common with another and its sentence.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bridge {
    /// The one's object and the other's subject are one vertex of the graph.
    pub is_same_entity: bool,
    /// The shares of the other's subject and of its title that the one's object has, and of that title that the one's sentence has.
    pub subject_in_object: f32,
    pub title_in_object: f32,
    pub title_in_sentence: f32,
    /// The best match of a name in the one's object, which the claim lacks, with a name in the other's subject or title, and in its sentence.
    pub object_to_subject: f32,
    pub object_to_sentence: f32,
    /// The same for a name in the one's subject.
    pub subject_to_subject: f32,
    pub subject_to_sentence: f32,
}

impl Bridge {
    /// The two have a whole name in common. Training takes a gold edge of this kind for fission's, and any other for aggregation's.
    pub(super) fn shares_a_name(&self) -> bool {
        let whole = [self.title_in_object, self.object_to_sentence, self.subject_to_sentence];
        self.is_same_entity || whole.contains(&1.0)
    }
}
