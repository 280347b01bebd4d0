//! Summaries, slices, samples and comparisons.

use hopscope::{
    analysis::{
        sample::{Sample, Stratify},
        stats::Share,
        summary::Summary,
    },
    trace::Label,
};
use serde_json::json;

use super::{PREDICTIONS, ids, tag};
use crate::{Desk, json_lines};

#[test]
fn the_summary_matches_a_count_on_paper() {
    let summary = Summary::of(Desk::with_run().study("a").run.rows.iter());
    assert_eq!(summary.confusion, [[3, 0, 1], [1, 2, 1], [0, 1, 1]]);
    assert_eq!(
        [summary.precision(Label::Refutes), summary.recall(Label::Refutes)],
        [Share::new(2, 3), Share::new(2, 4)]
    );
    assert_eq!(summary.bins[9].right, Share::new(3, 4));
    // The gaps of the bins from 0.4 up are .46, .56, .6, .3, .34 and .75.
    assert!((summary.calibration_error().unwrap() - 0.301).abs() < 1e-6);
}

#[test]
fn the_search_finds_a_planted_weakness_and_nothing_in_noise() {
    let run = |weakness: f64| {
        Desk::with_many(3_000, |id| {
            let mut random = fastrand::Rng::with_seed(id as u64);
            let words = ["red", "old", "wet", "big"].map(|word| if random.bool() { word } else { "" }).join(" ");
            let (gold, is_weak) = (["supports", "refutes"][id % 2], id % 2 == 1 && words.contains("wet"));
            (words, gold, if random.f64() < if is_weak { weakness } else { 0.2 } { "nei" } else { gold })
        })
    };
    let worst = run(0.6).study("a").worst_slices().remove(0);
    assert_eq!(worst.filter, "gold:refutes word:wet");
    assert!(worst.excess().low < 0.4 && 0.4 < worst.excess().high && worst.inside.total + worst.outside.total == 3_000);
    assert_eq!(run(0.2).study("a").worst_slices(), []);
}

#[test]
fn a_sample_depends_on_its_seed_alone_and_is_never_replaced() {
    let desk = Desk::with_run();
    let draw = |name, size, seed| {
        desk.run(&["sample", "p", "g", "--study", "s", "--name", name, "--size", size, "--seed", seed])
    };
    // The order of `printf 1:ID | sha256sum` over the five failures.
    assert_eq!(draw("all", "9", "1").done(), "7\n4\n5\n3\n10\n");
    assert_eq!(
        ids(&desk.study("a"), "sample:all").iter().map(|id| format!("{id}\n")).collect::<String>(),
        "7\n4\n5\n3\n10\n"
    );
    assert!("7\n4\n5\n3\n10\n".starts_with(&draw("two", "2", "1").done()));
    draw("two", "2", "2").failed_with("another sample is named two");
    draw("../up", "2", "2").failed_with("cannot name a sample");
}

#[test]
fn weighted_intervals_cover_the_truth_of_a_lopsided_population() {
    // A tenth of the 900 and all of the 100 have the property: 19% of the whole.
    let study =
        Desk::with_many(1_000, |id| (String::new(), if id <= 900 { "supports" } else { "refutes" }, "nei")).study("a");
    let has = |key: &str| key.parse::<usize>().ok().map(|id| id > 900 || id % 10 == 0);
    let covered = (0..100).filter(|seed| {
        let sample = Sample::draw(&study, "wrong", 100, *seed, Some(Stratify::Gold)).unwrap();
        let shares = sample.shares(has);
        assert_eq!((shares[0], shares[1].total), (Share::new(50, 50), 50));
        let estimate = sample.estimate(&shares);
        assert!((estimate.value - 0.1 - 0.9 * shares[1].value()).abs() < 1e-12);
        (estimate.low..estimate.high).contains(&0.19)
    });
    assert!(covered.count() >= 93);
    let uneven = Sample::draw(&study, "wrong", 300, 1, Some(Stratify::Gold)).unwrap();
    assert_eq!(
        uneven.strata.iter().map(|stratum| (stratum.claims.len(), stratum.population)).collect::<Vec<_>>(),
        [(100, 100), (200, 900)]
    );
}

#[test]
fn a_new_run_shows_what_was_fixed_and_broken_and_keeps_the_old_tags_apart() {
    let desk = Desk::with_run();
    let mut study = desk.study("a");
    for id in [3, 4] {
        tag(&mut study, id, "negation");
    }
    let relabel = |lines: &str, id: usize, old: &str, new: &str| {
        lines.replace(&format!("{id}, \"predicted_label\": \"{old}"), &format!("{id}, \"predicted_label\": \"{new}"))
    };
    let new = relabel(&relabel(PREDICTIONS, 3, "SUPPORTS", "REFUTES"), 7, "REFUTES", "NEI");
    desk.write("new", relabel(&new, 8, "SUPPORTS", "NEI"));
    let compared = json_lines(&desk.run(&["compare", "p", "new", "g", "--study", "s", "--json"]).done()).remove(0);
    assert_eq!([&compared["fixed"], &compared["broken"]], [&json!(["3", "7"]), &json!(["8"])]);
    assert_eq!(compared["tags"], json!([{"tag": "negation", "failures": 2, "fixed": ["3"]}]));
    assert!(desk.run(&["compare", "p", "new", "g", "--study", "s"]).done().contains("negation: 1 of 2 now fixed"));

    let listed = |filter| {
        let arguments =
            ["analyze", "new", "g", "--study", "s", "--tagger", "a", "--against", "p", "--list", "--where", filter];
        json_lines(&desk.run(&arguments).done()).iter().map(|line| line["id"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(listed("was:negation fixed or broken or tagged"), ["3", "8"]);
    for _ in 0..2 {
        desk.run(&["suite", "add", "kept.jsonl", "new", "g", "--study", "s", "--where", "was:any right"]).done();
    }
    let kept = json!({"format": 1, "id": "3", "claim": "Alaska is not the largest state.", "label": "REFUTES"});
    assert_eq!(json_lines(&desk.read("kept.jsonl")), [kept]);
}
