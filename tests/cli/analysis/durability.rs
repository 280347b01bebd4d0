//! No tag that the screen has confirmed is ever lost.

use std::{thread::sleep, time::Duration};

use rustix::process::{Pid, Signal, kill_process};

use super::{Pty, ids, tag};
use crate::Desk;

const CLAIMS_IN_A_ROUND: usize = 9;
const SIZE: (u16, u16) = (80, 24);

fn failures(count: usize) -> Desk {
    Desk::with_many(count, |id| (format!("Claim {id}."), "refutes", "nei"))
}

/// How many claims the screen says are tagged.
fn confirmed(pty: &Pty) -> usize {
    let text = pty.text();
    text.split_once("Your tags: ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok()).unwrap_or(0)
}

fn kill_while_tagging(rounds: usize) {
    let (desk, mut random) = (failures(rounds * CLAIMS_IN_A_ROUND), fastrand::Rng::with_seed(200));
    let (mut promised, mut cut_short) = (Vec::new(), 0);
    for first in (1..).step_by(CLAIMS_IN_A_ROUND).take(rounds) {
        let mine: Vec<_> = (first..first + CLAIMS_IN_A_ROUND).map(|id| id.to_string()).collect();
        let mut pty = desk.analyze("", &format!("--where id:{}", mine.join(",")), SIZE);
        pty.press("3", "Your tags: 0");
        pty.send(&"xj".repeat(CLAIMS_IN_A_ROUND));
        let after = random.usize(..CLAIMS_IN_A_ROUND);
        pty.wait_until("some tags", |pty| confirmed(pty) >= after);
        sleep(Duration::from_micros(random.u64(..2_000)));
        kill_process(Pid::from_raw(pty.child.process_id().unwrap().cast_signed()).unwrap(), Signal::KILL).unwrap();
        pty.child.wait().unwrap();
        pty.output.iter().for_each(|chunk| pty.emulator.process(&chunk));
        promised.extend(first..first + confirmed(&pty));
        cut_short += usize::from(confirmed(&pty) < CLAIMS_IN_A_ROUND);
    }
    let study = desk.study("a");
    let kept = ids(&study, "tag:negation");
    println!("{rounds} kills, {cut_short} amid the tagging: {} tags confirmed, {} on disk", promised.len(), kept.len());
    assert!(!promised.is_empty() && promised.iter().all(|id| kept.contains(id)));
    assert!(study.skipped.is_empty());
}

#[test]
fn a_kill_at_a_random_moment_loses_no_confirmed_tag() {
    kill_while_tagging(15);
}

#[test]
#[ignore = "it starts the program 200 times"]
fn two_hundred_kills_lose_no_confirmed_tag() {
    kill_while_tagging(200);
}

#[test]
fn two_programs_on_one_file_keep_all_of_each_others_tags() {
    let desk = failures(40);
    let mut programs = ["x", "w"].map(|key| (key, desk.analyze("", "--where wrong", SIZE)));
    for (key, pty) in &mut programs {
        pty.send(&format!("3{}", format!("{key}j").repeat(40)));
    }
    for (_, pty) in &mut programs {
        pty.press("?", "Keys of the Tag view");
    }
    for (_, pty) in &mut programs {
        pty.send("?");
        pty.wait_until("both tags", |pty| pty.text().contains("x●negation") && pty.text().contains("w●commonsense"));
    }
    assert_eq!(ids(&desk.study("a"), "tag:negation tag:commonsense").len(), 40);
}

#[test]
fn a_full_disk_is_reported_and_confirms_nothing() {
    let desk = failures(40);
    tag(&mut desk.study("b"), 1, "hop");
    // A limit on a file's size fails a write part way through, as a full disk does.
    let mut pty = desk.analyze("trap '' XFSZ; ulimit -f 1;", "--where wrong", SIZE);
    pty.press(&format!("3{}x", "xj".repeat(39)), "40/40");
    pty.wait_for("NOT saved: cannot write s/tags/a.jsonl");
    assert!(!pty.text().contains("x●negation"));

    let study = desk.study("a");
    assert!((1..39).contains(&confirmed(&pty)) && study.skipped.is_empty());
    assert_eq!(ids(&study, "tag:negation"), Vec::from_iter(1..=confirmed(&pty)));
}

#[test]
fn a_torn_line_is_reported_and_spoils_no_other() {
    let desk = Desk::with_run();
    tag(&mut desk.study("a"), 3, "hop");
    desk.write("s/tags/a.jsonl", [desk.read("s/tags/a.jsonl").as_bytes(), b"{\"format\":1,\"text\":\"\xc3"].concat());
    let mut study = desk.study("a");
    tag(&mut study, 4, "hop");
    assert_eq!(ids(&study, "tag:hop"), [3, 4]);
    assert!(study.skipped.len() == 1 && study.skipped[0].contains("a.jsonl:2"));
}
