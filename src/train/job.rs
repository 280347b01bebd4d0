//! One recipe's training: what it depends on, and the checkpoint and cards that it leaves.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Progress, Recipe, Workshop};
use crate::{
    analysis::claims::{Claim, Gold},
    files::{ensure_writable, file_name, hashed_name, write_atomically},
    neural::{Design, Pretrained, Weights},
    pipeline::Trained,
};

pub struct Job<'a> {
    pub shop: &'a Workshop,
    pub recipe: Recipe,
    /// The checkpoint folder that gets the weights and their cards.
    pub out: PathBuf,
    pub design: Design,
    /// All that the result depends on, as a card records it.
    pub(super) origin: Value,
}

impl<'a> Job<'a> {
    pub fn new(shop: &'a Workshop, recipe: Recipe, out: PathBuf) -> Result<Self> {
        // Better now than after an hour's training.
        ensure_writable(&out)?;
        let mut design = recipe.design()?;
        if recipe.is_head() {
            design.encoder = shop.parent.design(Trained::Entailment)?.encoder;
            design.entailment = Some(shop.parent.hash(&[Trained::Entailment]));
        }
        let encoders: Vec<_> = design.encoder.iter().chain(&design.questioner).map(Pretrained::hash).collect();
        let mut origin = shop.inputs()?.clone();
        (origin["data"], origin["encoders"]) = (shop.data_hashes()?.clone(), json!(encoders));
        (origin["seed"], origin["recipe"]) = (json!(recipe.seed), json!(recipe.without_paths(&design)));
        Ok(Self { shop, recipe, out, design, origin })
    }

    pub(super) fn weights(&self) -> Weights {
        Weights::for_training(self.shop.backend, self.recipe.seed, self.design.clone())
    }

    /// The training claims, in an order that the seed gives.
    pub(super) fn claims(&self) -> Result<Vec<&'a (Claim, Gold)>> {
        let mut claims: Vec<_> = self.shop.claims()?.iter().collect();
        self.random(usize::MAX).shuffle(&mut claims);
        Ok(claims)
    }

    pub(super) fn held_out(&self) -> Result<&Path> {
        self.shop.held_out.as_deref().context("this model needs --held-out")
    }

    pub(super) fn limit(&self) -> usize {
        self.recipe.limit.unwrap_or(u32::MAX as usize)
    }

    /// How many examples there are of a kind that has `share` for each hundred.
    pub(super) fn share_of_limit(&self, share: f64) -> Result<usize> {
        Ok((self.limit().min(self.shop.claims()?.len()) as f64 * share / 100.0).ceil() as usize)
    }

    pub(super) fn note(&self, text: String) {
        (self.shop.watch)(Progress::Note(text));
    }

    /// Writes the weights to the checkpoint, and returns them as a user will load them.
    pub(super) fn save(&self, name: &str, weights: &Weights) -> Result<Weights> {
        let bytes = weights.to_bytes()?;
        write_atomically(&self.out.join(format!("{name}.safetensors")), &bytes)?;
        // Scoring takes a while, and an older card must not pass for these weights' if it is cut short.
        fs::remove_file(self.card(name)).ok();
        Weights::read(&bytes, self.shop.backend)
    }

    /// `usual` is the model's encoder unless the recipe names another.
    pub(super) fn write_card(&self, name: &str, usual: Pretrained, notes: &str, scores: Value) -> Result<()> {
        self.write_card_with(json!({}), name, usual, notes, scores)
    }

    /// After the fields that `card` has already.
    pub(super) fn write_card_with(
        &self,
        mut card: Value,
        name: &str,
        usual: Pretrained,
        notes: &str,
        scores: Value,
    ) -> Result<()> {
        self.note(format!("{name}: {scores}"));
        let base = self.design.encoder.as_ref().unwrap_or(&usual).short_name();
        let facts = json!({"base_model": base, "command": self.shop.command, "notes": notes, "scores": scores});
        let fields = [&facts, &self.origin].into_iter().filter_map(Value::as_object).flatten();
        fields.for_each(|(key, value)| card[key] = value.clone());
        // No part of the origin, since a run that is started again finds its parent copied into `out`.
        card["parent"]["name"] = file_name(Path::new(&self.shop.parent.name)).into();
        write_atomically(&self.card(name), format!("{card:#}\n").as_bytes())
    }

    /// The scores on that card, if this very job has written it.
    pub(super) fn recorded_scores(&self, name: &str) -> Option<Value> {
        let mut card: Value = serde_json::from_slice(&fs::read(self.card(name)).ok()?).ok()?;
        card.get_mut("parent")?.as_object_mut()?.remove("name");
        self.origin.as_object()?.iter().all(|(key, value)| card[key] == *value).then(|| card["scores"].clone())
    }

    fn card(&self, name: &str) -> PathBuf {
        self.out.join(format!("{name}.json"))
    }

    /// A path under the home folder, whose name changes with `settings`.
    pub(super) fn scratch(&self, name: &str, settings: &str) -> PathBuf {
        let key = hashed_name(&format!("{} {settings}", env!("CARGO_PKG_VERSION")));
        self.shop.home.training().join(format!("{name}-{key}"))
    }

    pub(super) fn random(&self, stream: usize) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.recipe.seed.rotate_left(32) ^ stream as u64).fork()
    }
}

/// To the four places that a card shows.
pub fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

pub fn share(part: usize, whole: usize) -> f64 {
    rounded(part as f64 / whole.max(1) as f64)
}
