use super::*;
use crate::neural::{
    Backend, Design, Logic,
    runtime::{
        by_hand::{Numbers, Vector, plus, softmax, weighted},
        weights::Init,
    },
};

const WIDTH: usize = 8;
/// The tokens of the global pass, and of each phrase's.
const LENGTHS: [usize; 4] = [3, 2, 1, 2];
const GUMBEL: [[f64; 3]; 3] = [[0.3, -0.2, 1.1], [2.0, 0.1, -0.5], [-0.4, 0.9, 0.2]];
const LOCAL: [[f32; 3]; 3] = [[0.7, 0.1, 0.2], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]];
const LAMBDA: f64 = 0.4;

struct Phrases {
    global: Vector,
    culprit: Vector,
    attention: Vector,
    posteriors: Vec<Vector>,
    /// The Gumbel-softmax of each.
    relaxed: Vec<Vector>,
}

fn verdict(numbers: &Numbers, layer: &str, input: &[f64]) -> Vector {
    softmax(&numbers.times("labels", &numbers.dense(layer, input).into_iter().map(f64::tanh).collect::<Vec<_>>()))
}

fn phrases_by_hand(numbers: &Numbers, gold: Label) -> Phrases {
    let mut tokens = numbers.rows("tokens", WIDTH).into_iter();
    let [global, locals @ ..] = LENGTHS.map(|length| {
        let of_pass: Vec<_> = tokens.by_ref().take(length).collect();
        weighted(
            &softmax(&of_pass.iter().map(|token| numbers.dense("pooling", token)[0]).collect::<Vec<_>>()),
            &of_pass,
        )
    });
    let attention =
        softmax(&locals.each_ref().map(|local| numbers.times("attention", &[&global[..], local].concat())[0]));
    let label = &numbers.rows("labels", WIDTH / 4)[gold as usize];
    let posteriors = locals.each_ref().map(|local| verdict(numbers, "phrase", &[&label[..], local, &global].concat()));
    let relax = |(posterior, noise): (&Vector, [f64; 3])| {
        softmax(&plus(&posterior.iter().map(|q| q.ln()).collect::<Vec<_>>(), &noise))
    };
    let relaxed = posteriors.iter().zip(GUMBEL).map(relax).collect();
    Phrases { culprit: weighted(&attention, &locals), global, attention, posteriors: posteriors.into(), relaxed }
}

/// A straight-through sample has the value of the hard one, and moves as the relaxed one does from `start`.
fn loss_by_hand(numbers: &Numbers, start: &Phrases, prior: Prior, gold: Label) -> f64 {
    let Phrases { global, culprit, posteriors, relaxed, .. } = phrases_by_hand(numbers, gold);
    let mut slots = [1.0, 0.0, 0.0].repeat(SLOTS);
    for (at, (now, then)) in relaxed.iter().zip(&start.relaxed).enumerate() {
        for label in 0..3 {
            slots[3 * at + label] =
                f64::from(then.iter().all(|&other| other <= then[label])) + now[label] - then[label];
        }
    }
    let claim = verdict(numbers, "claim", &[culprit, global, slots].concat());

    let is_foremost = |at: usize| start.attention.iter().all(|&other| other <= start.attention[at]);
    let prior_of = |at: usize| match prior {
        Prior::Nli => LOCAL[at].map(f64::from),
        Prior::Pseudo if is_foremost(at) => [0.0, 1.0, 0.0],
        Prior::Pseudo => [0.5, 0.0, 0.5],
        _ => [1.0 / 3.0; 3],
    };
    let kl = |from: &[f64], to: &[f64]| -> f64 {
        from.iter().zip(to).filter(|(a, _)| **a > 0.0).map(|(a, b)| a * (a / b).ln()).sum()
    };
    let from_prior: f64 = posteriors.iter().enumerate().map(|(at, posterior)| kl(&prior_of(at), posterior)).sum();
    let supports: f64 = posteriors.iter().map(|posterior| posterior[0]).product();
    let refutes = 1.0 - posteriors.iter().map(|posterior| 1.0 - posterior[1]).product::<f64>();
    let from_logic = kl(&[supports, refutes, 1.0 - supports - refutes], &claim);
    (1.0 - LAMBDA) * (-claim[gold as usize].ln() + from_prior / 24.0) + LAMBDA * from_logic / 3.0
}

#[test]
fn the_loss_and_its_gradients_are_the_papers_with_each_prior() {
    for (prior, gold) in
        [(Prior::Nli, Label::Supports), (Prior::Pseudo, Label::Refutes), (Prior::Uniform, Label::NotEnoughInfo)]
    {
        let loren = LorenSwitches { lambda: LAMBDA, prior, logic: Logic::Soft };
        let weights = Weights::for_training(Backend::REFERENCE, 1, Design { loren, ..Design::default() });
        let network = Network::new(&weights, WIDTH as i64).unwrap();
        let tokens = weights.get("tokens", &[8, WIDTH as i64], Init::Constant(0.0)).unwrap();
        let numbers = Numbers::seeded(&weights, gold as u64);
        let gumbel = matrix(GUMBEL.as_flattened().iter().map(|&noise| noise as f32), 3).unsqueeze(0);
        let loss = network.loss(&network.pool(&tokens, &LENGTHS, &[3]), &[(&LOCAL.map(Probs::from), gold)], &gumbel);
        let start = phrases_by_hand(&numbers, gold);
        numbers.assert_agree(&weights, &loss.value, |numbers| loss_by_hand(numbers, &start, prior, gold));
    }
}
