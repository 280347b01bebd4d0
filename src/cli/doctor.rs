use std::{
    env,
    io::{IsTerminal, stdout},
    path::PathBuf,
};

use anyhow::{Result, ensure};

use super::output::print;
use crate::{
    export::Format,
    files::ensure_writable,
    home::Home,
    session::Session,
    tui::{ThemeName, camera},
};

/// Report on libtorch, the device, models, corpora and terminal, and prove that a demo runs with the network off
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope doctor talk.json")]
pub struct Args {
    /// The session that you will present [default: the tour]
    session: Option<PathBuf>,
    /// The corpus for claims from the audience [default: the session's]
    #[cfg(feature = "torch")]
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    #[cfg(feature = "torch")]
    #[command(flatten)]
    models: super::with_models::options::ModelArgs,
}

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn tell(&mut self, subject: &str, finding: Result<String>) -> Result<()> {
        self.faults += usize::from(finding.is_err());
        print(match finding {
            Ok(finding) => format!("ok    {subject:<10} {finding}"),
            Err(fault) => format!("FAULT {subject:<10} {fault:#}"),
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let (mut findings, home) = (Findings::default(), Home::find()?);
    let session = args.session.as_deref().map_or_else(Session::tour, Session::read)?;
    findings.tell("home", ensure_writable(&home.0).map(|()| home.0.display().to_string()))?;
    findings.tell("terminal", Ok(terminal()))?;
    let drawn = camera::export(&session, Format::Cast, ThemeName::Dark, (80, 24));
    findings
        .tell("demo", drawn.map(|_| format!("all {} stops draw at 80×24 without a model", session.talk().len())))?;
    #[cfg(feature = "torch")]
    examine_models(&args, &session, &mut findings)?;
    #[cfg(not(feature = "torch"))]
    print("      libtorch   this build has none, so it replays sessions and checks no new claim")?;
    ensure!(findings.faults == 0, "found {} faults", findings.faults);
    Ok(())
}

fn terminal() -> String {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let Some((columns, rows)) = crossterm::terminal::size().ok().filter(|_| stdout().is_terminal()) else {
        return "none, since the output is not a terminal".to_owned();
    };
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_default();
    let advice = [
        (columns < 80 || rows < 24, "; enlarge it to 80×24"),
        (crossterm::style::available_color_count() < 256, "; it may lack 256 colours: try --theme no-color"),
        (!locale.to_lowercase().replace('-', "").contains("utf8"), "; the locale is not UTF-8: try --theme ascii"),
        (variable("TMUX").is_some(), "; in tmux, copying needs `set -g set-clipboard on`"),
    ];
    let advice: String = advice.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words).collect();
    format!("{} {columns}×{rows}{advice}", variable("TERM").unwrap_or_default())
}

#[cfg(feature = "torch")]
fn examine_models(args: &Args, session: &Session, findings: &mut Findings) -> Result<()> {
    use anyhow::Context;

    use crate::{
        neural::{libtorch, use_threads},
        pipeline::Engine,
        trace::{BUILT_IN, Query, Verifiers},
    };

    crate::net::forbid();
    findings.tell("libtorch", Ok(libtorch()))?;
    let threads = args.models.threads();
    let device = args
        .models
        .backend()
        .map(|backend| format!("{} {}, {threads} threads", backend.device_name(), backend.precision_name()));
    findings.tell("device", device)?;
    for model in args.models.checkpoint()?.pretrained()? {
        findings.tell("model", model.verify().map(|()| model.name.to_string()))?;
    }
    let library = args.models.library()?;
    for name in library.names() {
        findings
            .tell("corpus", library.open_verified(&name).map(|corpus| super::with_models::corpus::describe(&corpus)))?;
    }
    let check_offline = || {
        let corpus = match (&args.corpus, super::screen::corpus_of(session)) {
            (Some(name), _) => library.open(name)?,
            (None, recorded) => library.open_recorded(recorded.as_deref().unwrap_or(BUILT_IN))?,
        };
        let mut engine = Engine::load(&args.models.checkpoint()?, args.models.backend()?, Verifiers::Both, corpus)?;
        use_threads(threads);
        let claim = &session.records.first().context("the session holds no trace")?.trace.query.claim;
        let trace = engine.check(&Query::new(claim))?;
        let (label, time) = (trace.verdict.context("it gave no verdict")?.probs.label(), trace.milliseconds.total());
        Ok(format!("with the network forbidden, \"{claim}\" gave {label} on {} in {time:.0} ms", trace.setup.corpus))
    };
    findings.tell("offline", check_offline())
}
