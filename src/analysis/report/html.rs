//! A report as one page that runs no script and loads nothing.

use super::{Report, Table, escape::escaped, plots};

const STYLE: &str = "
:root { color-scheme: light dark; --accent: #3178c6; --line: #8884; --muted: #777; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin: 2.4rem 0 .2rem; }
p { color: var(--muted); margin: 0 0 .8rem; overflow-wrap: anywhere; }
section { overflow-x: auto; }
table { border-collapse: collapse; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
td:first-child { white-space: nowrap; }
td:last-child { overflow-wrap: anywhere; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
svg { display: block; max-width: 100%; height: auto; margin-bottom: 1rem; fill: currentColor; font-size: 13px; }
.bar { fill: var(--accent); }
.range { stroke: currentColor; stroke-width: 1.5; }
.grid { stroke: var(--line); }
.ideal { stroke: var(--muted); stroke-dasharray: 4 4; }
";

pub fn document(report: &Report) -> String {
    let (title, sections) = (escaped(&report.title), report.tables.iter().map(section).collect::<String>());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{sections}</body>\n</html>\n"
    )
}

fn section(table: &Table) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let cell = |(column, text): (usize, &String)| {
            let class = if table.is_text(column) { "" } else { " class=\"number\"" };
            format!("<{tag}{class}>{}</{tag}>", escaped(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let body: String =
        table.rows.iter().map(|cells| row("td", cells.iter().map(ToString::to_string).collect())).collect();
    let (title, note, head) = (escaped(&table.title), escaped(&table.note), row("th", table.columns.clone()));
    let plot = table.plot.as_ref().map(|plot| plots::svg(&title, plot)).unwrap_or_default();
    format!("<section>\n<h2>{title}</h2>\n<p>{note}</p>\n{plot}<table>\n{head}{body}</table>\n</section>\n")
}
