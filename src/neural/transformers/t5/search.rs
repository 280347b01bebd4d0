//! Beam search, of which greedy decoding is the case of one beam.

use anyhow::Result;
use tch::Device;

use super::{END, START, T5};
use crate::neural::runtime::{
    gpu, interrupt,
    tensors::{indices, rows},
};

#[derive(Clone, Copy)]
pub struct Search {
    pub beams: usize,
    pub max_tokens: usize,
    /// A finished text's log probability is divided by its length to this power.
    pub length_penalty: f32,
    /// The log probability of a token that the text has already is multiplied by this.
    pub repetition_penalty: f32,
    pub may_repeat_trigrams: bool,
}

#[derive(Clone)]
struct Beam {
    ids: Vec<u32>,
    score: f32,
}

impl T5 {
    /// For each source, as many texts as there are beams, best first, each with its probability.
    pub fn write(&self, sources: &[String], search: Search) -> Result<Vec<Vec<(String, f32)>>> {
        let (_guard, cancel) = (tch::no_grad_guard(), interrupt::watched());
        let _turn = gpu::take_turn(self.device);
        let (memory, mut past) = (self.encode(sources)?, Vec::new());
        // The beams of a source start alike, so only its first counts.
        let start = |row: usize| Beam {
            ids: vec![START],
            score: if row.is_multiple_of(search.beams) { 0.0 } else { f32::MIN },
        };
        let mut beams: Vec<_> = (0..sources.len() * search.beams).map(start).collect();
        let mut finished = vec![Vec::<Beam>::new(); sources.len()];
        for length in 1..=search.max_tokens {
            anyhow::ensure!(!cancel.is_cancelled(), "cancelled");
            let last = indices(beams.iter().map(|beam| beam.ids[length - 1] as usize)).unsqueeze(1).to(self.device);
            let chances = self.output.of(&self.decode(&last, &memory, &mut past)).log_softmax(-1, None);
            // A penalty can pass over no more tokens than the text has.
            let (chances, tokens) = chances.topk((2 * search.beams + length) as i64, -1, true, true);
            let [chances, tokens] = [chances, tokens].map(|best| rows(&best.to(Device::Cpu)));
            let mut next = Vec::new();
            for (source, finished) in finished.iter_mut().enumerate() {
                let mut grown = Vec::new();
                for row in source * search.beams..(source + 1) * search.beams {
                    let options = tokens[row].iter().zip(&chances[row]);
                    grown.extend(options.map(|(&token, &chance)| (row, beams[row].with(token as u32, chance, search))));
                }
                grown.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
                let has_ended = |beam: &Beam| beam.ids[length] == END;
                if finished.len() < search.beams {
                    let best = grown[..search.beams].iter().map(|(_, beam)| beam);
                    finished.extend(best.filter(|beam| has_ended(beam) || length == search.max_tokens).cloned());
                }
                next.extend(grown.into_iter().filter(|(_, beam)| !has_ended(beam)).take(search.beams));
            }
            if finished.iter().all(|beams| beams.len() >= search.beams) {
                break;
            }
            let parents = indices(next.iter().map(|(row, _)| *row)).to(self.device);
            past.iter_mut().flatten().for_each(|seen| *seen = seen.index_select(0, &parents));
            beams = next.into_iter().map(|(_, beam)| beam).collect();
        }
        let merit = |beam: &Beam| beam.score / (beam.ids.len() as f32 - 1.0).powf(search.length_penalty);
        let texts = |mut finished: Vec<Beam>| {
            finished.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            finished
                .iter()
                .take(search.beams)
                .map(|beam| Ok((self.tokenizer.text(&beam.ids)?, beam.score.exp())))
                .collect()
        };
        finished.into_iter().map(texts).collect()
    }
}

impl Beam {
    fn with(&self, token: u32, chance: f32, search: Search) -> Self {
        let ids = [&self.ids[..], &[token]].concat();
        let chance = match ids.last_chunk::<3>() {
            Some(end) if !search.may_repeat_trigrams && self.ids.windows(3).any(|trigram| trigram == end) => f32::MIN,
            _ if self.ids.contains(&token) => chance * search.repetition_penalty,
            _ => chance,
        };
        Self { ids, score: self.score + chance }
    }
}
