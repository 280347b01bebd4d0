//! The official figures of HoVer and SciFact.

use super::{claims::Benchmark, figure::Figure, row::Row, stats::harmonic_mean};
use crate::trace::{Label, Place, same_page};

/// HoVer's score counts this many sentences of each page.
const HOVER_SENTENCES: usize = 2;
/// SciFact's abstract-level figures count this many.
const SCIFACT_SENTENCES: usize = 3;
const SCIFACT_FIGURES: [&str; 4] =
    ["abstract label only", "abstract rationalized", "sentence selection", "sentence label"];

/// Of whichever of the two sets these claims are from. Both need the run's evidence.
pub fn figures(rows: &[&Row]) -> Vec<Figure> {
    let has_evidence = rows.iter().any(|row| !row.evidence.is_empty());
    let figures = match rows.first().map(|row| &row.benchmark) {
        Some(Benchmark::Hover { .. }) => hover(rows),
        Some(Benchmark::SciFact { .. }) => scifact(rows),
        _ => Vec::new(),
    };
    figures.into_iter().map(|(name, value)| Figure::new(&name, has_evidence.then_some(value))).collect()
}

fn hover(rows: &[&Row]) -> Vec<(String, f64)> {
    let mean = |of: fn(&Row) -> f64| rows.iter().map(|row| of(row)).sum::<f64>() / rows.len() as f64;
    vec![
        ("HoVer score".to_owned(), mean(|row| (row.grade.right && has_each_page(row)).into())),
        ("fact EM".to_owned(), mean(|row| (fact_f1(row) == 1.0).into())),
        ("fact F1".to_owned(), mean(fact_f1)),
    ]
}

/// A gold sentence of each gold page is among the first two of the first k + 1 pages, for a claim of k hops.
fn has_each_page(row: &Row) -> bool {
    let facts = row.gold.places();
    let gold_pages = by_page(&facts);
    let hops = if let Benchmark::Hover { hops: Some(hops) } = row.benchmark { hops } else { gold_pages.len() };
    let counted: Vec<_> = by_page(&row.evidence)
        .into_iter()
        .take(hops + 1)
        .flat_map(|sentences| sentences.into_iter().take(HOVER_SENTENCES))
        .collect();
    gold_pages.iter().all(|facts| facts.iter().any(|fact| counted.iter().any(|place| place.is_same(fact))))
}

fn fact_f1(row: &Row) -> f64 {
    let facts = row.gold.places();
    let found = facts.iter().filter(|fact| row.evidence.iter().any(|place| place.is_same(fact))).count();
    match facts.len() + row.evidence.len() {
        0 => 1.0,
        both => 2.0 * found as f64 / both as f64,
    }
}

fn scifact(rows: &[&Row]) -> Vec<(String, f64)> {
    let mut counts = [Counts::default(); 4];
    for row in rows {
        let Benchmark::SciFact { labels } = &row.benchmark else { continue };
        let gold_sentences: usize = row.gold.evidence.iter().map(Vec::len).sum();
        let relevant = [labels.len(), labels.len(), gold_sentences, gold_sentences];
        counts.iter_mut().zip(relevant).for_each(|(counts, relevant)| counts.relevant += relevant);
        for (page, label) in predicted_pages(row) {
            let sentences: Vec<_> = row.evidence.iter().filter(|place| place.0 == *page).collect();
            let whole = |sentences: &[&Place]| -> usize {
                let groups =
                    row.gold.evidence.iter().filter(|group| group.iter().all(|place| sentences.contains(&place)));
                groups.map(Vec::len).sum()
            };
            let is_right = labels.contains(&(page.clone(), label));
            let is_rationalized = is_right && whole(&sentences[..sentences.len().min(SCIFACT_SENTENCES)]) > 0;
            let selected = whole(&sentences);
            let correct = [is_right.into(), is_rationalized.into(), selected, if is_right { selected } else { 0 }];
            let retrieved = [1, 1, sentences.len(), sentences.len()];
            for (at, counts) in counts.iter_mut().enumerate() {
                counts.correct += correct[at];
                counts.retrieved += retrieved[at];
            }
        }
    }
    SCIFACT_FIGURES.into_iter().zip(counts).flat_map(|(name, counts)| counts.named(name)).collect()
}

/// The pages that are said to support or refute. Without a label of its own, a page has the claim's.
fn predicted_pages(row: &Row) -> Vec<(&String, Label)> {
    let mut pages: Vec<_> = match &row.page_labels {
        Some(labels) => labels.iter().map(|(page, label)| (page, *label)).collect(),
        None => by_page(&row.evidence).into_iter().filter_map(|places| Some((&places[0].0, row.predicted?))).collect(),
    };
    pages.retain(|(_, label)| *label != Label::NotEnoughInfo);
    pages
}

#[derive(Clone, Copy, Default)]
struct Counts {
    correct: usize,
    retrieved: usize,
    relevant: usize,
}

impl Counts {
    fn named(self, name: &str) -> [(String, f64); 3] {
        let [precision, recall] = [self.retrieved, self.relevant].map(|all| self.correct as f64 / all.max(1) as f64);
        [("precision", precision), ("recall", recall), ("F1", harmonic_mean(precision, recall))]
            .map(|(kind, value)| (format!("{name} {kind}"), value))
    }
}

/// In the order in which the pages first come.
fn by_page(places: &[Place]) -> Vec<Vec<&Place>> {
    let mut pages: Vec<Vec<&Place>> = Vec::new();
    for place in places {
        match pages.iter_mut().find(|page| same_page(&page[0].0, &place.0)) {
            Some(page) => page.push(place),
            None => pages.push(vec![place]),
        }
    }
    pages
}
