//! Tags, the codebook, and several taggers.

use std::process::Command;

use hopscope::analysis::study::{Change, Revision, Study};

use super::{PREDICTIONS, ids, tag};
use crate::Desk;

fn rename(study: &mut Study, tag: &str, to: &str) {
    study.revise(Revision::Rename { tag: tag.to_owned(), to: to.to_owned() }).unwrap();
}

#[test]
fn a_rename_or_merge_covers_earlier_work_and_rewrites_no_tag() {
    let desk = Desk::with_run();
    let mut study = desk.study("a");
    for (id, name) in [(3, "hop"), (4, "pooling"), (7, "hop"), (7, "pooling")] {
        tag(&mut study, id, name);
    }
    study.record(6, vec![Change::Remove { tag: "hop".to_owned() }]).unwrap();
    let journal = desk.read("s/tags/a.jsonl");
    desk.write("s/codebook.toml", desk.read("s/codebook.toml").replace("key = \"o\"", "key = \"o\" # mine"));

    rename(&mut study, "pooling", "graph");
    assert_eq!((ids(&study, "tag:graph"), ids(&study, "revisit")), (vec![4, 7], vec![]));
    rename(&mut study, "hop", "graph");
    assert_eq!([ids(&study, "tag:graph"), ids(&desk.study("a"), "revisit")], [[3, 4, 7]; 2]);
    assert_eq!(desk.read("s/tags/a.jsonl"), journal);
    assert!(desk.read("s/codebook.toml").contains("# mine"));

    study.record(2, study.my_judgement(2).unwrap().removal("graph", &study.codebook)).unwrap();
    study.record(3, vec![Change::Seen]).unwrap();
    assert_eq!((ids(&study, "tag:graph"), ids(&study, "revisit")), (vec![4, 7], vec![7]));
    let reused = study.revise(Revision::Add { name: "hop".into(), key: None, definition: String::new() });
    assert!(reused.unwrap_err().to_string().contains("hop is or was a name of graph"));
}

#[test]
fn comments_outlive_the_tag_or_slice_that_they_stood_above() {
    let desk = Desk::with_run();
    std::fs::create_dir(desk.path("s")).unwrap();
    desk.write("s/codebook.toml", "# Agreed in May.\n[[tag]]\nname = 'a'\n[[tag]]\nname = 'b'");
    desk.write("s/slices.toml", "[slices]\n# For the paper.\nbad = 'wrong'\ngood = 'right'");
    let mut study = desk.study("a");
    rename(&mut study, "a", "b");
    study.save_slice("bad", None).unwrap();
    assert_eq!((study.tag_names(), study.slices.len()), (vec!["b".to_owned()], 1));
    assert!(
        desk.read("s/codebook.toml").contains("# Agreed in May.") && desk.read("s/slices.toml").contains("# For the")
    );
}

#[test]
fn a_strangers_study_writes_nothing_through_its_links() {
    let desk = Desk::with_run();
    desk.write("outside", "");
    for name in ["s/tags/a.jsonl", "s/codebook.toml", "s/report/report.html"] {
        std::fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(desk.path("outside"), desk.path(name)).unwrap();
    }
    let mut study = desk.study("a");
    assert!(study.record(3, vec![Change::Seen]).unwrap_err().to_string().contains("a.jsonl is a link"));
    study.revise(Revision::Add { name: "hop".into(), key: None, definition: String::new() }).unwrap();
    desk.run(&["report", "p", "g", "-o", "s/report"]).done();
    assert_eq!(desk.read("outside"), "");
}

#[test]
fn tags_follow_a_run_however_its_file_is_saved_and_outlive_their_codebook_entry() {
    let desk = Desk::with_run();
    tag(&mut desk.study("a"), 3, "negation");
    desk.write("p", PREDICTIONS.lines().rev().collect::<Vec<_>>().join("\r\n"));
    desk.write("s/codebook.toml", "\u{feff}[[tag]]\r\nname = 'other'\r\n");
    assert_eq!(ids(&desk.study("A"), "tag:negation"), [3]);
}

#[test]
fn two_taggers_get_a_kappa_and_a_queue_of_disagreements() {
    let desk = Desk::with_run();
    let (mut first, mut second) = (desk.study("a"), desk.study("b"));
    for (study, tagged) in [(&mut first, &[3, 4, 9][..]), (&mut second, &[3])] {
        tagged.iter().for_each(|id| drop(tag(study, *id, "negation")));
        for id in [4, 7, 10] {
            study.record(id - 1, vec![Change::Seen]).unwrap();
        }
    }
    // Of four shared claims they agree on three, and would on half by chance.
    assert_eq!(second.pairs()[0].kappa("negation"), Some(0.5));
    assert_eq!(second.pairs()[0].kappa("hop"), None);
    assert_eq!((ids(&second, "disputed"), ids(&second, "by:a untagged")), (vec![4], vec![9]));
}

#[test]
fn one_taggers_work_on_two_branches_merges_in_git() {
    let desk = Desk::with_run();
    let git = |arguments: &str| {
        let mut command = Command::new("git");
        command.env_clear().args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        let output = command.args(arguments.split(' ')).current_dir(desk.path("s")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let mut study = desk.study("a");
    let undo = tag(&mut study, 3, "hop");
    ["init -b one", "add .", "commit -m first", "checkout -b two"].into_iter().for_each(git);
    tag(&mut study, 4, "hop");
    study.record(2, vec![Change::Note { text: "older".into() }]).unwrap();
    ["commit -am second", "checkout one"].into_iter().for_each(git);
    study.record(2, [undo, vec![Change::Note { text: "newer".into() }]].concat()).unwrap();
    tag(&mut study, 7, "hop");
    ["commit -am third", "merge two -m both"].into_iter().for_each(git);

    study.refresh().unwrap();
    assert_eq!((ids(&study, "tag:hop"), ids(&study, "note:newer")), (vec![4, 7], vec![3]));
    assert!(study.skipped.is_empty());
}

#[test]
fn a_newer_format_or_a_bad_file_is_refused_and_left_untouched() {
    let cases = [
        ("s/tags/a.jsonl", "{\"format\": 2, \"other\": []}\n", "a.jsonl:1 has format 2"),
        ("s/codebook.toml", "format = 2\ntag = 1", "codebook.toml has format 2"),
        ("s/slices.toml", "format = 3", "slices.toml has format 3"),
        ("s/codebook.toml", "\n[[tag]]\nname = 'a'\nkye = 'b'", "codebook.toml:4: unknown field `kye`"),
        ("s/codebook.toml", "[[tag]]\nname = 'a'\nkey = 'q'", "none of gjknqu"),
        ("s/codebook.toml", "[[tag]]\nname = 'a'\nkey = 'b'\n[[tag]]\nname = 'c'\nkey = 'b'", "a and c have one key"),
    ];
    for (name, text, cause) in cases {
        let desk = Desk::with_run();
        let mut study = desk.study("a");
        tag(&mut study, 3, "hop");
        desk.write(name, text);
        let fault = format!("{:#}", study.record(3, vec![Change::Seen]).unwrap_err());
        assert!(fault.contains(cause), "{fault}");
        assert_eq!(desk.read(name), text);
    }
}

/// Two gold files with one name and the same ids, and predictions that fit both.
fn namesakes() -> Desk {
    let desk = Desk::with_run();
    for (folder, gold) in
        [("one", super::GOLD.to_owned()), ("two", super::GOLD.replace("\"claim\": \"", "\"claim\": \"So "))]
    {
        std::fs::create_dir(desk.path(folder)).unwrap();
        desk.write(&format!("{folder}/dev.jsonl"), gold);
    }
    desk
}

#[test]
fn two_gold_files_with_one_name_share_no_study_and_a_moved_or_corrected_one_keeps_its_own() {
    let desk = namesakes();
    let sampled = |gold: &str| desk.run(&["analyze", "p", gold, "--list", "--where", "sample:s"]);
    desk.run(&["sample", "p", "one/dev.jsonl", "--name", "s", "--size", "2"]).done();
    sampled("two/dev.jsonl").failed_with("there is none yet");
    desk.run(&["sample", "p", "two/dev.jsonl", "--name", "s", "--size", "3"]).done();
    desk.write("dev.jsonl", super::GOLD.replace("Alaska is", "Alaska was"));
    let sizes = ["one/dev.jsonl", "two/dev.jsonl", "dev.jsonl"].map(|gold| sampled(gold).done().lines().count());
    assert_eq!(sizes, [2, 3, 2]);
}

#[test]
fn a_study_from_before_keeps_every_tag_even_if_two_files_shared_it() {
    let desk = namesakes();
    desk.write("other", super::PREDICTIONS.replace("REFUTES", "SUPPORTS"));
    desk.write("new", super::PREDICTIONS.replace("SUPPORTS", "REFUTES"));
    for (predictions, gold, id) in [("p", "one/dev.jsonl", 3), ("other", "two/dev.jsonl", 4)] {
        let run = hopscope::analysis::run::Run::open(&[desk.path(predictions)], &desk.path(gold)).unwrap();
        tag(&mut hopscope::analysis::study::Study::open(run, desk.path("home/studies/dev"), "a").unwrap(), id, "hop");
    }
    let count = |predictions: &str, gold: &str, filter: &str| {
        desk.run(&["analyze", predictions, gold, "--tagger", "a", "--list", "--where", filter]).done().lines().count()
    };
    assert_eq!(count("new", "one/dev.jsonl", "was:hop id:3"), 1);
    assert_eq!(count("p", "one/dev.jsonl", "tag:hop id:3"), 1);
    assert_eq!(count("other", "two/dev.jsonl", "tag:hop id:4"), 1);
    assert_eq!(count("p", "two/dev.jsonl", "tagged or was:any"), 0);
}
