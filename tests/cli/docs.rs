//! The manual says what the program does.

use std::{collections::BTreeSet, env, fs, path::Path};

use crate::{
    Desk, ROOT, Ran,
    analysis::{GOLD, PREDICTIONS},
    corpus::PAGES,
    pty::Pty,
    train::{CLAIMS, TREEBANK},
};

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn files(folder: &str, extension: &str) -> Vec<String> {
    let paths = walkdir::WalkDir::new(Path::new(ROOT).join(folder)).sort_by_file_name().into_iter().flatten();
    paths.filter_map(|entry| Some(entry.path().to_str()?.to_owned()).filter(|path| path.ends_with(extension))).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(page).replace("\\\n", "");
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

fn pages() -> Vec<String> {
    [vec!["README.md".to_owned()], files("docs", ".md")].concat()
}

fn commands(page: &str, language: &str) -> Vec<String> {
    blocks(page, language).concat().lines().filter(|line| line.starts_with("hopscope")).map(str::to_owned).collect()
}

/// Every file that the manual's commands name, in small.
fn readers_desk() -> Desk {
    // No corpus settles this one, so there is a failure to blame whatever the weights.
    let unsettled = r#"{"id": "unsettled", "claim": "Zorblat Quenn sang.", "label": "SUPPORTS", "evidence": [[[0, 0, "Ola_Berg", 0]]]}"#;
    let gold: String = GOLD.lines().take(4).chain([unsettled]).map(|line| line.to_owned() + "\n").collect();
    let open = r#"{"id": "unsettled", "predicted_label": "NOT ENOUGH INFO", "predicted_evidence": []}"#;
    let predictions: String = PREDICTIONS.lines().take(4).chain([open]).map(|line| line.to_owned() + "\n").collect();
    let desk = Desk::with(&[
        ("dev.jsonl", &gold),
        ("old.jsonl", &predictions),
        ("new.jsonl", &predictions),
        ("train.jsonl", CLAIMS),
    ]);
    desk.take("sessions", "sessions");
    desk.write("draft.md", "Ola Berg lives in Oslo.");
    desk.write("facts.tsv", "Oslo\tis in\tNorway");
    desk.write("trees.conllu", TREEBANK);
    let page = |text: &str| {
        let (title, lines) = text.split_once('\n')?;
        let lines: String = lines.lines().enumerate().map(|(number, line)| format!("{number}\t{line}\n")).collect();
        Some(format!("\n{}", serde_json::json!({"id": title.replace(' ', "_"), "lines": lines})))
    };
    desk.write(
        "pages.jsonl",
        PAGES.to_owned() + &read("assets/corpus.txt").split("\n\n").filter_map(page).collect::<String>(),
    );
    Ran::of(
        &mut desk.shell("mkdir notes; cp draft.md notes; hopscope corpus add fever pages.jsonl; cp -R sessions home"),
    )
    .done();
    desk
}

/// A block marked `sh` is run. One marked `shell` needs the network or hours, and is only parsed.
#[test]
fn each_command_in_the_manual_runs() {
    for page in pages().iter().filter(|page| !commands(page, "sh").is_empty()) {
        let desk = readers_desk();
        blocks(page, "toml").iter().for_each(|text| {
            desk.write(text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or("toml"), text)
        });
        for line in commands(page, "sh") {
            let line = line.replace("~/", "");
            let words: Vec<_> = line.split_whitespace().collect();
            let is_screen = words
                .get(1)
                .is_none_or(|word| ["demo", "analyze"].contains(word) || !word.chars().all(char::is_alphabetic));
            if is_screen {
                let script = format!("cd \"$1\"; hopscope() {{ exec \"$0\" \"$@\"; }}; {}", line);
                let arguments = ["-c", &script, env!("CARGO_BIN_EXE_hopscope"), desk.0.path().to_str().unwrap()];
                Pty::spawn(Path::new("sh"), &arguments, &desk.path("home"), (120, 40)).wait_for(" help");
            } else {
                let ran = Ran::of(&mut desk.shell(&line));
                assert_eq!(ran.status, 0, "{page}: {line}: {}", ran.err);
            }
        }
    }
}

#[test]
fn each_example_parses_and_each_command_has_one() {
    let mut examples: Vec<_> = pages().iter().flat_map(|page| commands(page, "shell")).collect();
    for mut command in all_commands()
        .into_iter()
        .filter(|subcommand| subcommand.get_name() == "hopscope" || !subcommand.has_subcommands())
    {
        let help = command.render_long_help().to_string();
        let options: Vec<_> =
            help.lines().filter(|line| line.starts_with("  hopscope") || line.contains("| hopscope")).collect();
        assert!(help.contains("Example") && !options.is_empty(), "{} has no example", command.get_name());
        examples.extend(options.into_iter().filter_map(|line| Some(line[line.find("hopscope")?..].to_owned())));
    }
    let desk = Desk::with(&[]);
    for example in examples {
        let script = format!(
            "hopscope() {{ printf '%s\\n' hopscope \"$@\"; }}; {}",
            example.split([';', '>', '<', '&', '(']).next().unwrap()
        );
        let words = Ran::of(&mut desk.shell(&script)).done();
        hopscope::cli::command()
            .try_get_matches_from(words.lines())
            .unwrap_or_else(|fault| panic!("{example}: {fault}"));
    }
}

fn all_commands() -> Vec<clap::Command> {
    fn with_own(command: &clap::Command) -> Vec<clap::Command> {
        let subcommands =
            command.get_subcommands().filter(|subcommands| subcommands.get_name() != "help").flat_map(with_own);
        [command.clone().term_width(0)].into_iter().chain(subcommands).collect()
    }
    let mut command = hopscope::cli::command();
    command.build();
    with_own(&command)
}

#[test]
fn the_page_of_commands_is_current() {
    let mut page =
        "# Commands\n\nThis is each command's `--help`. `HOPSCOPE_RECORD=1 make test` writes it again.\n".to_owned();
    for command in all_commands() {
        let name = command.get_bin_name().unwrap_or("hopscope").to_owned();
        let help = command.term_width(120).render_help().to_string();
        page += &format!(
            "\n## {name}\n\n```text\n{}\n```\n",
            help.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
        );
    }
    if env::var_os("HOPSCOPE_RECORD").is_some() {
        fs::write(Path::new(ROOT).join("docs/commands.md"), &page).unwrap();
    }
    assert!(read("docs/commands.md") == page, "docs/commands.md is out of date: its third line says what to run");
}

#[test]
fn the_library_example_is_the_one_that_the_tests_run() {
    assert_eq!(blocks("docs/architecture.md", "rust"), [read("examples/trace.rs")]);
}

#[test]
#[ignore = "it needs a python3 with pandas and jsonschema"]
fn the_schemas_fit_real_files_and_a_run_loads_into_pandas() {
    let desk = readers_desk();
    desk.take("tests/fixtures/stored/1", "old");
    desk.write("load.py", blocks("docs/formats.md", "python").concat());
    desk.write(
        "fit.py",
        "import json, sys, jsonschema
schema = json.load(sys.stdin)
for line in (line for path in sys.argv[1:] for line in open(path)):
    jsonschema.validate(json.loads(line)['trace'] if schema['title'] == 'Trace' else json.loads(line), schema)
assert not jsonschema.Draft202012Validator(schema).is_valid({})",
    );
    let script = "hopscope run dev.jsonl -o run.jsonl --traces traces.jsonl; python3 load.py
        hopscope schema prediction | python3 fit.py run.jsonl traces.jsonl
        hopscope schema trace | python3 fit.py traces.jsonl
        hopscope schema session | python3 fit.py sessions/*.json old/session.json";
    assert!(Ran::of(&mut desk.shell(script)).done().contains("SUPPORTS"));
}

/// Each module may name only those that the table of docs/architecture.md gives it, and only `neural` may name tch.
#[test]
fn the_modules_keep_to_their_table() {
    let page = read("docs/architecture.md");
    let table = page.split("\n\n").find(|part| part.starts_with("| module |")).unwrap();
    let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<_>>();
    let rows: Vec<_> = table.lines().skip(2).map(|row| row.split('|').map(quoted).collect::<Vec<_>>()).collect();
    let modules: BTreeSet<_> = rows.iter().flat_map(|row| row[1].clone()).collect();
    for path in files("src", ".rs")
        .into_iter()
        .filter(|path| !path.contains("/tests") && !path.ends_with("lib.rs") && !path.ends_with("main.rs"))
    {
        let module = path.rsplit_once("/src/").unwrap().1.split(['/', '.']).next().unwrap();
        let row =
            rows.iter().find(|row| row[1].contains(module)).unwrap_or_else(|| panic!("{module} is not in the table"));
        let code = read(&path);
        assert!(module == "neural" || !code.contains("tch::"), "{path} uses tch");
        for used in code.split("crate::").skip(1).flat_map(outermost) {
            assert!(
                module == "cli" || used == module || row[3].contains(&used) || !modules.contains(&used),
                "{path} uses {used}"
            );
        }
    }
}

/// `a` and `d`, of `{a::{b, c}, d}` or what follows `crate::` otherwise.
fn outermost(paths: &str) -> Vec<String> {
    let (mut depth, mut outer) = (0, String::new());
    for letter in paths.chars() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth <= 0 && !(letter.is_alphanumeric() || letter == '_') {
            break;
        }
        outer.extend((depth <= 1 && !"{} \n".contains(letter)).then_some(letter));
    }
    outer.split(',').filter_map(|path| Some(path.split(':').next()?.to_owned())).collect()
}
