//! What to train, and how: a preset, with a file's settings and the command line's laid over it.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{
    attention::GraphSource,
    mixture::{Mixture, Source},
};
use crate::{
    files::{file_name, parse_toml, read_text},
    neural::{Design, Form, GlafSwitches, LorenSwitches, Pretrained, Tuning},
};

static PRESETS: LazyLock<Table> =
    LazyLock::new(|| include_str!("../../assets/presets.toml").parse().expect("a test reads every preset"));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// What a grid calls it.
    pub name: Option<String>,
    /// Gives the settings that this one lacks.
    preset: Option<String>,
    pub model: Option<Model>,
    pub seed: u64,
    /// How many examples to train on. `None` is all.
    pub limit: Option<usize>,
    /// Whether the verifiers also learn from examples that were made against FEVER's biases.
    pub made_examples: bool,
    /// The shares of the kinds of example, for the entailment encoder and LOREN.
    mixture: Mixture,
    /// The claims that LOREN also learns from with their retrieved evidence, for each hundred of the mixture.
    pub retrieved: f64,
    /// The same for claims with another of their evidence's names in one place.
    pub misplaced: f64,
    /// The same for claims with a wrong name and a sentence about it, from which the entailment encoder learns too.
    pub renamed: f64,
    /// The same for claims with another claim's evidence.
    pub unrelated: f64,
    /// The same for the claims of `--also`, from which the entailment encoder learns too.
    pub others: f64,
    /// The graphs of each kind that GLAF's attention learns from, for each hundred of `limit`.
    pub(super) graphs: BTreeMap<GraphSource, f64>,
    /// The most claims of each held-out set that GLAF and LOREN are scored on.
    pub scored: usize,
    /// An inference model. A calibration leaves out the NOT ENOUGH INFO claims whose evidence it finds decisive.
    pub teacher: Option<String>,
    /// Whether the entailment encoder starts from the checkpoint's adapters.
    pub warm_start: bool,
    pub epochs: usize,
    pub batch: usize,
    pub rate: f64,
    pub weight_decay: f64,
    /// The share of the steps in which the rate rises.
    pub warm_up: f64,
    pub beta2: f64,
    encoder: Option<String>,
    questioner: Option<String>,
    tuning: Option<Tuning>,
    pub form: Form,
    sentences: Option<usize>,
    glaf: GlafSwitches,
    loren: LorenSwitches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    Parser,
    Ranker,
    Reader,
    Entailment,
    Calibration,
    /// GLAF and LOREN.
    Verifiers,
    Glaf,
    Loren,
    ClaimOnly,
    Concatenated,
    Pairwise,
    SentenceGraph,
}

impl Model {
    /// The name of the weights' file, and of the card's.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// It gives a verdict. The others make its input.
    fn verifies(self) -> bool {
        !matches!(self, Self::Parser | Self::Ranker | Self::Reader | Self::Entailment | Self::Calibration)
    }
}

/// Settings that every row shares, and each row's own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grid<T> {
    #[serde(default)]
    all: T,
    row: Vec<T>,
}

impl Recipe {
    pub fn presets() -> Vec<&'static str> {
        PRESETS.keys().map(String::as_str).collect()
    }

    /// `source` is a preset's name or a TOML file. Each of `settings` is like "loren.lambda=0.5".
    pub fn read(source: &str, settings: &[String]) -> Result<Self> {
        let layer = match preset(source) {
            Some(preset) => preset.clone(),
            None if !Path::new(source).exists() => bail!("{source} is no file, and {}", no_preset(source)),
            None => read_as::<Self, _>(Path::new(source))?,
        };
        Self::layered([layer], settings).with_context(|| source.to_owned())
    }

    /// The rows of a grid's file, each with a name of its own.
    pub fn read_grid(path: &Path, settings: &[String]) -> Result<Vec<(String, Self)>> {
        let Grid { all, row } = read_as::<Grid<Self>, Grid<Table>>(path)?;
        let mut rows: Vec<(String, Self)> = Vec::new();
        for (index, layer) in row.into_iter().enumerate() {
            let place = format!("{}: row {}", path.display(), index + 1);
            let recipe = Self::layered([all.clone(), layer], settings).context(place.clone())?;
            let name = recipe.name.clone().with_context(|| format!("{place} has no name"))?;
            ensure!(rows.iter().all(|(other, _)| *other != name), "{place} has the name of an earlier row");
            let is_verifier = recipe.model().verifies() && recipe.model() != Model::Verifiers;
            ensure!(is_verifier, "{place}: a row trains one verifier, such as the preset glaf, loren or pairwise");
            rows.push((name, recipe));
        }
        Ok(rows)
    }

    pub fn model(&self) -> Model {
        self.model.unwrap_or(Model::Verifiers)
    }

    pub(super) fn mixture(&self) -> Mixture {
        let is_mixed = self.made_examples && !self.mixture.is_empty();
        if is_mixed { self.mixture.clone() } else { Mixture::from([(Source::Claims, 1.0)]) }
    }

    /// It is a small head on the checkpoint's frozen encoder.
    pub fn is_head(&self) -> bool {
        self.form != Form::Paper && self.model().verifies()
    }

    /// Fetches the encoders that it names.
    pub fn design(&self) -> Result<Design> {
        let find = |name: &Option<String>| name.as_deref().map(Pretrained::find).transpose();
        Ok(Design { encoder: find(&self.encoder)?, questioner: find(&self.questioner)?, ..self.switches() })
    }

    /// For a card, which is shared with others: an encoder's folder goes by its last name.
    pub fn without_paths(&self, design: &Design) -> Self {
        let short = |named: &Option<String>, found: &Option<Pretrained>| {
            Some(named.as_ref().and(found.as_ref())?.short_name().to_owned())
        };
        Self {
            encoder: short(&self.encoder, &design.encoder),
            questioner: short(&self.questioner, &design.questioner),
            teacher: self.teacher.as_ref().map(|teacher| {
                if Path::new(teacher).exists() { file_name(Path::new(teacher)) } else { teacher.clone() }
            }),
            ..self.clone()
        }
    }

    fn switches(&self) -> Design {
        let (tuning, glaf) = (self.tuning.unwrap_or_default(), self.glaf.clone());
        Design { tuning, form: self.form, sentences: self.sentences, glaf, loren: self.loren, ..Design::default() }
    }

    fn layered(layers: impl IntoIterator<Item = Table>, settings: &[String]) -> Result<Self> {
        let mut table = Table::new();
        layers.into_iter().for_each(|layer| overlay(&mut table, layer));
        for setting in settings {
            let (key, value) = setting.split_once('=').with_context(|| format!("--set {setting} lacks a value"))?;
            // A word needs no quotes on the command line.
            let parsed = setting.parse().or_else(|_| format!("{key}={}", Value::from(value.trim())).parse());
            overlay(
                &mut table,
                parsed.map_err(|error: toml::de::Error| anyhow!("--set {setting}: {}", error.message()))?,
            );
        }
        while let Some(name) = table.remove("preset") {
            let name = name.as_str().unwrap_or_default();
            let preset = preset(name).with_context(|| no_preset(name))?;
            let above = std::mem::replace(&mut table, preset.clone());
            overlay(&mut table, above);
        }
        let recipe: Self =
            table.try_into().map_err(|error| anyhow!("{}", error.to_string().trim().replace('\n', " ")))?;
        recipe.validate().map(|()| recipe)
    }

    fn validate(&self) -> Result<()> {
        ensure!(self.model.is_some(), "name a preset, as in preset = \"glaf\"");
        ensure!(self.batch > 0 && self.limit != Some(0), "batch and limit must be 1 at least");
        ensure!(self.rate > 0.0 && self.weight_decay >= 0.0, "rate must be above 0, and weight_decay not below");
        ensure!(
            [self.warm_up, self.beta2].iter().all(|share| (0.0..1.0).contains(share)),
            "warm_up and beta2 must be from 0 to below 1"
        );
        let shares = || self.mixture.values();
        let are_shares = shares().all(|share| (0.0..=f64::MAX).contains(share)) && shares().sum::<f64>() > 0.0;
        ensure!(self.mixture.is_empty() || are_shares, "the mixture needs shares from 0 up, and one above 0");
        let has_paper_form = matches!(self.model(), Model::Glaf | Model::Loren | Model::Reader);
        ensure!(self.form != Form::Paper || has_paper_form, "only glaf, loren and reader have the form \"paper\"");
        let is_pointer = self.form == Form::Default && matches!(self.model(), Model::Loren | Model::Verifiers);
        ensure!(
            !is_pointer || self.loren.prior == LorenSwitches::default().prior,
            "LOREN's default form learns from phrase labels, and has no prior: the preset loren-latent takes loren.prior"
        );
        ensure!(self.graphs.values().all(|share| (0.0..=f64::MAX).contains(share)), "graphs needs shares from 0 up");
        ensure!(
            !self.is_head() || self.encoder.is_none() && self.tuning.is_none(),
            "this head takes its encoder from --checkpoint: train the preset entailment with that encoder and tuning first"
        );
        self.switches().validate()
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: None,
            preset: None,
            model: None,
            seed: 1,
            limit: None,
            made_examples: true,
            mixture: Mixture::new(),
            graphs: BTreeMap::new(),
            retrieved: 0.0,
            misplaced: 0.0,
            renamed: 0.0,
            unrelated: 0.0,
            others: 0.0,
            scored: 300,
            teacher: None,
            warm_start: false,
            epochs: 1,
            batch: 16,
            rate: 1e-3,
            weight_decay: 0.01,
            warm_up: 0.06,
            beta2: 0.98,
            encoder: None,
            questioner: None,
            tuning: None,
            form: Form::Default,
            sentences: None,
            glaf: GlafSwitches::default(),
            loren: LorenSwitches::default(),
        }
    }
}

/// Reads it as `Checked` first, since only then does a wrong setting come with its line.
fn read_as<Checked: for<'a> Deserialize<'a>, T: for<'a> Deserialize<'a>>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    parse_toml::<Checked>(path, &text)?;
    parse_toml(path, &text)
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) => overlay(under, over),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

fn preset(name: &str) -> Option<&'static Table> {
    PRESETS.get(&name.to_lowercase())?.as_table()
}

fn no_preset(name: &str) -> String {
    format!("there is no preset {name:?}: use one of {}", Recipe::presets().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_and_the_shipped_grid_are_sound() {
        Recipe::presets().into_iter().for_each(|name| drop(Recipe::read(name, &[]).unwrap()));
        assert!(Recipe::read_grid(Path::new("docs/ablations.toml"), &[]).unwrap().len() > 10);
    }

    #[test]
    fn a_setting_changes_only_itself() {
        let changed = Recipe::read("loren-paper", &["loren.prior=pseudo".into(), "rate = 3e-5".into()]).unwrap();
        let preset = Recipe::read("loren-paper", &[]).unwrap();
        assert_eq!(
            changed,
            Recipe {
                rate: 3e-5,
                loren: LorenSwitches { prior: crate::neural::Prior::Pseudo, ..preset.loren },
                ..preset
            }
        );
    }
}
