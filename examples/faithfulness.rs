//! Does the sentence that the ranker puts first matter most? It removes that one, and another of the evidence at random.
//!
//!     cargo run --release --example faithfulness -- fever dev.jsonl

use anyhow::{Context, Result};
use hopscope::{
    analysis::dataset::read_labelled,
    corpus::Library,
    home::Home,
    neural::{Backend, Device, use_threads},
    pipeline::{Checkpoint, Engine},
    trace::{Removal, Verifiers},
};

const CLAIMS: usize = 300;

fn main() -> Result<()> {
    let [_, corpus, claims] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("give a corpus and claims")
    };
    let (corpus, backend) = (Library::new(&Home::find()?).open(corpus)?, Backend::choose(Device::Auto, None)?);
    let mut engine = Engine::load(&Checkpoint::open(None)?, backend, Verifiers::Both, corpus)?;
    use_threads(std::thread::available_parallelism()?.get());
    let (mut claims, mut random) = (read_labelled(claims.as_ref())?, fastrand::Rng::with_seed(1));
    random.shuffle(&mut claims);
    let (mut moves, mut count) = ([0.0; 3], 0.0);
    for (claim, _) in claims.iter().take(CLAIMS) {
        let trace = engine.check(&claim.query)?;
        let before = trace.verdict.context("no verdict")?.probs;
        let evidence: Vec<_> =
            trace.retrieval.iter().flat_map(|retrieval| retrieval.evidence()).map(|(at, _)| at).collect();
        if evidence.len() < 2 {
            continue;
        }
        let mut each = Vec::new();
        for at in [evidence[0], evidence[random.usize(1..evidence.len())]] {
            let after = engine.check(&claim.query.without(Removal::Sentence(at)))?.verdict.context("no verdict")?.probs;
            each.push((before.confidence() - after.of(before.label())).abs());
        }
        // A draw from all of the evidence takes the first sentence too, now and then.
        let any = each[1] + (each[0] - each[1]) / evidence.len() as f32;
        (moves, count) = ([moves[0] + each[0], moves[1] + each[1], moves[2] + any], count + 1.0);
    }
    let [first, other, any] = moves.map(|sum| sum / count);
    println!("On {count} claims, the label's probability moves by {first:.3} without the first sentence,");
    println!("{other:.3} without another ({:.1}×), and {any:.3} without any one ({:.1}×).", first / other, first / any);
    Ok(())
}
