//! The words of a claim's gold and predicted evidence, from wherever they can be had without a model.

use super::Workbench;
use crate::{
    analysis::traces::Traces,
    trace::{Evidence, Passage, Place, titled},
};

/// A claim can have dozens of gold sentences, any one of which would do.
const MOST_GOLD: usize = 4;
const MOST_PREDICTED: usize = 20;

pub struct Quote {
    /// `None` for a system that gives only the words.
    pub place: Option<Place>,
    /// `None` without a corpus or a trace that has the sentence.
    pub text: Option<String>,
    pub is_gold: bool,
    pub is_predicted: bool,
}

impl Workbench {
    /// What was missed comes first, since it is then the likeliest cause.
    pub(super) fn quote_evidence(&mut self) -> Vec<Quote> {
        let Some(row) = self.rows.get(self.place.claim).map(|row| &self.study.run.rows[*row]) else {
            return Vec::new();
        };
        let mut gold = row.gold.clone();
        gold.evidence.sort_by_key(Vec::len);
        let is_predicted = |place: &Place| row.evidence.iter().any(|predicted| predicted.is_same(place));
        let unpredicted = gold.places().into_iter().filter(|place| !is_predicted(place)).take(MOST_GOLD);
        let mut places: Vec<_> = row.evidence.iter().take(MOST_PREDICTED).cloned().collect();
        let at = if row.found == Some(true) { places.len() } else { 0 };
        places.splice(at..at, unpredicted);
        let given = if let Evidence::Given(passages) = &row.query.evidence { Some(passages) } else { None };
        let others = given.into_iter().flatten().zip(0..).map(|(passage, at)| Place(passage.title.clone(), at));
        let others: Vec<_> = others.filter(|place| !places.contains(place)).collect();
        places.extend(others);

        let mut traced = None;
        let mut words_at = |place: &Place| {
            if let Some(passages) = given {
                return passages
                    .get(place.1 as usize)
                    .filter(|passage| passage.title == place.0)
                    .map(|passage| passage.text.clone());
            }
            let page = self.pages.as_mut().and_then(|find| find(&place.0));
            page.and_then(|page| page.lines.into_iter().find(|line| line.number == place.1))
                .map(|line| line.text)
                .or_else(|| {
                    let trace = traced.get_or_insert_with(|| Traces::find(&mut self.traces, row).ok()?);
                    let sentences = &trace.as_ref()?.retrieval.as_ref()?.sentences;
                    sentences
                        .iter()
                        .find(|sentence| sentence.place.is_same(place))
                        .map(|sentence| sentence.text.clone())
                })
        };
        let quote = |place: Place| Quote {
            text: words_at(&place),
            is_gold: row.gold.has(&place),
            is_predicted: is_predicted(&place),
            place: Some(place),
        };
        let worded = row.quotes.iter().take(MOST_PREDICTED).map(|passage| Quote {
            place: None,
            text: Some(titled(&passage.title, &passage.text)),
            is_gold: false,
            is_predicted: true,
        });
        worded.chain(places.into_iter().map(quote)).collect()
    }

    /// The words of the evidence that the run names for the selected claim, if they can all be had.
    pub(super) fn predicted_passages(&self) -> Option<Vec<Passage>> {
        let passage = |quote: &Quote| {
            Some(Passage {
                title: quote.place.as_ref().map(Place::title).unwrap_or_default(),
                text: quote.text.clone()?,
            })
        };
        let passages: Vec<_> =
            self.quotes.iter().filter(|quote| quote.is_predicted).map(passage).collect::<Option<_>>()?;
        (!passages.is_empty()).then_some(passages)
    }
}
