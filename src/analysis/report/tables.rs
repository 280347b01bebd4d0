//! What goes into a report.

use std::path::Path;

use anyhow::Result;

use super::{Cell, Plot, Report, Table, tagged, text};
use crate::{
    analysis::{
        agreement::Pair,
        figure::Figure,
        filter::both,
        run::Run,
        sample::Sample,
        slices::Slice,
        stats::{Share, percent},
        study::Study,
        summary::{BINS, Bin, Summary},
    },
    files::{file_name, sha256},
    trace::{Label, Span},
};

const EXAMPLE_CHARS: usize = 200;

impl Report {
    /// Over the claims that match `filter`. A table with nothing to show is left out.
    pub fn new(study: &Study, filter: &str) -> Result<Self> {
        let rows = study.rows_where(filter)?;
        anyhow::ensure!(!rows.is_empty(), "no claim matches the filter");
        let summary = Summary::of(rows.iter().map(|row| &study.run.rows[*row]));
        let mut tables = vec![scores(study, &summary), classes(&study.run, &summary), calibration(&summary)];
        tables.push(Table::funnel(study, &rows));

        let mut elsewhere = study.judged();
        for (name, sample) in study.samples.iter().filter(|(_, sample)| sample.run == study.run.id) {
            let drawn = study.rows_where(&both(filter, &format!("sample:{name}")))?;
            for row in &drawn {
                elsewhere.remove(row);
            }
            // A filter cuts into the strata, whose sizes then weigh nothing rightly.
            let whole = Some(sample).filter(|_| drawn.len() == sample.claims().count());
            let basis = format!("The sample is {}.", sample.describe());
            tables.push(tags(study, &format!("Tags in the sample {name}"), &basis, &drawn, whole));
            tables.extend(whole.filter(|sample| sample.by.is_some()).map(|sample| strata(study, name, sample)));
        }
        if rows.iter().any(|row| elsewhere.contains(row)) {
            tables.push(tags(study, "Tags of all judged claims", "These were not drawn at random.", &rows, None));
        }
        tables.extend(study.pairs().iter().map(|pair| agreement(study, pair)));

        let saved = study.slices.iter().filter_map(|(name, filter)| study.slice(name, filter).ok());
        let note = "Wrong labels over the whole run. The difference has Newcombe's interval.";
        tables.push(slices("Slices", note, saved.chain(study.built_in_slices())));
        let note = "Found by searching this same run, so confirm them on other claims.";
        tables.push(slices("Worst slices", note, study.worst_slices()));
        tables.extend(tagged::tables(study, &rows));
        tables.push(provenance(study, filter)?);
        tables.retain(|table| !table.rows.is_empty());
        Ok(Self { title: format!("Error analysis of {}", study.run.name()), tables })
    }
}

impl Table {
    pub fn funnel(study: &Study, rows: &[usize]) -> Self {
        let steps = study.funnel(rows);
        let failures = rows.iter().filter(|row| study.run.rows[**row].has_failed()).count();
        let note = format!(
            "The first stage that lost the answer, for {} of the {failures} failures. These are the program's \
             suggestions, from reruns that were given gold evidence. The last column counts the wrong labels that one \
             of the reruns put right.",
            steps.first().map_or(0, |step| step.reached)
        );
        let rows = steps.iter().map(|step| {
            let repaired = text(format!("{} of {}", step.repaired.count, step.repaired.total));
            let [reached, lost] = [step.reached, step.lost.count].map(Cell::Count);
            vec![text(step.stage.name()), reached, lost, estimate(step.lost), repaired]
        });
        Self::new("Blame", note, &["stage", "reached", "lost", "share", "put right"], rows).with_bars()
    }
}

fn scores(study: &Study, summary: &Summary) -> Table {
    let (run, scores) = (&study.run, &summary.scores);
    let figure = |figure: Figure| Some(vec![text(figure.name), Cell::Share(figure.value?), text("")]);
    let failures = [
        Some(("wrong label", summary.wrong)),
        run.has_evidence.then_some(("right label, incomplete evidence", summary.incomplete)),
        (scores.errors > 0).then_some(("errors, among the wrong labels", Share::new(scores.errors, scores.claims))),
    ];
    let failure = |(name, share): (&str, Share)| vec![text(name), estimate(share), Cell::Count(share.count)];
    let rows = scores.named().into_iter().filter_map(figure).chain(failures.into_iter().flatten().map(failure));
    let note = format!(
        "{} claims, {}. Brackets hold Wilson's 95% intervals, here and below. {}",
        scores.claims,
        run.mode(),
        run.caveat().unwrap_or_default()
    );
    Table::new("Scores", note.trim_end(), &["figure", "value", "claims"], rows)
}

fn classes(run: &Run, summary: &Summary) -> Table {
    let has_unlabelled = summary.unreadable.iter().any(|count| *count > 0);
    let rows = run.labels().iter().map(|&label| {
        let counts = run.labels().iter().map(|predicted| summary.confusion[label as usize][*predicted as usize]);
        let counts = counts.chain(has_unlabelled.then_some(summary.unreadable[label as usize])).map(Cell::Count);
        let shares = [summary.precision(label).value(), summary.recall(label).value(), summary.f1(label)];
        [text(run.name_of(label))].into_iter().chain(counts).chain(shares.map(Cell::Share)).collect()
    });
    let mut columns = vec!["gold label"];
    columns.extend(
        run.labels().iter().map(|&label| if label == Label::NotEnoughInfo { "NEI" } else { run.name_of(label) }),
    );
    columns.extend(has_unlabelled.then_some("error"));
    columns.extend(["precision", "recall", "F1"]);
    Table::new("Confusion", "Each row is a gold label, and the counts are by predicted label.", &columns, rows)
}

fn calibration(summary: &Summary) -> Table {
    let rows = summary.filled_bins().map(|(index, bin)| {
        let range = format!("{:.1} to {:.1}", Bin::floor(index), Bin::floor(index + 1));
        vec![text(range), Cell::Count(bin.right.total), Cell::Share(bin.confidence()), estimate(bin.right)]
    });
    let error = percent(summary.calibration_error().unwrap_or_default());
    let note = format!("The expected calibration error over {BINS} bins is {error}.");
    let points = summary.filled_bins().map(|(_, bin)| (bin.confidence(), bin.right.estimate())).collect();
    let table = Table::new("Calibration", note, &["confidence", "claims", "mean confidence", "accuracy"], rows);
    Table { plot: Some(Plot::Calibration(points)), ..table }
}

fn tags(study: &Study, title: &str, basis: &str, rows: &[usize], sample: Option<&Sample>) -> Table {
    let mut tallies = study.tallies(rows, sample);
    let judged = tallies.first().map_or(0, |tally| tally.share.total);
    tallies.retain(|_| judged > 0);
    tallies.sort_by(|a, b| b.estimate.value.total_cmp(&a.estimate.value));
    let weighted = sample.is_some_and(|sample| sample.by.is_some());
    let taggers = study.taggers.keys().filter(|name| rows.iter().any(|row| study.taggers[*name].contains_key(row)));
    let note = format!(
        "{basis} {judged} were judged (taggers: {}). A claim may have several tags, and has each that half or more of its \
         taggers gave it. The shares are {}weighted.",
        taggers.cloned().collect::<Vec<_>>().join(", "),
        if weighted { "" } else { "not " }
    );
    let rows = tallies.into_iter().map(|tally| {
        // The example with the fewest other tags shows this one best.
        let tag_count = |row: &&usize| study.judgements(**row).map(|(_, judgement)| judgement.tags.len()).max();
        let example = tally.rows.iter().min_by_key(tag_count).map(|row| example(study, *row));
        vec![
            text(tally.tag),
            Cell::Count(tally.share.count),
            Cell::Estimate(tally.estimate),
            text(example.unwrap_or_default()),
        ]
    });
    Table::new(title, note, &["tag", "claims", "share", "example"], rows).with_bars()
}

fn example(study: &Study, row: usize) -> String {
    let row = &study.run.rows[row];
    let claim = Span::new(0, EXAMPLE_CHARS).of(&row.query.claim);
    let more = if claim.len() < row.query.claim.len() { "…" } else { "" };
    format!("{claim}{more} (id {}; gold {}, predicted {})", row.key, row.gold_name(), row.predicted_name())
}

fn strata(study: &Study, name: &str, sample: &Sample) -> Table {
    let judged = study.judged();
    let shares = sample.shares(|key| Some(judged.contains(&study.run.index_of(key)?)));
    let rows = sample.strata.iter().zip(shares).map(|(stratum, done)| {
        let weight = (done.count > 0).then(|| stratum.population as f64 / done.count as f64);
        let counts = [stratum.population, done.total, done.count].map(Cell::Count);
        [text(&stratum.name)].into_iter().chain(counts).chain([Cell::Number(weight)]).collect()
    });
    let note = "A judged claim stands for as many claims as its weight. A stratum with no weight is not in the shares.";
    let columns = ["stratum", "population", "drawn", "judged", "weight"];
    Table::new(&format!("Strata of the sample {name}"), note, &columns, rows)
}

fn agreement(study: &Study, pair: &Pair) -> Table {
    let rows = study.tag_names().into_iter();
    let rows = rows.map(|tag| vec![text(&tag), Cell::Number(pair.kappa(&tag)), Cell::Count(pair.disagreements(&tag))]);
    let note = format!("Cohen's kappa on the {} claims that both judged.", pair.shared.len());
    Table::new(&format!("Agreement of {}", pair.names.join(" and ")), note, &["tag", "kappa", "disagreements"], rows)
}

fn slices(title: &str, note: &str, slices: impl IntoIterator<Item = Slice>) -> Table {
    let rows = slices.into_iter().filter(|slice| slice.inside.total > 0 && slice.outside.total > 0).map(|slice| {
        let name =
            if slice.name == slice.filter { slice.name.clone() } else { format!("{} ({})", slice.name, slice.filter) };
        let rest = Cell::Share(slice.outside.value());
        vec![text(name), Cell::Count(slice.inside.total), estimate(slice.inside), rest, Cell::Estimate(slice.excess())]
    });
    Table::new(title, note, &["slice", "claims", "wrong", "the rest", "difference"], rows).with_bars()
}

fn provenance(study: &Study, filter: &str) -> Result<Table> {
    let run = &study.run;
    let mut facts = vec![("program", format!("hopscope {}", env!("CARGO_PKG_VERSION"))), ("run", run.id.clone())];
    for path in &run.predictions {
        facts.extend([("predictions", file_name(path)), ("predictions SHA-256", sha256(path)?)]);
    }
    facts.extend([("gold", file_name(&run.gold)), ("gold SHA-256", sha256(&run.gold)?)]);
    facts.push(("evidence", run.mode().to_owned()));
    if let Some(setup) = run.manifest.as_ref().map(|manifest| &manifest.setup) {
        facts.extend([("corpus", setup.corpus.clone()), ("weights", setup.weights.clone())]);
        facts.extend(setup.background.as_ref().map(|file| ("background triples", file_name(Path::new(file)))));
        facts.push(("encoder", format!("{} on {} in {}", setup.encoder, setup.device, setup.precision)));
    }
    facts.extend((!filter.trim().is_empty()).then(|| ("filter", filter.to_owned())));
    let samples = study.samples.iter().filter(|(_, sample)| sample.run == run.id);
    facts.extend(samples.map(|(name, sample)| ("sample", format!("{name}: {}", sample.describe()))));
    facts.extend(
        run.problems.faults.first().map(|_| ("left out", "claims with no prediction or a repeated id".to_owned())),
    );
    let rows = facts.into_iter().map(|(name, value)| vec![text(name), text(value)]);
    Ok(Table::new("Sources", "What these figures were computed from.", &["item", "value"], rows))
}

fn estimate(share: Share) -> Cell {
    Cell::Estimate(share.estimate())
}
