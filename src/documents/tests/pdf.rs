//! PDFs written out by hand, one fault of layout in each.

use super::*;

/// Each page is what stands between BT and ET. One that starts with "!" claims to be compressed, and is not.
fn pdf(pages: &[&str]) -> Document {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!(
            "<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>",
            pages.len()
        ),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for page in pages {
        let (content, filter) =
            (format!("BT /F 12 Tf 14 TL {page} ET"), if page.starts_with('!') { "/Filter/FlateDecode" } else { "" });
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2));
        objects.push(format!("<</Length {}{filter}>>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (count, start) = (objects.len() + 1, file.len());
    parsed(
        Form::Pdf,
        format!("{file}xref\n0 {count}\n{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF"),
    )
}

fn at(x: u32, y: u32, words: &str) -> String {
    format!("1 0 0 1 {x} {y} Tm ({words}) Tj ")
}

#[test]
fn every_operator_that_shows_text_is_read() {
    let page = "72 700 Td (The mayor was) Tj (never) ' 0 0 (seen to) \" T* [(ta)20(ke)-300(bribes.)] TJ";
    assert_eq!(evidence(&pdf(&[page])), ["The mayor was never seen to take bribes."]);
}

#[test]
fn a_sentence_runs_on_past_a_footnote_a_page_number_and_a_running_head() {
    let head = at(72, 760, "Town Gazette");
    let first = head.clone()
        + &at(72, 140, "The inquiry met twice. Nobody there believed")
        + "/F 8 Tf "
        + &at(72, 100, "The minutes are lost.")
        + "/F 12 Tf "
        + &at(300, 40, "1");
    let second = head + &at(72, 700, "Ann Crane sold the water-") + &at(72, 686, "works.") + &at(300, 40, "2");
    let document = pdf(&[&first, &second]);
    let expected = [
        "The inquiry met twice.",
        "Nobody there believed Ann Crane sold the waterworks.",
        "The minutes are lost.",
        "Town Gazette",
    ];
    assert_eq!(evidence(&document), expected);
}

#[test]
fn columns_that_are_drawn_across_are_read_downwards() {
    let rows = [
        ["The mill was built by", "The pier was built by"],
        ["Ann Crane. Nobody has", "Bo Lind. Ships still"],
        ["used the wheel since.", "tie up there today."],
    ];
    let page: String =
        rows.iter().zip([700, 686, 672]).map(|([left, right], y)| at(72, y, left) + &at(300, y, right)).collect();
    let expected = [
        "The mill was built by Ann Crane.",
        "Nobody has used the wheel since.",
        "The pier was built by Bo Lind.",
        "Ships still tie up there today.",
    ];
    assert_eq!(evidence(&pdf(&[&page])), expected);
}

#[test]
fn a_damaged_page_is_named_and_the_others_are_read() {
    let document = pdf(&[&at(72, 700, "Ann sings."), "!72 700 Td (Cy paints.) Tj", &at(72, 700, "Bo dances.")]);
    assert_eq!(evidence(&document), ["Ann sings.", "Bo dances."]);
    assert_eq!(document.warnings, ["f: page 2: it has no text, so it is blank or damaged"]);
}
