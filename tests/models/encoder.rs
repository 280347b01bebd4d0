//! The encoder against Hugging Face's own outputs, which `scripts/reference_vectors.py` recorded.

use std::collections::HashMap;

use hopscope::{
    neural::{
        Backend, Design, Pretrained, Weights,
        tasks::verifier::Entailment,
        transformers::encoder::{Encoder, Tuner},
    },
    trace::{Label, Probs},
};
use serde::Deserialize;

use crate::backend;

#[derive(Deserialize)]
struct Reference {
    pairs: Vec<(String, String)>,
    stride: usize,
    vectors: HashMap<String, Vec<f32>>,
    verdicts: Vec<Probs>,
}

impl Reference {
    fn read() -> Self {
        serde_json::from_str(include_str!("../fixtures/reference_vectors.json")).unwrap()
    }

    fn pairs(&self) -> Vec<(&str, &str)> {
        self.pairs.iter().map(|(first, second)| (&**first, &**second)).collect()
    }
}

/// The length of the difference, as a share of the length of `wanted`.
fn error(actual: &[f32], wanted: &[f32]) -> f32 {
    assert_eq!(actual.len(), wanted.len(), "the tokens differ");
    let squares = actual.iter().zip(wanted).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    (squares / wanted.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

#[test]
fn each_family_matches_hugging_face_in_fp32_and_nearly_on_the_tuned_path() {
    let reference = Reference::read();
    for model in [Pretrained::RANKER, Pretrained::READER, Pretrained::VERIFIER] {
        for (backend, tolerance) in [(Backend::REFERENCE, 0.001), (backend(), 0.1)] {
            let vectors =
                Encoder::load(&model, backend, Tuner::default()).unwrap().vectors(&reference.pairs()).unwrap();
            let sampled: Vec<_> = vectors.into_iter().step_by(reference.stride).collect();
            let error = error(&sampled, &reference.vectors[&*model.name]);
            assert!(error < tolerance, "{} in {} is off by {error}", model.name, backend.precision_name());
        }
    }
}

#[test]
fn the_verifier_gives_hugging_faces_verdicts_whatever_else_is_in_the_batch() {
    // Adapters change nothing until they are trained.
    let untrained = Weights::for_training(backend(), 1, Design::default());
    Entailment::new(&untrained).unwrap();
    let verifier = Entailment::new(&Weights::read(&untrained.to_bytes().unwrap(), backend()).unwrap()).unwrap();
    let reference = Reference::read();
    let pairs = reference.pairs();
    for ((pair, batched), wanted) in pairs.iter().zip(verifier.read(&pairs).unwrap()).zip(&reference.verdicts) {
        let (alone, batched) = (verifier.read(&[*pair]).unwrap()[0].pooled.probs(), batched.pooled.probs());
        for label in Label::ALL {
            assert!((batched.of(label) - wanted.of(label)).abs() < 0.03, "{batched:?} should be {wanted:?}");
            assert!((batched.of(label) - alone.of(label)).abs() < 0.005, "{batched:?} was {alone:?} alone");
        }
    }
}

#[test]
fn a_lone_sequence_gives_the_same_vectors_on_three_cores_as_on_one() {
    let (encoder, reference) =
        (Encoder::load(&Pretrained::VERIFIER, backend(), Tuner::default()).unwrap(), Reference::read());
    for pair in reference.pairs() {
        let [alone, shared] = [1, 3].map(|cores| {
            hopscope::neural::use_threads(cores);
            encoder.vectors(&[pair]).unwrap()
        });
        assert!(error(&shared, &alone) < 1e-4);
    }
}
