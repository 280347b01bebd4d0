//! A part-of-speech tagger and biaffine dependency parser, on MiniLM with adapters.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::projective::best_tree;
use crate::neural::{
    Loss, Pretrained, Weights,
    runtime::{
        tensors::{Shared, group_means, indices, only, pad, rows},
        weights::{Dense, Init},
    },
    transformers::encoder::{Encoder, Rows, Tokens, Tuner},
};

const TAGS: [&str; 17] = [
    "X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ",
    "SYM", "VERB",
];

/// The first is the fallback for rare relations.
#[rustfmt::skip]
const RELATIONS: [&str; 44] = [
    "dep", "root", "acl", "acl:relcl", "advcl", "advcl:relcl", "advmod", "amod", "appos", "aux", "aux:pass", "case",
    "cc", "cc:preconj", "ccomp", "compound", "compound:prt", "conj", "cop", "csubj", "det", "det:predet", "discourse",
    "expl", "fixed", "flat", "iobj", "list", "mark", "nmod", "nmod:desc", "nmod:poss", "nmod:unmarked", "nsubj",
    "nsubj:outer", "nsubj:pass", "nummod", "obj", "obl", "obl:agent", "obl:unmarked", "parataxis", "punct", "xcomp",
];

/// With `PIECES_PER_WORD`, this keeps a sentence within the encoder's window.
pub const MAX_WORDS: usize = 125;
const PIECES_PER_WORD: usize = 4;
/// Parsing is further from what the encoder learned than any other task here.
const ADAPTER_RANK: i64 = 48;
const WIDTH: i64 = 256;
const MAX_DISTANCE: i64 = 15;
const SHAPES: i64 = 4;
const DROPOUT: f64 = 0.15;

/// What the parser says of one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub tag: String,
    pub head: Option<usize>,
    pub relation: String,
}

pub struct Parser {
    encoder: Encoder,
    /// The encoder is uncased, so each word's capitals are added to its embedding.
    shapes: Shared,
    tag: Dense,
    /// A word as dependent and as head, for arcs and for relations.
    roles: Dense,
    arc: Dense,
    root: Dense,
    distance: Shared,
    relation: Dense,
}

/// Each tensor has one row for each word of the batch, but `arcs` is `[sentences, dependents, heads]`.
struct Scores {
    tags: Tensor,
    arcs: Tensor,
    real: Tensor,
    as_dependent: Tensor,
    as_head: Tensor,
}

impl Parser {
    pub fn new(weights: &Weights) -> Result<Self> {
        let encoder = Encoder::tuned(Pretrained::PARSER, weights, Tuner::new(weights).with_rank(ADAPTER_RANK))?;
        let width = encoder.width();
        Ok(Self {
            encoder,
            shapes: weights.get("shapes", &[SHAPES, width], Init::Constant(0.0))?,
            tag: weights.dense("tag", width, TAGS.len() as i64)?,
            roles: weights.scaled_dense("roles", width, 4 * WIDTH, 2.0)?,
            arc: weights.scaled_dense("arc", WIDTH, WIDTH, 0.1)?,
            root: weights.dense("root", WIDTH, 1)?,
            distance: weights.get("distance", &[2 * MAX_DISTANCE + 1], Init::Constant(0.0))?,
            relation: weights.dense("relation", 3 * WIDTH, RELATIONS.len() as i64)?,
        })
    }

    /// Each sentence has from one to `MAX_WORDS` words.
    pub fn parse(&self, sentences: &[Vec<&str>]) -> Result<Vec<Vec<Attachment>>> {
        if sentences.is_empty() {
            return Ok(Vec::new());
        }
        let scores = self.score(sentences, false)?;
        let decode = |(index, words): (usize, &Vec<&str>)| {
            let count = words.len() as i64;
            best_tree(&rows(
                &scores.arcs.get(index as i64).narrow(0, 0, count).narrow(1, 0, count).log_softmax(-1, None),
            ))
        };
        let heads: Vec<_> = sentences.iter().enumerate().map(decode).collect();
        let relations = self.relations(&scores, &heads);
        let _ = relations.select(1, 1).fill_(f64::NEG_INFINITY); // Only the tree says what the root is.
        let best = |logits: &Tensor| Vec::<i64>::try_from(logits.argmax(1, false));
        let mut labels = best(&scores.tags)?.into_iter().zip(best(&relations)?);
        let attach = |(&head, (tag, relation)): (&Option<usize>, (i64, i64))| Attachment {
            tag: TAGS[tag as usize].to_owned(),
            head,
            relation: head.map_or("root", |_| RELATIONS[relation as usize]).to_owned(),
        };
        Ok(heads.iter().map(|heads| heads.iter().zip(&mut labels).map(attach).collect()).collect())
    }

    pub fn loss(&self, sentences: &[Vec<&str>], gold: &[&[Attachment]]) -> Result<Loss> {
        let scores = self.score(sentences, true)?;
        let heads: Vec<Vec<_>> = gold.iter().map(|words| words.iter().map(|word| word.head).collect()).collect();
        let words = || gold.iter().copied().flatten();
        let targets = |values: Vec<usize>| indices(values);
        let position = |names: &[&str], name: &str| names.iter().position(|known| *known == name).unwrap_or(0);
        let tags = targets(words().map(|word| position(&TAGS, &word.tag)).collect());
        let relations = targets(words().map(|word| position(&RELATIONS, &word.relation)).collect());
        let arcs = targets(
            heads.iter().flat_map(|heads| heads.iter().enumerate().map(|(word, head)| head.unwrap_or(word))).collect(),
        );
        let chosen = scores.arcs.index(&[Some(&scores.real)]);
        let loss = scores.tags.cross_entropy_for_logits(&tags) * 0.5
            + chosen.cross_entropy_for_logits(&arcs)
            + self.relations(&scores, &heads).cross_entropy_for_logits(&relations);
        Ok(Loss::new(loss, &chosen, &arcs))
    }

    fn score(&self, sentences: &[Vec<&str>], training: bool) -> Result<Scores> {
        let ends = self.encoder.tokenizer.ids("", true)?;
        let (mut batch, mut shapes, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
        for words in sentences {
            let mut ids = vec![ends[0]];
            shapes.push(0);
            for word in words {
                let mut of_word = self.encoder.tokenizer.ids(word, false)?;
                if of_word.len() > PIECES_PER_WORD {
                    of_word.drain(PIECES_PER_WORD - 1..of_word.len() - 1); // The ending says most about a word's role.
                }
                pieces.push((shapes.len()..shapes.len() + of_word.len()).collect());
                shapes.extend(of_word.iter().map(|_| shape(word)));
                ids.extend(of_word);
            }
            ids.push(ends[1]);
            shapes.push(0);
            batch.push(Tokens { types: vec![0; ids.len()], ids, ..Tokens::default() });
        }
        let capitals = self.shapes.index_select(0, &indices(shapes));
        let words =
            group_means(&self.encoder.forward(&batch, Rows::All, Some(&capitals))?, &pieces).dropout(DROPOUT, training);

        let roles = self.roles.of(&words).gelu("none").chunk(4, 1);
        let sizes: Vec<_> = sentences.iter().map(Vec::len).collect();
        let (dependents, real) = pad(&self.arc.of(&roles[0]), &sizes);
        let positions = Tensor::arange(real.size()[1], (Kind::Int64, tch::Device::Cpu));
        let distances =
            (positions.unsqueeze(0) - positions.unsqueeze(1)).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE;
        let arcs = dependents.bmm(&pad(&roles[1], &sizes).0.transpose(1, 2))
            + self.distance.take(&distances) * 5.0
            + pad(&self.root.of(&roles[0]).squeeze_dim(1), &sizes).0.diag_embed(0, -2, -1)
            + only(&real).unsqueeze(1);
        Ok(Scores {
            tags: self.tag.of(&words),
            arcs,
            real,
            as_dependent: roles[2].shallow_clone(),
            as_head: roles[3].shallow_clone(),
        })
    }

    fn relations(&self, scores: &Scores, heads: &[Vec<Option<usize>>]) -> Tensor {
        let mut picks = Vec::new();
        for sentence in heads {
            let start = picks.len();
            picks.extend(sentence.iter().enumerate().map(|(word, head)| start + head.unwrap_or(word)));
        }
        let head = scores.as_head.index_select(0, &indices(picks));
        self.relation.of(&Tensor::cat(&[&(&head * &scores.as_dependent), &head, &scores.as_dependent], 1))
    }
}

fn shape(word: &str) -> usize {
    match (word.starts_with(char::is_uppercase), word.chars().skip(1).any(char::is_uppercase)) {
        (false, false) => 0,
        (true, false) => 1,
        (false, true) => 2,
        (true, true) => 3,
    }
}
