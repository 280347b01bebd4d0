//! The training loop, which is seeded and resumes after a kill.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Job, Progress, Recipe};
use crate::{
    files::write_atomically,
    neural::{Loss, Optimiser, Weights},
};

const SAVE_EVERY: Duration = Duration::from_secs(30);
/// The state of a whole encoder is slow to save, so it is saved less often.
const WORK_PER_SAVE: u32 = 30;

impl Job<'_> {
    /// The folder that it resumes from, which must last until the weights and their cards are safe.
    pub(super) fn states(&self) -> PathBuf {
        self.scratch("states", &format!("{} {}", self.origin, self.out.display()))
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
        let state = self.states().join(name);
        if state.exists() {
            let restored = optimiser.restore(&fs::read(&state)?);
            restored.with_context(|| format!("cannot resume from {}: delete it to start afresh", state.display()))?;
            self.note(format!("{name}: resuming at step {} of {total}", optimiser.steps()));
        }

        let (mut due, mut metrics, mut order) = (Instant::now() + SAVE_EVERY, Vec::new(), Vec::new());
        for step in optimiser.steps()..total {
            if step % per_epoch == 0 || order.is_empty() {
                order = examples.iter().collect();
                self.random(step / per_epoch).shuffle(&mut order);
            }
            let batch = order.chunks(schedule.batch).nth(step % per_epoch).unwrap_or_default();
            let done = (step as f64 + 0.5) / total as f64;
            let rate = schedule.rate * (done / schedule.warm_up).min((1.0 - done) / (1.0 - schedule.warm_up));
            metrics.push(optimiser.step(rate, batch, |part| loss(part, &mut self.random(total + step)))?);
            (self.shop.watch)(Progress::Stepped { name, done: step + 1, total, metrics: &metrics });
            let now = Instant::now();
            if now > due {
                write_atomically(&state, &optimiser.save()?)?;
                due = Instant::now() + SAVE_EVERY.max(now.elapsed() * WORK_PER_SAVE);
            }
        }
        Ok(())
    }
}
