//! Every number that the explorer shows, as tables.

use crate::{
    analysis::report::{Cell, Report, Table},
    session::{Record, Session},
    steps::{Moment, Phase},
    trace::{Graph, Join, Loren, Node, Outside, Probs, Reading, Retrieval, Trace},
};

const LABELS: [&str; 3] = ["supports", "refutes", "not enough info"];

/// With several records, each table's title starts with its record's number.
pub fn report(session: &Session, with_attention: bool) -> Report {
    let mut tables = Vec::new();
    for (record, number) in session.records.iter().zip(1..) {
        let of_trace = of_record(record, with_attention).into_iter().filter(|table| !table.rows.is_empty());
        let number = if session.records.len() > 1 { format!("{number}. ") } else { String::new() };
        tables.extend(of_trace.map(|table| Table { title: format!("{number}{}", table.title), ..table }));
    }
    Report { title: super::title(session).to_owned(), tables }
}

fn of_record(record: &Record, with_attention: bool) -> Vec<Table> {
    let trace = &*record.trace;
    let mut tables = vec![check(record), verdict(trace), if_removed(record)];
    tables.extend(trace.retrieval.iter().flat_map(evidence));
    tables.extend(trace.graph.iter().map(triples));
    let moments = Moment::all(trace).into_iter().filter(|moment| with_attention || moment.attention().is_none());
    tables.extend(moments.flat_map(hops));
    tables.extend(trace.loren().into_iter().flat_map(phrases));
    tables.extend(trace.outside().into_iter().flat_map(|outside| model(outside, &trace.query.claim, with_attention)));
    let stages = trace.milliseconds.named().into_iter();
    tables.push(Table::new(
        "Time",
        "",
        &["stage", "milliseconds"],
        stages.map(|(name, time)| vec![text(name), number(time)]),
    ));
    tables
}

fn check(Record { trace, notes, .. }: &Record) -> Table {
    let (query, setup) = (&trace.query, &trace.setup);
    let models = format!("{}, weights {}, {} {}", setup.encoder, setup.weights, setup.device, setup.precision);
    let facts =
        [("claim", &*query.claim), ("evidence", query.evidence.mode()), ("corpus", &setup.corpus), ("models", &models)];
    let edits = query.edits.iter().zip(1..).map(|(edit, nth)| vec![text(format!("edit {nth}")), text(edit)]);
    let notes = notes.iter().map(|(spot, note)| vec![text(format!("note at {spot}")), text(note)]);
    Table::new(
        "Check",
        "",
        &["what", "value"],
        facts.into_iter().map(|(name, value)| vec![text(name), text(value)]).chain(edits).chain(notes),
    )
}

fn verdict(trace: &Trace) -> Table {
    let rows = trace.verdict.map(|verdict| ("verdict", 1.0, verdict.probs)).into_iter().chain(trace.mix());
    judged(
        "Verdict",
        &["verifier", "weight"],
        rows.map(|(name, weight, probs)| (vec![text(name), number(weight)], probs)),
    )
}

fn if_removed(record: &Record) -> Table {
    let headline = record.trace.verdict.map(|verdict| verdict.probs);
    let rows = record.if_removed.iter().map(|(removal, probs)| {
        (
            vec![text(removal.name()), maybe(headline.map(|verdict| probs.of(verdict.label()) - verdict.confidence()))],
            *probs,
        )
    });
    judged("If removed", &["without", "change in the verdict's label"], rows)
}

fn evidence(retrieval: &Retrieval) -> [Table; 2] {
    let pages = retrieval
        .pages
        .iter()
        .map(|page| vec![text(&page.title), text(page.origin.name()), maybe(page.bm25), text(page.matched.join(" "))]);
    let sentences = retrieval.sentences.iter().zip(1..).map(|(sentence, nth)| {
        let place = sentence.location.clone().unwrap_or_else(|| format!("{}:{}", sentence.place.0, sentence.place.1));
        let status = format!("{:?}", sentence.status).to_lowercase();
        vec![
            text(nth),
            text(status),
            number(sentence.score),
            text(sentence.origin.name()),
            text(place),
            text(sentence.titled()),
        ]
    });
    [
        Table::new("Pages", "", &["page", "found by", "BM25", "matched words"], pages),
        Table::new(
            "Sentences",
            "The score is the ranker's logit.",
            &["sentence", "status", "score", "found by", "place", "text"],
            sentences,
        ),
    ]
}

fn triples(graph: &Graph) -> Table {
    let clauses = graph.clauses.iter().zip(1..).map(|(clause, nth)| (format!("claim {nth}"), &clause.triple));
    let named = clauses.chain(graph.nodes.iter().map(|node| (node.id.to_string(), &node.triple)));
    let rows = named
        .map(|(name, triple)| [text(name)].into_iter().chain(triple.parts().map(|part| text(&part.text))).collect());
    Table::new("Triples", "", &["node", "subject", "relation", "object"], rows)
}

fn hops(moment: Moment) -> Vec<Table> {
    let (title, nodes) = (format!("GLAF, {}", moment.name()), moment.in_play());
    if let Some(attention) = moment.attention() {
        let mut rows = Vec::new();
        for (row, node) in nodes.iter().enumerate() {
            let edge = |to: String, weight: f32, score: f32| {
                let ratio = attention.ratio_to_uniform(row, weight);
                vec![text(format!("{} to {to}", node.id)), number(weight), number(ratio), number(score)]
            };
            let cells = moment.columns().into_iter().zip(&attention.weights[row]).zip(&attention.scores[row]);
            rows.extend(cells.map(|((to, weight), score)| edge(to.id.to_string(), *weight, *score)));
            rows.extend(attention.axes.iter().map(|axes| edge("none".to_owned(), axes.none[row], 0.0)));
        }
        rows.push(vec![text("scale"), maybe(None), maybe(None), number(attention.scale)]);
        return vec![Table::new(&title, "", &["edge", "weight", "ratio to uniform", "score"], rows)];
    }
    if moment.step.phase == Phase::Chain {
        let hop = |node: &Node, join: &Join| {
            vec![
                text(node.id),
                text(join.round + 1),
                text(join.by),
                text(format!("{} to {}", join.from, join.to)),
                number(join.weight),
            ]
        };
        let rows = nodes.iter().flat_map(|node| node.joins.iter().map(|join| hop(node, join)));
        return vec![Table::new(&title, "", &["chain", "round", "joined by", "edge", "weight"], rows)];
    }
    if let Some(round) = moment.round().filter(|_| moment.step.phase == Phase::Pooling) {
        let rows = nodes.iter().zip(&round.pooling).map(|(node, pooled)| {
            let fate = if pooled.pinned {
                "pinned"
            } else if pooled.kept {
                "kept"
            } else {
                "dropped"
            };
            vec![text(node.id), text(fate), number(pooled.score), number(pooled.share), maybe(pooled.margin)]
        });
        return vec![Table::new(&title, "", &["node", "fate", "score", "share", "margin"], rows)];
    }
    let votes = nodes
        .iter()
        .zip(&moment.hops.votes)
        .map(|(node, vote)| (vec![text(node.id), maybe(vote.pooled), number(vote.share)], vote.probs));
    let votes = votes.chain([(vec![text("mixed"), maybe(None), number(1.0)], moment.hops.probs)]);
    let readings = moment.hops.readings.iter().map(|reading| (vec![read(reading)], reading.probs));
    vec![
        judged(&title, &["node", "pooled", "share"], votes),
        judged(&format!("{title}: the encoder's readings"), &["sentences"], readings),
    ]
}

fn phrases(loren: &Loren) -> [Table; 4] {
    let name = |index: usize| format!("{} {}", index + 1, loren.phrases[index].probe.text);
    let verdicts = loren.phrases.iter().enumerate().map(|(index, phrase)| {
        let (answer, confidence) = phrase.answer.as_ref().map(|answer| (&*answer.text, answer.confidence)).unzip();
        (
            vec![
                text(name(index)),
                text(answer.unwrap_or_default()),
                maybe(confidence),
                maybe((!loren.rounds.is_empty()).then_some(phrase.attention)),
            ],
            phrase.probs,
        )
    });
    let logic = (vec![text("soft logic"), text(""), maybe(None), maybe(None)], loren.logic);
    let premises = loren.phrases.iter().enumerate();
    let premises = premises
        .filter_map(|(index, phrase)| Some((vec![text(name(index)), text(&phrase.premise)], phrase.premise_probs?)));
    let rounds = loren.rounds.iter().zip(1..).flat_map(|(round, nth)| {
        let named = round.phrases.iter().enumerate().map(|(index, probs)| (name(index), *probs));
        named
            .chain([("claim".to_owned(), round.claim)])
            .map(move |(name, probs)| (vec![text(format!("round {nth}: {name}"))], probs))
    });
    let readings = loren.readings.iter().map(|(reading, share)| (vec![read(reading), number(*share)], reading.probs));
    let note = loren.corrected.as_ref().map(|claim| format!("Corrected: {claim}")).unwrap_or_default();
    [
        Table {
            note,
            ..judged(
                "LOREN, phrases",
                &["phrase", "answer", "reader's confidence", "attention"],
                verdicts.chain([logic]),
            )
        },
        judged("LOREN, local premises", &["phrase", "premise"], premises),
        judged("LOREN, decoding", &["step"], rounds),
        judged("LOREN, the encoder's readings", &["sentences", "share"], readings),
    ]
}

/// A table whose rows end in a label and its three probabilities.
fn model(outside: &Outside, claim: &str, with_attention: bool) -> Vec<Table> {
    let said = &outside.said;
    let warnings = said.warnings.iter().map(|warning| vec![text("warning"), text(warning)]);
    let rationale = said.rationale.iter().map(|rationale| vec![text("rationale"), text(rationale)]);
    let spans = said.spans.iter().map(|marked| vec![text("points at"), text(outside.words_of(marked, claim))]);
    let phrases = outside.phrases.iter().map(|phrase| (vec![text(&phrase.text)], phrase.probs));
    let reruns = outside.phrases.iter().map(|phrase| (vec![text(&phrase.claim)], phrase.without));
    let mut tables = vec![
        Table::new("The model's answer", "", &["what", "value"], warnings.chain(rationale).chain(spans)),
        judged("Phrases, by reruns", &["phrase"], phrases),
        judged("Reruns without a phrase", &["claim"], reruns),
    ];
    for matrix in said.attention.iter().filter(|_| with_attention) {
        let columns: Vec<_> = ["row"].into_iter().chain(matrix.columns.iter().map(String::as_str)).collect();
        let row = |(name, weights): (&String, &Vec<f32>)| {
            [text(name)].into_iter().chain(weights.iter().copied().map(number)).collect()
        };
        tables.push(Table::new(
            &format!("Attention: {}", matrix.name),
            "",
            &columns,
            matrix.rows.iter().zip(&matrix.weights).map(row),
        ));
    }
    tables
}

fn judged(title: &str, columns: &[&str], rows: impl Iterator<Item = (Vec<Cell>, Probs)>) -> Table {
    let rows = rows.map(|(cells, probs)| {
        cells.into_iter().chain([text(probs.label())]).chain(probs.to_array().map(number)).collect()
    });
    Table::new(title, "", &[columns, &["label"], &LABELS].concat(), rows)
}

fn read(reading: &Reading) -> Cell {
    text(reading.sentences.iter().map(|index| (index + 1).to_string()).collect::<Vec<_>>().join(" and "))
}

fn text(value: impl ToString) -> Cell {
    Cell::Text(value.to_string())
}

fn number(value: f32) -> Cell {
    maybe(Some(value))
}

fn maybe(value: Option<f32>) -> Cell {
    Cell::Number(value.map(f64::from))
}
