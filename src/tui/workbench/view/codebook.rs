//! The Codebook view: each tag with its count and agreement, then the queues and samples to work through.

use super::panel::Panel;
use crate::{
    analysis::{filter::sample_named_in, study::Judgement},
    tui::{
        text::{Paint, fit, right},
        view::figures::{counted, number},
        workbench::{View, Workbench},
    },
};

const NAME_WIDTH: usize = 22;

pub fn fill(workbench: &Workbench, panel: &mut Panel) {
    tags(workbench, panel);
    let study = &workbench.study;
    let outdated = study.mine().filter(|(_, judgement)| study.is_outdated(judgement)).count();
    let mut queues = vec![
        ("disputed".to_owned(), counted(study.disputed().len(), "claim"), "Two taggers differ on these.".to_owned()),
        (
            "revisit".to_owned(),
            counted(outdated, "claim"),
            "A tag of yours on these has changed its meaning.".to_owned(),
        ),
    ];
    if !study.earlier.is_empty() {
        let fixed = study.earlier.keys().filter(|row| !study.run.rows[**row].has_failed()).count();
        queues.push((
            "was:any not failed".to_owned(),
            counted(fixed, "claim"),
            "Tagged in another run, and now fixed.".to_owned(),
        ));
    }
    for (name, sample) in &study.samples {
        let rows = sample.claims().filter_map(|key| study.run.index_of(key));
        let judged = rows.filter(|row| study.my_judgement(*row).is_some_and(Judgement::is_done)).count();
        let origin = if sample.run == study.run.id { "" } else { ", drawn from another run" };
        let progress = format!("you have judged {judged} of {}{origin}", sample.claims().count());
        queues.push((format!("sample:{name}"), progress, sample.describe()));
    }
    panel.heading("Queues and samples", panel.width, "");
    for (filter, progress, caption) in queues {
        panel.choice(text![fit(&filter, NAME_WIDTH + 2), progress], Some((View::Tag, filter)), caption);
    }
}

fn tags(workbench: &Workbench, panel: &mut Panel) {
    let (theme, study) = (panel.theme, &workbench.study);
    let sample = sample_named_in(&workbench.place.filter).and_then(|name| study.samples.get(&name));
    let tallies =
        study.tallies(&workbench.rows, sample.filter(|sample| sample.claims().count() == workbench.rows.len()));
    let judged = tallies.first().map_or(0, |tally| tally.share.total);
    let pairs = study.pairs();
    let pair = pairs.iter().find(|pair| pair.names.contains(&study.tagger.as_str())).or(pairs.first());

    let kappa = pair.map(|_| right("kappa", 7));
    panel.heading(
        &format!("{judged} judged"),
        NAME_WIDTH + 4,
        text![right("claims", 7), right("share (95%)", 21), kappa],
    );
    for tally in tallies {
        let tag = study.codebook.get(&tally.tag);
        let definition = tag.map_or("It is no longer in the codebook.", |tag| &tag.definition);
        let kappa =
            pair.map(|pair| right(pair.kappa(&tally.tag).map_or("n/a".to_owned(), |kappa| number(kappa as f32)), 7));
        let line = text![
            theme.accent.bold().paint(fit(tag.and_then(|tag| tag.key).map(String::from), 2)),
            fit(&tally.tag, NAME_WIDTH),
            right(tally.share.count.to_string(), 7),
            right((judged > 0).then(|| tally.estimate.to_string()), 21),
            kappa,
            (panel.width >= 100).then(|| theme.muted.paint(format!("   {definition}"))),
        ];
        panel.choice(line, Some((View::Tag, format!("tag:{}", tally.tag))), definition);
    }
    if let Some(pair) = pair {
        let note =
            format!("  Kappa is Cohen's, for {} on {}.", pair.names.join(" and "), counted(pair.shared.len(), "claim"));
        panel.sheet.line(theme.muted.paint(note));
    }
}
