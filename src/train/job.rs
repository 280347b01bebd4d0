//! What all training shares: a seeded loop that resumes after a kill, and the checkpoint that it leaves.

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Recipe;
use crate::{
    analysis::claims::{Claim, Gold, read_labelled},
    corpus::Corpus,
    files::{hashed_name, sha256, write_atomically},
    home::Home,
    neural::{Backend, Design, Fared, Loss, Optimiser, Pretrained, Weights},
    pipeline::{Checkpoint, Trained},
};

const SAVE_EVERY: Duration = Duration::from_secs(30);
/// The state of a whole encoder is slow to save, so it is saved less often.
const WORK_PER_SAVE: u32 = 30;
const PAGES_LOOKED_UP: usize = 2_000;

/// The data and the machine, which a grid's jobs share.
pub struct Workshop {
    pub data: PathBuf,
    pub held_out: Option<PathBuf>,
    /// Claims that are only scored.
    pub tests: Vec<PathBuf>,
    pub corpus: Corpus,
    /// The models that make the examples.
    pub parent: Checkpoint,
    pub backend: Backend,
    pub threads: usize,
    pub home: Home,
    /// The command line, with file names in place of paths.
    pub command: String,
    pub watch: Box<dyn Fn(Progress)>,
    pub claims: OnceCell<Vec<(Claim, Gold)>>,
}

pub enum Progress<'a> {
    Note(String),
    /// Some of the examples have been made.
    Prepared {
        done: usize,
        total: usize,
    },
    /// `fared` has the steps since the run began or resumed.
    Stepped {
        name: &'a str,
        done: usize,
        total: usize,
        fared: &'a [Fared],
    },
}

pub struct Job<'a> {
    pub shop: &'a Workshop,
    pub recipe: Recipe,
    /// The checkpoint folder that gets the weights and their cards.
    pub out: PathBuf,
    pub design: Design,
    /// All that the result depends on, as a card records it.
    origin: Value,
}

impl<'a> Job<'a> {
    pub fn new(shop: &'a Workshop, recipe: Recipe, out: PathBuf) -> Result<Self> {
        // Better now than after an hour's training.
        let writable = fs::create_dir_all(&out).and_then(|()| tempfile::tempfile_in(&out));
        writable.with_context(|| format!("cannot write in {}", out.display()))?;
        let mut design = recipe.design()?;
        if recipe.is_head() {
            design.encoder = shop.parent.design(Trained::Entailment)?.encoder;
            design.entailment = Some(shop.parent.hash(&[Trained::Entailment]));
        }
        let record = |path: &PathBuf| Ok(json!({"file": file_name(path), "sha256": sha256(path)?}));
        let data = [&shop.data].into_iter().chain(&shop.held_out).chain(&shop.tests).map(record);
        let origin = json!({
            "seed": recipe.seed,
            "data": data.collect::<Result<Vec<_>>>()?,
            "corpus": {"name": shop.corpus.name, "pages": shop.corpus.page_count()},
            "parent": {
                "name": file_name(Path::new(&shop.parent.name)),
                "hash": shop.parent.hash(&Trained::UPSTREAM),
            },
            "recipe": recipe.without_paths(&design),
        });
        Ok(Self { shop, recipe, out, design, origin })
    }

    pub(super) fn weights(&self) -> Weights {
        Weights::for_training(self.shop.backend, self.recipe.seed, self.design.clone())
    }

    /// The training claims, in an order that the seed gives.
    pub(super) fn claims(&self) -> Result<Vec<&'a (Claim, Gold)>> {
        let known = match self.shop.claims.get() {
            Some(known) => known,
            None => {
                let claims = read_labelled(&self.shop.data)?;
                self.warn_of_missing_pages(&claims)?;
                self.shop.claims.get_or_init(|| claims)
            }
        };
        let mut claims: Vec<_> = known.iter().collect();
        self.random(usize::MAX).shuffle(&mut claims);
        Ok(claims)
    }

    fn warn_of_missing_pages(&self, claims: &[(Claim, Gold)]) -> Result<()> {
        let Workshop { data, corpus, .. } = self.shop;
        let pages = claims.iter().flat_map(|(_, gold)| gold.evidence.iter().flatten()).take(PAGES_LOOKED_UP);
        let pages: BTreeSet<_> = pages.map(|place| &place.0).collect();
        let missing =
            pages.iter().filter_map(|id| corpus.page(id).map(|page| page.is_none().then_some(id)).transpose());
        if let missing @ [example, ..] = &missing.collect::<Result<Vec<_>>>()?[..] {
            let counts = format!("{} of the first {} gold pages in {}", missing.len(), pages.len(), data.display());
            self.note(format!("warning: the corpus {} lacks {counts}, such as {example}", corpus.name));
        }
        Ok(())
    }

    pub(super) fn held_out(&self) -> Result<&Path> {
        self.shop.held_out.as_deref().context("this model needs --held-out")
    }

    pub(super) fn limit(&self) -> usize {
        self.recipe.limit.unwrap_or(u32::MAX as usize)
    }

    pub(super) fn note(&self, text: String) {
        (self.shop.watch)(Progress::Note(text));
    }

    /// Trains all of `weights` on `examples`. `loss` gets a batch, and random numbers that repeat after a resume.
    pub(super) fn fit<T>(
        &self,
        name: &str,
        weights: &Weights,
        examples: &[T],
        loss: impl Fn(&[&T], &mut fastrand::Rng) -> Result<Loss>,
    ) -> Result<()> {
        self.fit_part(name, weights, ("", &self.recipe), examples, loss)
    }

    /// Trains only the weights whose names start with `prefix`, on the schedule of another recipe.
    pub(super) fn fit_part<T>(
        &self,
        name: &str,
        weights: &Weights,
        (prefix, schedule): (&str, &Recipe),
        examples: &[T],
        loss: impl Fn(&[&T], &mut fastrand::Rng) -> Result<Loss>,
    ) -> Result<()> {
        ensure!(!examples.is_empty(), "the data gives no examples to train the {name} on");
        let per_epoch = examples.len().div_ceil(schedule.batch);
        let mut optimiser = Optimiser::new(weights, prefix, schedule.weight_decay, schedule.beta2, self.recipe.seed);
        let total = if optimiser.is_idle() { 0 } else { per_epoch * schedule.epochs };
        // Not the parent's name, since a killed run has left a copy of the parent in `out`.
        let sources =
            [&self.origin["data"], &self.origin["corpus"], &self.origin["parent"]["hash"], &self.origin["recipe"]];
        let state = self.scratch(name, &format!("{sources:?} {:?} {}", self.design, self.out.display()));
        if state.exists() {
            let restored = optimiser.restore(&fs::read(&state)?);
            restored.with_context(|| format!("cannot resume from {}: delete it to start afresh", state.display()))?;
            self.note(format!("{name}: resuming at step {} of {total}", optimiser.steps()));
        }

        let (mut due, mut fared, mut order) = (Instant::now() + SAVE_EVERY, Vec::new(), Vec::new());
        for step in optimiser.steps()..total {
            if step % per_epoch == 0 || order.is_empty() {
                order = examples.iter().collect();
                self.random(step / per_epoch).shuffle(&mut order);
            }
            let batch = order.chunks(schedule.batch).nth(step % per_epoch).unwrap_or_default();
            let done = (step as f64 + 0.5) / total as f64;
            let rate = schedule.rate * (done / schedule.warm_up).min((1.0 - done) / (1.0 - schedule.warm_up));
            fared.push(optimiser.step(rate, || loss(batch, &mut self.random(total + step)))?);
            (self.shop.watch)(Progress::Stepped { name, done: step + 1, total, fared: &fared });
            let now = Instant::now();
            if now > due {
                write_atomically(&state, &optimiser.save()?)?;
                due = Instant::now() + SAVE_EVERY.max(now.elapsed() * WORK_PER_SAVE);
            }
        }
        if state.exists() {
            fs::remove_file(state)?;
        }
        Ok(())
    }

    /// Writes the weights to the checkpoint, and returns them as a user will load them.
    pub(super) fn save(&self, name: &str, weights: &Weights) -> Result<Weights> {
        let bytes = weights.to_bytes()?;
        write_atomically(&self.out.join(format!("{name}.safetensors")), &bytes)?;
        Weights::read(&bytes, self.shop.backend)
    }

    /// `usual` is the model's encoder unless the recipe names another.
    pub(super) fn write_card(&self, name: &str, usual: Pretrained, notes: &str, scores: Value) -> Result<()> {
        self.note(format!("{name}: {scores}"));
        let base = self.design.encoder.as_ref().unwrap_or(&usual).short_name();
        let mut card = json!({"base_model": base, "command": self.shop.command, "notes": notes, "scores": scores});
        self.origin.as_object().into_iter().flatten().for_each(|(key, value)| card[key] = value.clone());
        write_atomically(&self.out.join(format!("{name}.json")), format!("{card:#}\n").as_bytes())
    }

    /// The scores on that card, if this very job has written it.
    pub(super) fn recorded_scores(&self, name: &str) -> Option<Value> {
        let card: Value = serde_json::from_slice(&fs::read(self.out.join(format!("{name}.json"))).ok()?).ok()?;
        self.origin.as_object()?.iter().all(|(key, value)| card[key] == *value).then(|| card["scores"].clone())
    }

    /// A file under the home folder, whose name changes with `settings`.
    pub(super) fn scratch(&self, name: &str, settings: &str) -> PathBuf {
        let key = hashed_name(&format!("{} {settings}", env!("CARGO_PKG_VERSION")));
        self.shop.home.training().join(format!("{name}-{key}"))
    }

    pub(super) fn random(&self, stream: usize) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.recipe.seed.rotate_left(32) ^ stream as u64).fork()
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// To the four places that a card shows.
pub fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

pub fn share(part: usize, whole: usize) -> f64 {
    rounded(part as f64 / whole.max(1) as f64)
}
