//! The Pages view: which pages were found and why, the gold evidence's fate, and a page in whole.

use super::{
    Plan, Scene,
    figures::{counted, score},
    layout::Slot,
};
use crate::{
    trace::{Evidence, Line, Origin, Page, PageHit, Place, Status, same_page},
    tui::{
        sheet::Sheet,
        state::Item,
        text::{Paint, Text, cut, fit, lit, right},
    },
};

pub const PLAN: Plan = Plan {
    caption: |scene| {
        Some(text![match scene.is_given() {
            true => "The evidence was given, so no corpus was searched.",
            false => "Pages come from the claim's names, its other words (BM25), and hops.",
        }])
    },
    panes: &[
        Slot::left(list, "Pages that might help. BM25 scores a page by the rare words that it shares with the claim."),
        Slot::left(gold, "The sentences that the data set marks as evidence, and what became of each."),
        Slot::left(evidence, "The sentences that go on to the next step, with the claim's words underlined.").spare(),
        Slot::right(whole_page, "The whole page. A number beside a sentence is its rank."),
    ],
};

impl Scene<'_> {
    pub(super) fn why_found(&self, origin: &Origin) -> String {
        match origin {
            Origin::Title { phrase } => format!("the claim names the page: “{phrase}”"),
            Origin::Bm25 => "the page shares words with the claim".to_owned(),
            Origin::SecondHop { from, mention } => match self.sentence_at(from) {
                Some(index) => format!("sentence {} mentions “{mention}”", index + 1),
                None => format!("{} mentions “{mention}”", from.0),
            },
            Origin::Given => "it was given".to_owned(),
            Origin::Gold => "you asked for the gold evidence".to_owned(),
            Origin::Added => "you added it".to_owned(),
            Origin::Background { .. } => "it is a background triple that links the claim to the evidence".to_owned(),
        }
    }

    fn is_given(&self) -> bool {
        self.retrieval.pages.is_empty() && self.trace.query.evidence != Evidence::Retrieved
    }

    fn sentence_at(&self, place: &Place) -> Option<usize> {
        self.retrieval.sentences.iter().position(|found| found.place.is_same(place))
    }

    /// A star if the gold evidence has this page, or this line of it.
    pub(super) fn gold_star(&self, page: &str, line: Option<u32>) -> Text {
        let mut gold = self.gold.iter().flat_map(|claim| claim.evidence.iter().flatten());
        let is_gold = gold.any(|place| line.is_none_or(|line| line == place.1) && same_page(&place.0, page));
        if is_gold { self.theme.gold.paint("★ ") } else { text![self.gold.map(|_| "  ")] }
    }
}

fn list(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, pages) = (scene.theme, &scene.retrieval.pages);
    if scene.is_given() {
        return Some(sources(scene, width));
    }
    let mut sheet = Sheet::new(counted(pages.len(), "page"), width);
    if pages.is_empty() {
        sheet.paragraph(theme.muted.paint("No page shares a word with the claim."));
        return Some(sheet);
    }
    let longest = pages.iter().map(|page| text![&page.title].width() + 2).max().unwrap_or(0);
    let title_width = longest.clamp(8, (width * 3 / 10).max(8));
    let row = |title, origin: &str, bm25: &str, best: Text, matched: &str| {
        let (title, origin) = (fit(title, title_width + 2), fit(origin, 9));
        text![title, origin, right(bm25, 5), "  ", fit(best, 20), theme.muted.paint(matched)]
    };
    sheet.head.push(row(text!["page"], "found by", "BM25", text!["best sentence"], "matched words"));
    for (index, page) in pages.iter().enumerate() {
        let title = cut(text![scene.gold_star(&page.id, None), &page.title], title_width);
        let bm25 = page.bm25.map(|score| format!("{score:.1}")).unwrap_or_default();
        let line = row(title, page.origin.name(), &bm25, best_sentence(scene, page), &page.matched.join(" "));
        sheet.item(Item::Page(index), line);
    }
    Some(sheet)
}

/// Given sentences in their own order, each under its title, in the place of pages.
fn sources(scene: &Scene, width: usize) -> Sheet {
    let mut given: Vec<_> = scene.retrieval.sentences.iter().enumerate().collect();
    given.sort_by_key(|(_, sentence)| (sentence.place.1, sentence.window));
    let mut sheet = Sheet::new(format!("{}, in the order given", counted(given.len(), "sentence")), width);
    if given.is_empty() {
        sheet.paragraph(scene.theme.muted.paint("There is no evidence. Add a sentence, or paste some."));
    }
    for source in given.chunk_by(|(_, a), (_, b)| a.title == b.title) {
        let title = &source[0].1.title;
        if !title.is_empty() {
            sheet.line(scene.theme.strong.paint(title));
        }
        for (index, sentence) in source {
            let lead = text![right((index + 1).to_string(), 3), " ", fit(scene.status(sentence.status), 10)];
            sheet.hanging(None, lead, lit(&sentence.text, &scene.matches(sentence)));
        }
    }
    sheet
}

fn best_sentence(scene: &Scene, page: &PageHit) -> Text {
    let best = scene.retrieval.sentences.iter().enumerate().find(|(_, sentence)| sentence.place.0 == page.id);
    best.map_or(scene.theme.faint.paint("none ranked"), |(index, sentence)| {
        text![right((index + 1).to_string(), 2), " ", fit(scene.status(sentence.status), 9), right(score(sentence), 6)]
    })
}

fn evidence(scene: &Scene, width: usize) -> Option<Sheet> {
    if scene.is_given() {
        return None;
    }
    scene.evidence("What the verifiers read from them", width, |_, sentence| {
        scene.titled(sentence, &scene.matches(sentence), width)
    })
}

/// Where each gold sentence ended up.
pub fn gold(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, sets) = (scene.theme, &scene.gold?.evidence);
    let made_the_cut = |place: &Place| {
        let status = scene.sentence_at(place).map(|index| scene.retrieval.sentences[index].status);
        matches!(status, Some(Status::Read | Status::Kept))
    };
    let mut sets: Vec<_> = sets.iter().filter(|set| !set.is_empty()).collect();
    sets.sort_by_key(|set| (!set.iter().all(made_the_cut), *set));
    sets.dedup();
    let found = if sets.first()?.iter().all(made_the_cut) { "a whole set was found" } else { "no whole set was found" };
    let mut sheet = Sheet::new(format!("Gold evidence: {found}"), width);
    for (number, set) in sets.iter().enumerate() {
        for (nth, place @ Place(id, line)) in set.iter().enumerate() {
            let page = scene.app.worker.pages.get(id).map(Option::as_ref);
            let words = page.flatten().and_then(|page| page.lines.iter().find(|other| other.number == *line));
            let fate = match (scene.sentence_at(place), page, words) {
                (Some(index), ..) => {
                    text![format!("rank {} ", index + 1), scene.status(scene.retrieval.sentences[index].status)]
                }
                (None, None, _) => theme.warning.paint("not found"),
                (None, Some(_), None) => theme.warning.paint("not in the corpus"),
                _ if scene.retrieval.pages.iter().any(|hit| same_page(&hit.id, id)) => {
                    theme.warning.paint("not ranked")
                }
                _ => theme.warning.paint("page not retrieved"),
            };
            let set = theme.gold.paint(fit((nth == 0).then(|| format!("★ set {}", number + 1)), 9));
            let title = page.flatten().map_or(id, |page| &page.title);
            let ranked = scene.sentence_at(place).map(|index| &scene.retrieval.sentences[index].text);
            let words = words.map(|line| &line.text).filter(|_| !scene.is_given()).or(ranked);
            let source = text![format!("{title}, line {line}  "), theme.muted.paint(words)];
            let lead = text![set, fit(fate, 20)];
            if scene.is_wide || scene.app.cursor.zoomed {
                sheet.hanging(None, lead, source)
            } else {
                sheet.line(text![lead, source])
            }
        }
    }
    Some(sheet)
}

/// The selected page, or the selected sentence's, with each ranked sentence's number.
pub fn whole_page(scene: &Scene, width: usize) -> Option<Sheet> {
    let (theme, id) = (scene.theme, scene.app.selected_page()?);
    let fetched =
        scene.app.worker.pages.get(id).filter(|_| scene.app.worker.setup.as_ref() == Some(&scene.trace.setup));
    let page = fetched.cloned().flatten().unwrap_or_else(|| ranked_part(scene, id));
    let mut sheet = Sheet::new(&page.title, width);
    page.source.iter().for_each(|source| sheet.paragraph(theme.muted.paint(source)));
    if let Some(Item::Page(index)) = scene.selected {
        let PageHit { origin, matched, .. } = &scene.retrieval.pages[index];
        let matched = (!matched.is_empty()).then(|| format!(" Matched: {}.", matched.join(", ")));
        sheet.paragraph(theme.muted.paint(text!["Found because ", scene.why_found(origin), ".", matched]));
    }
    for line in page.lines.iter().filter(|line| !line.text.is_empty()) {
        let ranked = scene.sentence_at(&Place(page.id.clone(), line.number));
        let sentence = ranked.map(|index| &scene.retrieval.sentences[index]).filter(|found| found.text == line.text);
        let mut words = sentence.map_or_else(|| text![&line.text], |found| lit(&found.text, &scene.matches(found)));
        if ranked.is_some_and(|index| scene.selected == Some(Item::Sentence(index))) {
            sheet.title = format!("{}, at line {}", page.title, line.number);
            sheet.start = sheet.rows.len();
            words = theme.strong.paint(words);
        }
        let rank = ranked
            .map(|index| scene.status_style(scene.retrieval.sentences[index].status).paint(format!("{}", index + 1)));
        sheet.hanging(None, text![scene.gold_star(id, Some(line.number)), right(rank, 3), "  "], words);
    }
    if fetched.is_none_or(Option::is_none) && scene.app.recorder.is_replay {
        sheet.paragraph(theme.faint.paint("A recording holds only the ranked sentences of a page."));
    }
    Some(sheet)
}

/// What the trace itself holds of a page.
fn ranked_part(scene: &Scene, id: &str) -> Page {
    let ranked = scene.retrieval.sentences.iter().filter(|sentence| sentence.place.0 == id);
    let mut lines: Vec<_> =
        ranked.map(|ranked| Line { number: ranked.place.1, text: ranked.text.clone(), ..Line::default() }).collect();
    lines.sort_by_key(|line| line.number);
    let title = scene.retrieval.pages.iter().find(|page| page.id == id).map_or(id, |page| &page.title);
    Page { id: id.to_owned(), title: title.to_owned(), lines, source: None }
}
