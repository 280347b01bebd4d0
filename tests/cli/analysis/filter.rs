use hopscope::analysis::filter::vocabulary;

use super::ids;
use crate::Desk;

#[test]
fn each_condition_picks_the_claims_counted_on_paper() {
    let study = Desk::with_run().study("a");
    let cases: [(&str, &[usize]); 22] = [
        ("wrong", &[3, 4, 7, 10]),
        ("incomplete", &[5]),
        ("FAILED and not Wrong", &[5]),
        ("missed", &[4, 5, 10]),
        ("wrong found", &[3]),
        ("gold:refutes pred:nei", &[4]),
        ("gold = \"not enough info\" predicted != n", &[7]),
        ("conf>0.9", &[1, 3, 8]),
        ("confidence >= 90% right", &[1, 2, 8]),
        ("hops>1 pages=2 multi-evidence", &[5]),
        ("disagree loren:r glaf:s", &[3]),
        ("negation", &[3, 4]),
        ("number -date", &[6]),
        ("quantifier or comparison", &[3, 5, 7]),
        ("wrong negation or date", &[2, 3, 4, 10]),
        ("wrong (negation or date)", &[3, 4, 10]),
        ("\"WAS BORN\"", &[8]),
        ("text:the !word:the", &[]),
        ("text:star not word:star", &[4]),
        ("page:\"los angeles\" length>12", &[5]),
        ("page:paris", &[9, 10]),
        ("id:10,2", &[2, 10]),
    ];
    for (filter, wanted) in cases {
        assert_eq!(ids(&study, filter), wanted, "{filter}");
    }
}

#[test]
fn a_fault_points_at_its_words_and_says_what_to_do() {
    let desk = Desk::with_run();
    let mut study = desk.study("a");
    study.save_slice("loop", Some("wrong or slice:loop")).unwrap();
    let cases = [
        ("wrong negaton", "negaton", "did you mean negation?"),
        ("Alaska", "Alaska", "to search the claims, write \"alaska\""),
        ("glod:s", "glod:s", "did you mean gold?"),
        ("gold:maybe", "gold:maybe", "use supports, refutes or nei"),
        ("gold>s", "gold>s", "write gold:LABEL"),
        ("hops", "hops", "needs a value, as in hops>N"),
        ("conf>90", "conf>90", "from 0 to 1"),
        ("hops=>1", "hops=>1", "not a comparison"),
        ("tag:negatoin", "tag:negatoin", "did you mean negation?"),
        ("wrong or", "or", "must follow"),
        ("é (wrong", "é", "not a condition"),
        ("(wrong", "(", "not closed"),
        ("wrong)", ")", "closes nothing"),
        ("right \"born in", "\"born in", "not closed"),
        ("fixed", "fixed", "--against"),
        ("slice:loop", "slice:loop", "refers to itself"),
        (&"(".repeat(100_000), "(", "nests"),
    ];
    for (filter, words, advice) in cases {
        let fault = study.select(filter).unwrap_err();
        assert!(fault.span.of(filter) == words && fault.message.contains(advice), "{fault:?}");
    }
    desk.run(&["report", "p", "g", "--where", "-negaton"]).failed_with("at “negaton”");
}

/// A random filter, and the claims that plain set logic gives for it.
fn expression(random: &mut fastrand::Rng, depth: usize) -> (String, u16) {
    if depth == 0 {
        let (word, ids) =
            random.choice([("wrong", &[3, 4, 7, 10][..]), ("date", &[2, 10]), ("missed", &[4, 5, 10])]).unwrap();
        return (word.to_owned(), ids.iter().map(|id| 1 << id).sum());
    }
    let ((first, a), (second, b)) = (expression(random, depth - 1), expression(random, depth - 1));
    match random.u8(..3) {
        0 => (format!("({first} or {second})"), a | b),
        1 => (format!("({first} {second})"), a & b),
        _ => (format!("not {first}"), !a),
    }
}

#[test]
fn random_filters_obey_set_logic_and_random_text_is_refused_in_place() {
    let (study, mut random) = (Desk::with_run().study("a"), fastrand::Rng::with_seed(1));
    let pieces = ["(", ")", "\"", " ", ":", ">", "!", "-", "=", "or", "not", "hops", "id", "é", "1", ","];
    for _ in 0..500 {
        let (filter, bits) = expression(&mut random, 4);
        assert_eq!(ids(&study, &filter), (1..=10).filter(|id| bits >> id & 1 == 1).collect::<Vec<_>>(), "{filter}");
        let noise: String = (0..6).filter_map(|_| random.choice(pieces)).collect();
        assert!(study.select(&noise).err().is_none_or(|fault| !fault.span.of(&noise).is_empty()), "{noise}");
    }
}

#[test]
fn the_guide_lists_every_word() {
    for (word, _) in vocabulary() {
        assert!(include_str!("../../../docs/analysis.md").contains(&format!("`{word}`")), "{word}");
    }
}
