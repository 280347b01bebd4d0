//! The claim box, and where claims come from: typing, history, examples and a claim file.

use super::{App, Effect, Mode, moves::stepped};
use crate::{
    trace::{Label, Place, Query, printable},
    tui::field::Field,
};

/// The built-in corpus covers these.
pub const EXAMPLES: [&str; 5] = [
    "The Rodney King riots took place in the most populous county in the USA.",
    "The Great Wall of China stretches from Lop Lake to Shenyang.",
    "Microsoft was founded by Bill Gates and promoted by Tim Cook.",
    "Sausage Party was released in May of 2016.",
    "Eminem is a rapper, but he also starred in a film.",
];

const OFFERS_OF_A_KIND: usize = 5;

/// A claim from a file.
#[derive(Clone, Debug)]
pub struct Claim {
    pub id: String,
    pub text: String,
    pub label: Option<Label>,
    /// The label is NOT SUPPORTED, which is held as REFUTES.
    pub two_way: bool,
    /// Any one of these sets of sentences is enough.
    pub evidence: Vec<Vec<Place>>,
}

impl Claim {
    pub fn label_name(&self) -> &'static str {
        if self.two_way { crate::analysis::dataset::NOT_SUPPORTED } else { self.label.map_or("", Label::name) }
    }

    /// Each gold sentence, once.
    pub fn places(&self) -> Vec<Place> {
        let mut places = self.evidence.concat();
        places.sort();
        places.dedup();
        places
    }
}

#[derive(Default)]
pub struct ClaimBox {
    pub field: Field,
    /// Each claim with its own sentences and phrases, if the file gives any.
    pub file: Vec<(Claim, Query)>,
    /// Newest first.
    pub history: Vec<String>,
    /// Titles that could stand in the place of the claim's last `replaces` characters.
    pub titles: Vec<String>,
    pub replaces: usize,
    /// The highlighted one of `offers`.
    pub offered: Option<usize>,
    /// The file's claim that was picked last.
    picked: Option<usize>,
    /// While going through the history: how far, and what had been typed.
    recalled: Option<(usize, String)>,
}

impl ClaimBox {
    pub fn new(mut file: Vec<(Claim, Query)>, history: Vec<String>) -> Self {
        for (claim, _) in &mut file {
            claim.text = printable(&claim.text).trim_end().to_owned();
        }
        Self { file, history, ..Self::default() }
    }

    /// What the first screen offers, under which heading. The newest claim is last, one press of Up away.
    pub fn offers(&self) -> Vec<(&'static str, &str)> {
        let mut offers: Vec<_> = match &self.file[..] {
            [] => EXAMPLES.map(|claim| ("Try one of these", claim)).into(),
            file => file.iter().take(OFFERS_OF_A_KIND).map(|(claim, _)| ("From your file", &*claim.text)).collect(),
        };
        offers.extend(self.history.iter().take(OFFERS_OF_A_KIND).rev().map(|claim| ("Recent", claim.as_str())));
        offers
    }

    fn in_file(&self, text: &str) -> Option<&(Claim, Query)> {
        let picked = self.picked.map(|index| &self.file[index]);
        picked.into_iter().chain(&self.file).find(|(claim, _)| claim.text == text)
    }

    /// A claim as it is first checked: with no edits, and on retrieved evidence unless the file gives its own.
    pub(super) fn first_query(&self, text: &str) -> Query {
        Query { claim: text.to_owned(), ..self.in_file(text).map(|(_, query)| query.clone()).unwrap_or_default() }
    }
}

impl App {
    /// The file's entry for the claim under study.
    pub fn gold(&self) -> Option<&Claim> {
        self.claim.in_file(&self.case.query().claim).map(|(claim, _)| claim)
    }

    /// To be called when the text in the box has changed.
    pub(super) fn follow_claim_box(&mut self) {
        self.claim.offered = None;
        self.suggest_titles();
        let text = self.claim.field.text().trim_end();
        if text != self.case.query().claim {
            self.case.retype(text);
            self.cursor.forget_selection();
            self.effects.push(Effect::AwaitPause);
        }
    }

    pub(super) fn submit_claim(&mut self) {
        if let Some(offer) = self.claim.offered {
            return self.take_offer(offer);
        }
        if let Err(fault) = self.case.query().validate() {
            return self.warn(fault.to_string());
        }
        self.case.submit();
        self.claim.titles.clear();
        self.claim.recalled = None;
        self.mode = Mode::Browse;
        let claim = &self.case.query().claim;
        if self.claim.history.first() != Some(claim) && self.gold().is_none() {
            self.claim.history.retain(|other| other != claim);
            self.claim.history.insert(0, claim.clone());
            self.effects.push(Effect::Remember(claim.clone()));
        }
    }

    pub(super) fn take_offer(&mut self, offer: usize) {
        if let Some(&(_, claim)) = self.claim.offers().get(offer) {
            self.check_afresh(claim.to_owned());
        }
    }

    pub(super) fn check_afresh(&mut self, claim: String) {
        self.case.change(self.claim.first_query(printable(&claim).trim_end()));
        self.show_query();
        self.submit_claim();
    }

    pub(super) fn check_from_file(&mut self, index: usize) {
        self.claim.picked = Some(index);
        self.check_afresh(self.claim.file[index].0.text.clone());
    }

    pub(super) fn step_through_file(&mut self, by: isize) {
        self.check_from_file(stepped(self.claim.picked, by, self.claim.file.len()));
    }

    pub(super) fn start_new_claim(&mut self) {
        self.case.change(Query::default());
        self.show_query();
    }

    /// Brings the box in line with a query that was not typed.
    pub(super) fn show_query(&mut self) {
        if self.claim.field.text().trim_end() != self.case.query().claim {
            self.claim.field = Field::new(&self.case.query().claim);
            self.cursor.forget_selection();
        }
        self.claim.offered = None;
        self.claim.titles.clear();
        self.rest();
    }

    /// Up and Down in the claim box: through the first screen's offers, or else through the history.
    pub(super) fn recall(&mut self, by: isize) {
        let claim = &mut self.claim;
        if self.case.is_empty() {
            claim.offered = Some(stepped(claim.offered, by, claim.offers().len()));
            return;
        }
        let (depth, draft) = claim.recalled.take().unwrap_or((0, claim.field.text().to_owned()));
        let texts: Vec<_> = [&draft].into_iter().chain(claim.history.iter().filter(|old| **old != draft)).collect();
        let depth = depth.saturating_add_signed(-by).min(texts.len() - 1);
        claim.field = Field::new(texts[depth]);
        claim.recalled = (depth > 0).then_some((depth, draft));
        self.follow_claim_box();
    }

    pub(super) fn complete_title(&mut self) {
        let Some(title) = self.claim.titles.first() else { return };
        match self.claim.field.insert(&format!("{title} "), self.claim.replaces) {
            Ok(()) => self.follow_claim_box(),
            Err(fault) => self.warn(fault),
        }
    }
}
