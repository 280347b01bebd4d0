//! Full disks, folders that take no file, damaged files, closed pipes, and inputs at and past each limit.

use std::fs;

use serde_json::json;

use crate::{
    Desk, Ran,
    analysis::{GOLD, PREDICTIONS},
    corpus::PAGES,
    json_lines,
    train::TREEBANK,
};

/// Each command, and the file in `out` that it replaces.
const WRITES: [(&str, &str); 7] = [
    ("run g --verifier glaf -o out/run.jsonl", "run.jsonl"),
    ("export sessions/tour.json -o out/talk.html", "talk.html"),
    ("report p g -o out/report.html", "report.html"),
    ("sample p g --name s1 --study out", "codebook.toml"),
    ("suite add out/suite.jsonl p g --where right", "suite.jsonl"),
    ("train parser trees --held-out trees --set encoder=tiny/bert --out out", "parser.json"),
    ("man out", ""),
];

fn stocked() -> Desk {
    let desk = Desk::with(&[("p", PREDICTIONS), ("g", GOLD), ("trees", TREEBANK), ("pages.jsonl", PAGES)]);
    desk.take("sessions", "sessions");
    desk.take("tests/fixtures/tiny", "tiny");
    desk
}

/// A limit on a file's size fails a write part way through, as a full disk does.
fn on_a_full_disk(desk: &Desk, command: &str) -> Ran {
    Ran::of(&mut desk.shell(&format!("trap '' XFSZ; ulimit -f 1; hopscope {command}")))
}

#[test]
fn a_full_disk_is_named_and_what_was_stored_stays() {
    for (command, file) in
        WRITES.into_iter().filter(|(command, file)| !file.is_empty() && !command.starts_with("sample"))
    {
        let (desk, earlier) = (stocked(), r#"{"id": 0, "claim": "Earlier.", "label": "SUPPORTS"}"#);
        fs::create_dir(desk.path("out")).unwrap();
        desk.write(&format!("out/{file}"), earlier);
        on_a_full_disk(&desk, command).failed_with("File too large");
        assert_eq!(desk.read(&format!("out/{file}")), earlier, "{command}");
    }
    let desk = stocked();
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    desk.write("more.txt", (0..999).map(|number| format!("Mill {number} burnt down. ")).collect::<String>());
    on_a_full_disk(&desk, "corpus add films more.txt").failed_with("File too large");
    assert!(desk.run(&["corpus", "list"]).done().contains(" 2 pages"));
}

#[test]
fn a_folder_that_takes_no_file_is_named() {
    // Root may write in a read-only folder, but nobody in a file.
    let desk = stocked();
    ["out", "home"].into_iter().for_each(|name| desk.write(name, "kept"));
    let commands = WRITES.map(|(command, _)| (command, "out")).into_iter();
    for (command, name) in
        commands.chain([("corpus add films pages.jsonl", "home"), ("check A. --background g", "home")])
    {
        let ran = Ran::of(&mut desk.shell(&format!("hopscope {command}")));
        assert!(ran.status == 1 && ran.err.contains("cannot ") && ran.err.contains(name), "{command}: {}", ran.err);
        assert_eq!(desk.read(name), "kept");
    }
}

#[test]
fn an_output_keeps_its_link_and_its_privacy_and_a_stream_is_not_replaced() {
    let desk = stocked();
    for command in ["run g --verifier glaf", "export sessions/tour.json --format text", "report p g --format csv"] {
        let script = format!(
            "rm -f own link pipe; touch own; chmod 600 own; ln -s own link; mkfifo pipe
            hopscope {command} -o link; test -L link -a -s own; ls -l own | grep -q '^-rw-------'
            cat pipe > piped & hopscope {command} -o pipe; wait; test -p pipe; cmp own piped
            hopscope {command} -o - | cmp own -"
        );
        Ran::of(&mut desk.shell(&script)).done();
    }
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let desk = stocked();
    for command in [
        "run g --verifier glaf",
        "score p g",
        "report p g",
        "analyze p g --list",
        "export sessions/tour.json",
        "schema trace",
        "completions zsh",
        "corpus list",
        "parse",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(desk.shell(&format!("hopscope {command} < trees")).stdout(writer));
        assert!(ran.status == 0 && !ran.err.contains("error") && !ran.err.contains("panic"), "{command}: {}", ran.err);
    }
}

#[test]
fn two_programs_share_one_home() {
    let desk = stocked();
    desk.write("facts.tsv", "Oslo\tis in\tNorway");
    let check = "hopscope check 'Ola Berg lives in Norway.' --verifier glaf --background facts.tsv --corpus";
    let both = |name: &str| format!("(hopscope corpus add {name} pages.jsonl && {check} {name})");
    let said = Ran::of(&mut desk.shell(&format!("{} & first=$!; {}; wait $first", both("a"), both("b")))).done();
    assert_eq!(said.matches("Oslo is in Norway.\n      score").count(), 2, "{said}");
}

#[test]
fn a_damaged_index_says_how_to_mend_it() {
    let desk = stocked();
    desk.run(&["corpus", "add", "films", "pages.jsonl"]).done();
    let library = hopscope::corpus::Library::new(&hopscope::home::Home(desk.path("home")));
    for file in fs::read_dir(desk.path("home/corpora/films")).unwrap().map(|entry| entry.unwrap().path()) {
        let whole = fs::read(&file).unwrap();
        for damaged in [whole[..whole.len() / 2].to_vec(), b"<html>".to_vec(), Vec::new()] {
            fs::write(&file, damaged).unwrap();
            match library.open("films").and_then(|corpus| corpus.page("Ola_Berg")) {
                Ok(page) => assert_eq!(page.unwrap().lines.len(), 2),
                Err(fault) => assert!(format!("{fault:#}").contains("is damaged"), "{}: {fault:#}", file.display()),
            }
        }
        if file.extension().is_some_and(|extension| extension == "store") {
            fs::write(&file, [&whole[..9], &[!whole[9]], &whole[10..]].concat()).unwrap();
            assert!(library.open_verified("films").is_err_and(|fault| fault.to_string().contains("is damaged")));
        }
        fs::write(&file, whole).unwrap();
    }
}

#[test]
fn a_damaged_model_or_checkpoint_is_named() {
    let desk = stocked();
    Ran::of(&mut desk.shell(&format!("hopscope {}", WRITES[5].0))).done();
    let whole = fs::read(desk.path("out/parser.safetensors")).unwrap();
    let (middle, parse) = (whole.len() / 2, || desk.run(&["parse", "--checkpoint", "out"]));
    let at = whole.windows(21).position(|window| window == b"\"hopscope_format\":\"2\"").unwrap() + 19;
    for (damaged, cause) in [
        (whole[..middle].to_vec(), "not a whole safetensors file"),
        ([&whole[..middle], &[0xff; 4], &whole[middle + 4..]].concat(), "holds what is no number"),
        ([&whole[..at], b"9", &whole[at + 1..]].concat(), "from a newer hopscope"),
    ] {
        desk.write("out/parser.safetensors", damaged);
        parse().failed_with(cause);
    }
    desk.write("out/parser.safetensors", whole);
    desk.write("tiny/bert/model.safetensors", "cut");
    parse().failed_with("model.safetensors is damaged");
}

#[test]
fn each_limit_is_met_just_under_and_refused_far_over_within_2_gib() {
    let sentences =
        |count: usize| (0..count).map(|at| json!({"text": format!("Mill {at} burnt.")})).collect::<Vec<_>>();
    let claims = [
        json!({"claim": "Ann sings. ".repeat(181) + "Bo sings.", "phrases": [[0, 3]]}),
        json!({"claim": "Ann sings. ".repeat(500_000)}),
        json!({"claim": "Mill 7 burnt.", "sentences": sentences(1_000)}),
        json!({"claim": "Mill 7 burnt.", "sentences": sentences(100_000)}),
        json!({"claim": "Mill 7 burnt.", "sentences": [{"text": "The old mill by the weir burnt, ".repeat(200)}]}),
        json!({"claim": "Ann sings.", "sentences": [], "notes": "x".repeat((16 << 20) - 100)}),
    ];
    let desk = Desk::with(&[("c", &claims.map(|claim| format!("{claim}\n")).concat())]);
    // The last line has 3 GB, and never lies on a disk.
    let script = "ulimit -d 2097152; (cat c; head -c 3000000000 /dev/zero) | hopscope run /dev/stdin --threads 1";
    let ran = Ran::of(&mut desk.shell(script));
    let faults: Vec<_> =
        json_lines(&ran.out).iter().map(|line| line["error"].as_str().map(|error| error.ends_with("000"))).collect();
    assert_eq!(faults, [None, Some(true), None, Some(true), None, None], "{}", ran.err);
    ran.failed_with("stdin:7: the line is longer than the limit of 16 MiB");
}

#[test]
fn an_archive_writes_nothing_outside_the_corpus() {
    use std::io::Write;
    let desk = Desk::with(&[]);
    let mut zip = zip::ZipWriter::new(fs::File::create(desk.path("pages.zip")).unwrap());
    for name in ["../../../escaped.txt", "/proc/self/cwd/absolute.txt"] {
        zip.start_file(name, Default::default()).unwrap();
        zip.write_all(b"The mill burnt.").unwrap();
    }
    zip.finish().unwrap();
    assert!(desk.run(&["corpus", "add", "films", "pages.zip"]).done().contains("Added 2 pages"));
    assert_eq!(Ran::of(&mut desk.shell("find . -name '*.txt'")).done(), "");
}

#[test]
fn an_output_named_by_its_descriptor_adds_to_the_file_that_the_shell_opened() {
    for target in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"] {
        let desk = Desk::with(&[("c", "{\"claim\": \"Ann sings.\", \"sentences\": []}\n"), ("log", "earlier\n")]);
        Ran::of(&mut desk.shell(&format!("hopscope run c -o {target} log"))).done();
        let log = fs::read_to_string(desk.path("log")).unwrap();
        assert!(log.starts_with("earlier\n") && log.contains("predicted_label"), "{target}: {log}");
    }
}
