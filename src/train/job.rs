//! What all training shares: a seeded loop that resumes after a kill, and the checkpoint that it leaves.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    files::{sha256, write_atomically},
    home::Home,
    neural::{Backend, Loss, Optimiser, Pretrained, Weights},
};

const SAVE_EVERY: Duration = Duration::from_secs(30);
const WARM_UP_SHARE: f64 = 0.06;

pub struct Job {
    /// The checkpoint folder that gets the weights and their cards.
    pub out: PathBuf,
    pub seed: u64,
    /// Overrides the model's usual number of epochs.
    pub epochs: Option<usize>,
    pub backend: Backend,
    pub threads: usize,
    pub home: Home,
    /// The command line, with file names in place of paths.
    pub command: String,
    /// The files that the examples come from.
    pub data: Vec<DataFile>,
}

#[derive(Debug, Serialize)]
pub struct DataFile {
    file: String,
    sha256: String,
}

pub struct Schedule {
    pub epochs: usize,
    pub batch: usize,
    pub rate: f64,
    pub weight_decay: f64,
    /// Only the weights whose names start with this are trained.
    pub prefix: &'static str,
}

impl Job {
    /// Trains `weights` on `examples`. `loss` gets a batch, and random numbers that repeat after a resume.
    pub fn fit<T>(
        &self,
        name: &str,
        weights: &Weights,
        schedule: &Schedule,
        examples: &[T],
        loss: impl Fn(&[&T], &mut fastrand::Rng) -> Result<Loss>,
    ) -> Result<()> {
        ensure!(!examples.is_empty(), "the data gives no examples to train the {name} on");
        let per_epoch = examples.len().div_ceil(schedule.batch);
        let total = per_epoch * self.epochs.unwrap_or(schedule.epochs);
        let state = self.scratch(name, &format!("{} {:?} {total} {}", self.command, self.data, examples.len()));
        let mut optimiser = Optimiser::new(weights, schedule.prefix, schedule.weight_decay, self.seed);
        if state.exists() {
            optimiser.restore(&fs::read(&state)?).with_context(|| format!("cannot resume from {}", state.display()))?;
            eprintln!("{name}: resuming at step {} of {total}", optimiser.steps());
        }

        let (mut saved, mut losses, mut order) = (Instant::now(), Vec::new(), Vec::new());
        for step in optimiser.steps()..total {
            if step % per_epoch == 0 || order.is_empty() {
                order = examples.iter().collect();
                self.random(step / per_epoch).shuffle(&mut order);
            }
            let batch = order.chunks(schedule.batch).nth(step % per_epoch).unwrap_or_default();
            let done = (step as f64 + 0.5) / total as f64;
            let rate = schedule.rate * (done / WARM_UP_SHARE).min((1.0 - done) / (1.0 - WARM_UP_SHARE));
            losses.push(optimiser.step(rate, || loss(batch, &mut self.random(total + step)))?);
            if saved.elapsed() > SAVE_EVERY || step + 1 == total {
                write_atomically(&state, &optimiser.save()?)?;
                let mean = losses.iter().sum::<f64>() / losses.len() as f64;
                eprintln!("{name}: step {} of {total}, loss {mean:.4}", step + 1);
                (saved, losses) = (Instant::now(), Vec::new());
            }
        }
        Ok(fs::remove_file(state).or_else(|error| if total == 0 { Ok(()) } else { Err(error) })?)
    }

    /// Writes the weights to the checkpoint, and returns them as a user will load them.
    pub fn save(&self, name: &str, weights: &Weights) -> Result<Weights> {
        let bytes = weights.to_bytes()?;
        write_atomically(&self.out.join(format!("{name}.safetensors")), &bytes)?;
        Weights::read(&bytes, self.backend)
    }

    pub fn write_card(&self, name: &str, base: Pretrained, notes: &str, scores: Value) -> Result<()> {
        eprintln!("{name}: {scores}");
        let card = json!({
            "base_model": base.name,
            "command": self.command,
            "seed": self.seed,
            "data": self.data,
            "notes": notes,
            "scores": scores,
        });
        write_atomically(&self.out.join(format!("{name}.json")), format!("{card:#}\n").as_bytes())
    }

    /// A file under the home folder, whose name changes with `settings`.
    pub fn scratch(&self, name: &str, settings: &str) -> PathBuf {
        let key = Sha256::digest(format!("{} {settings}", env!("CARGO_PKG_VERSION")));
        self.home.training().join(format!("{name}-{key:.16x}"))
    }

    pub fn random(&self, stream: usize) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ stream as u64).fork()
    }
}

impl DataFile {
    pub fn new(path: &Path) -> Result<Self> {
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { file, sha256: sha256(path)? })
    }
}

/// `part / whole`, to the four places that a card shows.
pub fn share(part: usize, whole: usize) -> f64 {
    (part as f64 / whole.max(1) as f64 * 1e4).round() / 1e4
}
