//! A trace that another program wrote, which may lack any stage.

use super::{
    Clause, Evidence, Graph, ModelSetup, Opinion, Origin, Outside, Passage, Place, Retrieval, Said, Sent, Sentence,
    Status, Trace, Triple,
};

/// Stands in the header, unless the trace names its model.
const UNNAMED_MODEL: &str = "another program";

impl Trace {
    /// Gives a finished trace the stages that every view needs. It adds no number, and leaves one of ours as it is.
    pub fn fill_missing_stages(&mut self) {
        let Some(verdict) = self.verdict else { return };
        let retrieval = self.retrieval.get_or_insert_with(|| unranked(&self.query.evidence));
        self.graph.get_or_insert_with(|| unparsed(&self.query.claim));
        if self.opinions.0.is_empty() {
            let sent = |(index, sentence): (usize, &Sentence)| Sent {
                index,
                passage: Passage { title: sentence.title.clone(), text: sentence.text.clone() },
            };
            let sentences = retrieval.read().map(sent).collect();
            let outside = Outside { sentences, said: Said::new(verdict.probs), phrases: Vec::new() };
            self.opinions.0.push(Opinion::Outside(outside));
        }
        if self.outside().is_some() && self.setup.model.is_none() {
            self.setup.model =
                Some(ModelSetup { spec: UNNAMED_MODEL.to_owned(), version: None, reads_for_glaf: false });
        }
    }
}

fn unranked(evidence: &Evidence) -> Retrieval {
    let Evidence::Given(passages) = evidence else { return Retrieval::default() };
    let sentence = |(Passage { title, text }, at): (&Passage, u32)| Sentence {
        place: Place(title.clone(), at),
        title: title.clone(),
        text: text.clone(),
        location: None,
        origin: Origin::Given,
        score: 0.0,
        matched: Vec::new(),
        status: Status::Read,
        window: None,
        reworded_from: None,
    };
    Retrieval { sentences: passages.iter().zip(0..).map(sentence).collect(), ..Retrieval::default() }
}

fn unparsed(claim: &str) -> Graph {
    let triple = Triple::whole_sentence(claim, "");
    Graph { clauses: vec![Clause { text: claim.to_owned(), triple }], ..Graph::default() }
}
