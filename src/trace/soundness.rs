//! A trace's parts refer to each other by index. One that comes from a file is checked before anything follows those.

use std::fmt::Display;

use anyhow::{Result, ensure};

use super::{AnswerSource, Attention, Graph, Hops, Loren, NodeId, Reading, TRACE_FORMAT, Trace};

/// For any stored file, whose format may be no later than the one that this release writes.
pub fn refuse_newer(file: impl Display, format: u32, known: u32) -> Result<()> {
    ensure!(format <= known, "{file} has format {format}, from a newer hopscope: upgrade to use it");
    Ok(())
}

impl Trace {
    pub fn check_soundness(&self) -> Result<()> {
        refuse_newer("it", self.format, TRACE_FORMAT)?;
        let (Some(retrieval), Some(graph), Some(_)) = (&self.retrieval, &self.graph, self.verdict) else {
            anyhow::bail!("it is not finished");
        };
        let sentences = retrieval.sentences.len();
        self.query.validate()?;
        ensure!(is_sound(graph, sentences), "its graph refers to something that it lacks");
        if let Some(glaf) = self.glaf() {
            let are_sound = glaf.clauses.iter().all(|hops| are_sound(hops, graph.nodes.len(), sentences));
            ensure!(are_sound && glaf.clauses.len() == graph.clauses.len(), "its hops do not fit its graph");
        }
        ensure!(self.loren().into_iter().all(|loren| fits(loren, sentences)), "its phrases do not fit its sentences");
        ensure!(self.outside().is_none_or(|outside| outside.is_sound(sentences)), "its model's answer is damaged");
        Ok(())
    }
}

fn is_sound(graph: &Graph, sentences: usize) -> bool {
    let ids = graph.nodes.iter().map(|node| node.id).chain(graph.dropped.iter().map(|(id, _)| NodeId::from(*id)));
    let mut entities = graph.nodes.iter().flat_map(|node| [node.subject, node.object].into_iter().chain(node.bridge));
    let ends = graph.nodes.iter().flat_map(|node| &node.joins).flat_map(|join| [join.from, join.to]);
    let mut sources = ids
        .flat_map(NodeId::triples)
        .chain(ends)
        .map(|id| id.sentence)
        .chain(graph.parses.iter().map(|parse| parse.sentence));
    !graph.clauses.is_empty()
        && entities.all(|entity| entity < graph.entities.len())
        && sources.all(|at| at < sentences)
}

fn are_sound(hops: &Hops, nodes: usize, sentences: usize) -> bool {
    let rounds_fit = hops.rounds.iter().all(|round| {
        let count = round.nodes.len();
        let fits = |attention: &Attention| {
            let (rows, columns) = attention.axes_among(&round.nodes);
            let is_full =
                |cells: &Vec<Vec<f32>>| cells.len() == rows.len() && cells.iter().all(|row| row.len() == columns.len());
            is_full(&attention.weights)
                && is_full(&attention.scores)
                && [rows, columns].iter().all(|axis| !axis.is_empty() && axis.iter().all(|&node| node < nodes))
                && attention.axes.iter().all(|axes| axes.none.len() == rows.len())
        };
        fits(&round.fission)
            && fits(&round.aggregation)
            && round.pooling.len() == count
            && count > 0
            && round.nodes.iter().all(|&node| node < nodes)
    });
    rounds_fit
        && hops.votes.iter().all(|vote| vote.node < nodes)
        && (!hops.is_by_attention() || hops.votes.len() == hops.readings.len())
        && hops.readings.iter().all(|reading| reads(reading, sentences))
}

fn fits(loren: &Loren, sentences: usize) -> bool {
    let mut answers = loren.phrases.iter().flat_map(|phrase| phrase.answer.iter().chain(&phrase.guess));
    answers.all(|answer| match answer.source {
        AnswerSource::Text { sentence, .. } | AnswerSource::Title { sentence } => sentence < sentences,
        AnswerSource::Generated | AnswerSource::Edit => true,
    }) && loren.rounds.iter().all(|round| round.phrases.len() == loren.phrases.len())
        && loren.readings.iter().all(|(reading, _)| reads(reading, sentences))
}

fn reads(reading: &Reading, sentences: usize) -> bool {
    reading.sentences.iter().all(|&at| at < sentences)
}
