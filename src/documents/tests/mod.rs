//! Each form of file, as the evidence that it gives.

mod pdf;

use std::path::Path;

use serde_json::json;

use super::*;

fn parsed(form: Form, bytes: impl AsRef<[u8]>) -> Document {
    Document::parse(Path::new("f"), form, bytes.as_ref()).unwrap()
}

/// Each sentence, after its headings.
fn evidence(document: &Document) -> Vec<String> {
    let lines = document.sections_with_antecedents().into_iter().flat_map(|(heading, lines)| {
        let heading = heading.map(|heading| format!("{heading} | ")).unwrap_or_default();
        lines.into_iter().map(move |line| format!("{heading}{}", line.text))
    });
    lines.collect()
}

fn read(form: Form, text: &str) -> Vec<String> {
    evidence(&parsed(form, text))
}

#[test]
fn one_document_reads_alike_from_every_program() {
    let expected = [
        "The pier stands on the effluent of the river Aune.",
        "Its basin holds 10^6 litres of H2O, as the surveyor \
         René Müller reported to the harbour office on the 4th of May.",
        "Rumours | These claims are false: that The pier is haunted.",
        "Rumours | These claims are false: The pier was built by: Romans",
        "Rumours | These claims are false: The pier was built by: Vikings",
        "Rumours | The pier is open all year.",
        "Fees | Boat: Dinghy; Fee: 2 pounds; Berth: North wall",
        "Fees | Boat: Trawler; Fee: 14 pounds; Berth: South wall",
        "Fees | Fees are paid at the gate.",
    ];
    let pdfs = ["latex", "libreoffice", "chromium", "ghostscript"].map(|program| format!("pier-{program}.pdf"));
    for name in pdfs.iter().map(String::as_str).chain(["pier.html", "pier.docx"]) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/documents").join(name);
        let document = Document::read(&path).unwrap();
        assert_eq!(evidence(&document), expected, "{name}");
        assert_eq!((document.title.as_deref(), document.warnings.len()), (Some("Selby Pier"), 0), "{name}");
    }
}

#[test]
fn wrapped_text_is_joined_and_a_list_is_not_and_offsets_are_the_files() {
    let text = "Zoë's Mill\n\nThe mill was built of stone by\nEdith Crane. A fire came in\n1921. Nobody died.\n\n\
        Untrue:\n- three floors\n  a) one wheel\n\n1. Carts pay. 2. Vans do not.";
    for text in [text.to_owned(), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
        let document = parsed(Form::Plain, format!("\u{feff}{text}"));
        let expected = [
            "The mill was built of stone by Edith Crane.",
            "A fire came in 1921.",
            "Nobody died.",
            "Untrue: three floors: one wheel",
            "Untrue: that Carts pay.",
            "Untrue: that Vans do not.",
        ];
        assert_eq!(evidence(&document), expected);
        let units = document.units();
        units.iter().for_each(|unit| assert_eq!(squeezed(unit.span.unwrap().of(&text)), unit.statement.text));
        let lines: Vec<_> = units.iter().map(|unit| unit.position.unwrap()).collect();
        assert_eq!(lines, [1, 3, 4, 5, 7, 8, 9, 11, 11].map(Position::Line));
    }
}

#[test]
fn no_heading_or_first_line_is_lost() {
    assert_eq!(read(Form::Plain, "Ann sings. Bo dances\n\nCy paints."), ["Ann sings.", "Bo dances", "Cy paints."]);
    assert_eq!(
        read(
            Form::Markdown,
            "# Mill\n## Myths\n### Age\nThe mill is Roman.\n## Burnt down in 1921\nAnn left.\n## Sold"
        ),
        ["Myths, Age | The mill is Roman.", "Burnt down in 1921", "Burnt down in 1921 | Ann left.", "Sold"]
    );
}

#[test]
fn a_list_of_myths_stays_one_under_a_heading_or_a_lead_in() {
    let text = "# Mill\n**Myths**\n- Ann built it.\n\n## Myths and facts\n- Bo built it.\n\nThese are false.\n- Cy built it. Di did.";
    let expected = [
        "Myths | Myths: that Ann built it.",
        "Myths and facts",
        "Myths and facts | Bo built it.",
        "Myths and facts | These are false.",
        "Myths and facts | These are false: that Cy built it.",
        "Myths and facts | These are false: that Cy built it. Di did.",
    ];
    assert_eq!(read(Form::Markdown, text), expected);
}

#[test]
fn markdown_loses_its_markup_and_code() {
    let text = "---\ntitle: \"Harlow Mill\"\n---\nA [**mill**](x.md) &amp; 10<sup>3</sup> sacks.\nIt has `3` floors.![logo](a.png)\n\n\
        ```\nlet x;\n```\n\nAnn lied:\n> The mill is hers.\n\n<table><tr><th>Name<th>From<tr><td>Bo<td>1804</table>";
    let document = parsed(Form::Markdown, text);
    let expected = [
        "A mill & 10^3 sacks.",
        "A mill & 10^3 sacks. It has 3 floors.",
        "Ann lied: The mill is hers.",
        "Name: Bo; From: 1804",
    ];
    assert_eq!(evidence(&document), expected);
    assert_eq!(document.units()[1].span.unwrap().of(text), "A [**mill**](x.md) &amp; 10<sup>3</sup> sacks.");
    assert_eq!(document.title.unwrap(), "Harlow Mill");
}

#[test]
fn html_loses_its_scripts_menus_and_footnote_marks() {
    let text = "<title>Mills | Home</title><script>x()</script><nav>Back</nav><h1>Harlow Mill</h1>\
        <p>The mill is <b>old</b> &amp; <x-y>not</x-y> grey.<sup class=reference>[1]</sup><br>Rain leaks in.<p hidden>No.";
    assert_eq!(read(Form::Html, text), ["The mill is old & not grey.", "Rain leaks in."]);
}

#[test]
fn a_cell_keeps_its_headers_through_spans_and_captions() {
    let text = "<table><caption>Planned fares</caption><tr><th rowspan=2>Route<th colspan=2>Fare<tr><th>May<th>June\
        <tr><td rowspan=2><p>Hull<td>3<td>4<tr><td colspan=2>5</table><table><tr><td>Born<td>1901<tr><td>Died<td>1970</table>";
    let expected = [
        "Planned fares: Route: Hull; Fare May: 3; Fare June: 4",
        "Planned fares: Route: Hull; Fare May: 5; Fare June: 5",
        "Born: 1901",
        "Died: 1970",
    ];
    assert_eq!(read(Form::Html, text), expected);
    let table = records::table("Route,Fare,\n,May,June\nHull,3,4\n").unwrap();
    assert_eq!(evidence(&table), ["Route: Hull; Fare May: 3; Fare June: 4"]);
    let table = records::table("Exported today\r\nBoat;Fee\r\nYawl;3,50\r\n;\r\nKetch;4,25\r\n").unwrap();
    assert_eq!(evidence(&table), ["Exported today: Boat: Yawl; Fee: 3,50", "Exported today: Boat: Ketch; Fee: 4,25"]);
}

#[test]
fn a_records_values_keep_their_names() {
    let record = json!({"name": "Café Aune", "OutdoorSeating": false, "music": null, "opening_hours": {"Monday": "9-17"},
        "reviews": [{"stars": 2, "text": "The soup was cold. Nobody came."}]});
    let expected = [
        "Café Aune | name: Café Aune",
        "Café Aune | outdoor seating: no",
        "Café Aune | music: not stated",
        "Café Aune | opening hours: monday: 9-17",
        "Café Aune | reviews: stars: 2: The soup was cold.",
        "Café Aune | reviews: stars: 2: Nobody came.",
    ];
    assert_eq!(evidence(&Document::of_json(&record)), expected);
}

#[test]
fn what_is_not_text_is_refused() {
    let refusal = |form, bytes: &[u8]| format!("{:#}", Document::parse(Path::new("f"), form, bytes).unwrap_err());
    assert!(refusal(Form::Plain, b"ELF\0\0\x01 Ann sings.").contains("binary"));
    assert!(refusal(Form::Markdown, b"Ann\n\ncaf\xe9").starts_with("f:3: the line is not UTF-8"));
    assert!(refusal(Form::Docx, b"PK").contains("not a whole .docx"));
}
