use insta::assert_snapshot;
use serde_json::json;

use super::{GOLD, tag};
use crate::Desk;

const HOSTILE: &str = "=1+1 <script>\"x\"</script> | \\input{a} 50% $x_1$ & [b](http://c) --- 日\x1b[2J";

#[test]
fn the_report_has_counts_weighted_shares_examples_and_sources() {
    let desk = Desk::with_run();
    desk.run(&["sample", "p", "g", "--study", "s", "--name", "one", "--size", "4", "--by", "gold"]).done();
    for (tagger, id, name) in [
        ("a", 3, "negation"),
        ("a", 4, "negation"),
        ("a", 5, "hop"),
        ("a", 7, "negation"),
        ("a", 10, "hop"),
        ("b", 3, "negation"),
        ("b", 7, "reader"),
    ] {
        tag(&mut desk.study(tagger), id, name);
    }
    assert_snapshot!(
        desk.run(&["report", "p", "g", "--study", "s"]).done().replace(env!("CARGO_PKG_VERSION"), "x.y.z")
    );
    desk.run(&["report", "p", "g", "-o", "g", "--format", "csv"]).failed_with("would be overwritten");
}

#[test]
fn a_claims_text_stays_text_in_every_form() {
    let desk = Desk::with_run();
    desk.write("g", GOLD.replace("\"Alaska is not the largest state.\"", &json!(HOSTILE).to_string()));
    tag(&mut desk.study("a"), 3, "negation");
    desk.run(&["report", "p", "g", "--study", "s", "-o", "out"]).done();
    let forms = [
        (
            "html",
            r#"=1+1 &lt;script&gt;&quot;x&quot;&lt;/script&gt; | \input{a} 50% $x_1$ &amp; [b](http://c) --- 日�[2J"#,
        ),
        ("md", r#"=1+1 \<script\>"x"\</script\> \| \\input{a} 50% \$x\_1\$ \& \[b\](http\://c) --- 日�\[2J"#),
        ("tex", r"\textbackslash{}input\{a\} 50\% \$x\_1\$ \& {[}b{]}(http://c) -{}-{}- {[}U+65E5{]}{[}U+FFFD{]}{[}2J"),
    ];
    for (extension, wanted) in forms {
        let written = desk.read(&format!("out/report.{extension}"));
        assert!(written.contains(wanted) && !written.contains('\x1b'), "{written}");
    }
    let rows: Vec<_> =
        csv::Reader::from_path(desk.path("out/report.csv")).unwrap().into_records().map(Result::unwrap).collect();
    let cell = |row: &str, column: &str| rows.iter().find(|cells| &cells[1] == row && &cells[2] == column).unwrap();
    assert!(cell("negation", "example")[3].starts_with("'=1+1 <script>\"x\""));
    assert_eq!(cell("wrong label", "value").iter().skip(3).collect::<Vec<_>>(), ["0.400000", "0.168180", "0.687326"]);
}
