mod commands;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::options::EngineArgs;
use crate::{
    analysis::dataset::{Dataset, Mapping},
    cli::output::{print, print_json},
    corpus::{Corpus, Library},
    neural::{
        Pretrained,
        tasks::bench,
        train_with_threads,
        transformers::encoder::{Encoder, Tuner},
        use_threads,
    },
    pipeline::{Engine, search::Search},
    trace::{Evidence, Passage, Query, Trace},
};

/// Time the encoder, each stage and each command, on small and large inputs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope bench dev.jsonl --corpus fever")]
pub struct Args {
    /// Claims to time on [default: sentences of the built-in corpus]
    claims: Option<PathBuf>,
    /// How many of them the large inputs have. The small ones have a tenth
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(10..))]
    count: u16,
    /// Time only these parts
    #[arg(long, value_enum, value_delimiter = ',', default_value = "encoder,training,search,stages,commands")]
    only: Vec<Part>,
    /// The encoder to time, as a Hugging Face folder [default: the verifier's]
    #[arg(long, value_name = "FOLDER")]
    encoder: Option<PathBuf>,
    /// Print a JSON line for each figure
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Encoder,
    Training,
    Search,
    Stages,
    Commands,
}

pub fn run(args: Args) -> Result<()> {
    use_threads(args.engine.models.threads());
    let claims = args.claims()?;
    for part in &args.only {
        match part {
            Part::Encoder => args.encoder()?,
            Part::Training => args.training()?,
            Part::Search => args.search(&args.engine.corpus()?, &claims)?,
            Part::Stages => args.stages(args.engine.load()?, &claims)?,
            Part::Commands => args.commands(&claims)?,
        }
    }
    Ok(())
}

impl Args {
    fn tell(&self, what: &str, value: f64, unit: &str) -> Result<()> {
        match self.json {
            true => print_json(&json!({"what": what, "value": value, "unit": unit})),
            false => print(format!("{what:<58}{value:>10.1} {unit}")),
        }
    }

    fn claims(&self) -> Result<Vec<String>> {
        let Some(path) = &self.claims else {
            return Ok(Library::sample_sentences().take(self.count.into()).map(str::to_owned).collect());
        };
        let claims = Dataset::open(path, &Mapping::default())?.entries.into_iter().take(self.count.into());
        let claims = claims.map(|entry| Ok(entry?.claim?.query.claim));
        Some(claims.collect::<Result<Vec<_>>>()?)
            .filter(|claims| claims.len() >= 10)
            .context("the benchmark needs ten claims")
    }

    fn folder(&self) -> Result<PathBuf> {
        self.encoder.clone().map_or_else(|| Pretrained::VERIFIER.folder(), Ok)
    }

    fn encoder(&self) -> Result<()> {
        let (folder, backend) = (self.folder()?, self.engine.models.backend()?);
        let peak = bench::matrix_peak(backend)?;
        self.tell(
            &format!("matrix peak, {} {}", backend.device_name(), backend.precision_name()),
            peak / 1e9,
            "GOP/s",
        )?;
        let encoder = Encoder::open(&folder, backend, Tuner::default())?;
        for length in [32, 128, 384] {
            for count in [1, if backend.is_cpu() { 8 } else { 64 }] {
                let (time, rate) = bench::inference(&encoder, (count, length))?;
                self.tell(&format!("encoder, {count} × {length} tokens"), time * 1e3, "ms")?;
                self.tell(&format!("encoder, {count} × {length} tokens, share of the peak"), 100.0 * rate / peak, "%")?;
            }
        }
        let errors = ["vectors", "gradients"].into_iter().zip(bench::errors(&folder, backend)?);
        errors.into_iter().try_for_each(|(what, error)| {
            self.tell(&format!("{what}, distance from fp32 on the CPU"), 100.0 * error, "%")
        })
    }

    /// On a thread of its own, since training shares the cores in another way.
    fn training(&self) -> Result<()> {
        let (folder, backend, threads) = (self.folder()?, self.engine.models.backend()?, self.engine.models.threads());
        let step = std::thread::spawn(move || {
            train_with_threads(threads);
            bench::training(&folder, backend)
        });
        let ((count, length), time) = (bench::TRAINING_BATCH, step.join().ok().context("training failed")??);
        self.tell(&format!("training step, {count} × {length} tokens"), time * 1e3, "ms")
    }

    fn search(&self, corpus: &Corpus, claims: &[String]) -> Result<()> {
        let time = bench::seconds(|| {
            claims.iter().try_for_each(|claim| Search::new(corpus.clone(), claim)?.first_hop().map(drop))
        })?;
        self.tell(
            &format!("search of {} pages, before the ranker", corpus.page_count()),
            time * 1e3 / claims.len() as f64,
            "ms a claim",
        )
    }

    /// One claim at a time on all cores, as in the explorer.
    fn stages(&self, mut engine: Engine, claims: &[String]) -> Result<()> {
        let passages =
            Library::sample_sentences().take(100).map(|text| Passage { title: String::new(), text: text.to_owned() });
        let inputs = [
            ("a claim", Evidence::Retrieved, claims.len()),
            ("100 given sentences", Evidence::Given(passages.collect()), claims.len() / 10),
        ];
        for (name, evidence, count) in inputs {
            let query = |claim: &String| Query {
                evidence: evidence.clone(),
                verifiers: self.engine.verifier,
                ..Query::new(claim)
            };
            let traces =
                claims[..count].iter().map(|claim| engine.check(&query(claim))).collect::<Result<Vec<Trace>>>()?;
            let columns =
                |trace: &Trace| [&trace.milliseconds.named()[..], &[("verdict", trace.milliseconds.total())]].concat();
            for (column, (stage, _)) in columns(&traces[0]).into_iter().enumerate() {
                let mut times: Vec<_> = traces.iter().map(|trace| columns(trace)[column].1).collect();
                times.sort_by(f32::total_cmp);
                self.tell(&format!("{name}: {stage}, median"), times[count / 2].into(), "ms")?;
            }
        }
        Ok(())
    }
}
