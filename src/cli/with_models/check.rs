use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{draft, options::EngineArgs};
use crate::{
    analysis::{claims::Id, prediction::Prediction},
    cli::{
        Flagged,
        answer::read_sources,
        output::{print, print_json},
    },
    export::text::summary,
    files::is_same_file,
    language::plain_notation,
    neural::use_threads,
    pipeline::{Engine, Sources},
    trace::{EDIT_SYNTAX, Edit, Evidence, Label, Passage, Place, Query, Trace},
};

/// Check a claim or a whole text, and print how the verdict came about
#[derive(clap::Args)]
#[command(after_help = format!(
    "Examples:\n  hopscope check \"Microsoft was founded by Steve Jobs.\"\n  hopscope check --file draft.md --corpus notes\n  \
     hopscope check --file answer.md --source report.pdf record.json --fail-on unsupported\n  \
     hopscope check \"Ada wrote it.\" --evidence \"Ada wrote it in 1843.\" --edit \"drop 1.1\"\n\nEdits:\n  {}",
    EDIT_SYNTAX.replace('\n', "\n  ")
))]
pub struct Args {
    #[arg(required_unless_present = "file")]
    claim: Option<String>,
    /// Check each sentence of this text, Markdown, HTML, PDF or Word file; - is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["claim", "edits", "gold"])]
    file: Option<PathBuf>,
    /// Check against these documents, JSON records or CSV tables, and not the corpus
    #[arg(long = "source", value_name = "FILE", num_args = 1.., conflicts_with_all = ["evidence", "no_evidence", "gold", "corpus"])]
    sources: Vec<PathBuf>,
    /// Check against this sentence, and not the corpus. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    evidence: Vec<String>,
    /// Check against no evidence at all
    #[arg(long, conflicts_with = "evidence")]
    no_evidence: bool,
    /// Check against this gold sentence of the corpus. Repeat it for more
    #[arg(long, value_name = "PAGE:LINE", value_parser = place, conflicts_with_all = ["evidence", "no_evidence"])]
    gold: Vec<Place>,
    /// Change a step, as listed below. Repeat it for more
    #[arg(long = "edit", value_name = "EDIT")]
    edits: Vec<Edit>,
    /// Print a prediction line, with the whole trace in it; with --file, a line for each sentence
    #[arg(long)]
    json: bool,
    /// With --file and --json, put the whole trace in each line
    #[arg(long, alias = "trace", requires = "json")]
    traces: bool,
    /// With --file, also write the text beside its evidence to this page
    #[arg(long, value_name = "FILE", conflicts_with = "claim")]
    html: Option<PathBuf>,
    /// With --file, only show how the text is split, and load no model
    #[arg(long, conflicts_with_all = ["claim", "html", "fail_on", "traces"])]
    dry_run: bool,
    /// Exit with status 3 if a claim is such
    #[arg(long, value_enum, value_name = "VERDICT")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Refuted,
    /// Refuted, or with not enough info
    Unsupported,
}

/// All of a query but its claim.
pub struct Asking {
    template: Query,
    sources: Option<Sources>,
}

impl Asking {
    pub fn query(&self, claim: &str) -> Query {
        let evidence =
            self.sources.as_ref().map_or_else(|| self.template.evidence.clone(), |sources| sources.evidence_for(claim));
        Query { claim: claim.to_owned(), evidence, ..self.template.clone() }
    }

    pub fn check(&self, engine: &mut Engine, claim: &str) -> Result<Trace> {
        let mut trace = engine.check(&self.query(claim))?;
        self.sources.iter().for_each(|sources| sources.locate(&mut trace));
        Ok(trace)
    }

    pub fn against(&self) -> &str {
        self.sources.as_ref().map_or(self.template.evidence.mode(), Sources::files)
    }
}

impl FailOn {
    fn judge(self, labels: &[Label]) -> Result<()> {
        let (failing, name): (&[Label], _) = match self {
            Self::Refuted => (&[Label::Refutes], "refuted"),
            Self::Unsupported => (&[Label::Refutes, Label::NotEnoughInfo], "unsupported"),
        };
        match labels.iter().filter(|label| failing.contains(label)).count() {
            0 => Ok(()),
            count => bail!(Flagged(format!("Failed: {count} of {} claims {name}.", labels.len()))),
        }
    }
}

fn place(text: &str) -> Result<Place, &'static str> {
    let place = text.rsplit_once(':').and_then(|(page, line)| Some(Place(page.to_owned(), line.parse().ok()?)));
    place.ok_or("give a page's id and a line number, such as Sausage_Party:1")
}

pub fn run(args: Args) -> Result<()> {
    let given: Vec<_> =
        args.evidence.into_iter().map(|text| Passage { title: String::new(), text: plain_notation(&text) }).collect();
    let evidence = match args.gold {
        gold if !gold.is_empty() => Evidence::Gold(gold),
        _ if args.no_evidence || !given.is_empty() => Evidence::Given(given),
        _ => Evidence::Retrieved,
    };
    let template = Query { evidence, edits: args.edits, verifiers: args.engine.verifier, ..Query::default() };
    if let Some(html) = &args.html {
        let is_input = args.file.iter().chain(&args.sources).any(|input| is_same_file(input, html));
        ensure!(!is_input, "{} is being checked: give --html another name", html.display());
    }
    let asking = Asking { template, sources: read_sources(&args.sources)? };
    let outputs = draft::Outputs { json: args.json, traces: args.traces, html: args.html.as_deref() };
    let labels = match &args.file {
        Some(path) if args.dry_run => return draft::list(path, args.json),
        Some(path) => draft::check(path, &asking, &outputs, &args.engine)?,
        None => check_claim(&args.claim.unwrap_or_default(), &asking, args.json, &args.engine)?,
    };
    args.fail_on.map_or(Ok(()), |fail_on| fail_on.judge(&labels))
}

fn check_claim(claim: &str, asking: &Asking, json: bool, args: &EngineArgs) -> Result<Vec<Label>> {
    let claim = plain_notation(claim);
    let query = asking.query(&claim);
    query.validate()?;
    let mut engine = args.load()?;
    use_threads(args.models.threads());
    let trace = asking.check(&mut engine, &claim)?;
    if json {
        print_json(&Prediction { trace: Some(&trace), ..Prediction::new(Id::Number(1.into()), &trace) })?;
    } else {
        let unedited =
            (!query.edits.is_empty()).then(|| engine.check(&Query { edits: Vec::new(), ..query })).transpose()?;
        summary(&trace, unedited.as_ref()).into_iter().try_for_each(print)?;
    }
    Ok(trace.verdict.iter().map(|verdict| verdict.probs.label()).collect())
}
