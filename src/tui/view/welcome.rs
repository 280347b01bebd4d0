//! What stands in for a view that has no trace: the first screen, a wait, or a failure.

use super::notices::failure;
use crate::{
    trace::BUILT_IN,
    tui::{
        actions::Action,
        sheet::Sheet,
        state::{App, Item, Progress},
        text::Paint,
    },
};

const ABOUT: &str = "See how a claim is checked: the pages and sentences that are found, the triples that they give, \
    the hops between them, and the phrase at fault. Change any step, and watch what follows. \
    For a tour, run `hopscope demo`.";

pub fn sheet(app: &App, width: usize, height: usize) -> Sheet {
    let (theme, key) = (&app.theme, |action| app.keymap.name(action));
    let mut sheet = Sheet::new("", width.min(100));
    if let Some(why) = failure(app) {
        sheet.gap();
        why.lines().for_each(|line| sheet.paragraph(theme.warning.paint(line)));
        sheet.gap();
        sheet.paragraph(theme.muted.paint(match app.worker.failure {
            Some(_) => "To try again, or to load other weights, run “checkpoint” from the commands.".to_owned(),
            None => format!("To try again, press {} and then {}.", key(Action::EditClaim), key(Action::Submit)),
        }));
    } else if app.case.is_empty() {
        offer_claims(app, &mut sheet, height);
    } else {
        sheet.gap();
        sheet.paragraph(theme.muted.paint(match app.case.progress {
            Progress::Stopped => {
                format!("Stopped. To go on, press {} and then {}.", key(Action::EditClaim), key(Action::Submit))
            }
            Progress::Done => "This stage did not run.".to_owned(),
            _ if app.worker.is_loading() => "The check starts as soon as the models have loaded.".to_owned(),
            _ => "Working…".to_owned(),
        }));
    }
    sheet
}

fn offer_claims(app: &App, sheet: &mut Sheet, height: usize) {
    let (theme, offers) = (&app.theme, app.claim.offers());
    if height >= offers.len() + 9 {
        sheet.gap();
        sheet.paragraph(theme.muted.paint(ABOUT));
    }
    for (index, (heading, claim)) in offers.iter().enumerate() {
        if index == 0 || offers[index - 1].0 != *heading {
            sheet.gap();
            sheet.line(theme.strong.paint(*heading));
        }
        sheet.item(Item::Offer(index), text![*claim]);
    }
    if app.setup().is_some_and(|setup| setup.corpus == BUILT_IN) && !app.worker.is_remote() {
        let key = theme.accent.paint(app.key_name(Action::Wikipedia));
        sheet.gap();
        sheet.paragraph(text![
            theme.muted.paint("The built-in corpus has 300 pages. For the rest, "),
            key,
            theme.muted.paint(" gets Wikipedia.")
        ]);
    }
}
