use hopscope::{corpus::Library, home::Home, neural::*, pipeline::*, trace::*};

fn main() -> anyhow::Result<()> {
    let corpus = Library::new(&Home::find()?).open(BUILT_IN)?;
    let backend = Backend::choose(Device::Auto, None)?;
    let mut engine = Engine::load(&Checkpoint::open(None)?, backend, Verifiers::Both, corpus)?;
    let trace = engine.check(&Query::new("Microsoft was founded by Steve Jobs."))?;
    println!("{:?}", trace.verdict.map(|verdict| verdict.probs.label()));
    Ok(())
}
