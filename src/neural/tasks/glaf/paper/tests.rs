use super::*;
use crate::neural::{
    Backend, Design,
    runtime::{
        by_hand::{Numbers, Vector, dot, plus, softmax, weighted},
        weights::Init,
    },
};

const F: usize = 4;
const NODES: usize = 6;
const POOLS: [usize; 3] = [5, 3, 2];

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// Algorithm 1 of the paper, one node at a time.
fn loss_by_hand(numbers: &Numbers, gold: Label) -> f64 {
    let (claim, mut nodes) = (numbers.rows("claim", 3 * F).remove(0), numbers.rows("triples", 3 * F));
    let key = numbers.times("key", &claim[..2 * F]);
    let mut kept: Vec<(f64, Vector)> = Vec::new();
    for (t, k) in POOLS.into_iter().enumerate() {
        if t > 0 {
            nodes = kept.iter().map(|(_, node)| numbers.times(&format!("split.{}", t - 1), node)).collect(); // 13
        }
        let objects: Vec<Vector> = nodes.iter().map(|node| node[2 * F..].to_vec()).collect();
        let merge = |(node, object): (&Vector, &Vector)| {
            let alpha = softmax(&nodes.iter().map(|other| cosine(object, &other[..F])).collect::<Vec<_>>()); // 4, 5
            let attended = weighted(&alpha, &objects); // 6
            let sum = plus(&numbers.times("fission.own", object), &numbers.times("fission.attended", &attended));
            let updated: Vector = sum.into_iter().map(|x| if x > 0.0 { x } else { 0.01 * x }).collect(); // 7
            numbers.times(&format!("merge.{t}"), &[&node[..2 * F], &updated].concat()) // 8, 9
        };
        let merged: Vec<Vector> = nodes.iter().zip(&objects).map(merge).collect();
        let aggregate = |query: &Vector| {
            let alpha = softmax(&merged.iter().map(|other| cosine(query, other)).collect::<Vec<_>>()); // 10, 11
            weighted(&alpha, &merged) // 12
        };
        kept = merged.iter().map(aggregate).map(|node| (cosine(&key, &node), node)).collect(); // 15
        kept.sort_by(|a, b| b.0.total_cmp(&a.0));
        kept.truncate(k); // 14
    }
    let selection = softmax(&kept.iter().map(|(value, _)| *value).collect::<Vec<_>>()); // 16
    let vote = |(_, node): &(f64, Vector)| {
        let hidden = numbers.dense("vote.hidden", &[node, &claim[2 * F..]].concat());
        softmax(&numbers.dense("vote.output", &hidden.into_iter().map(|x| x.max(0.0)).collect::<Vec<_>>())) // 17
    };
    -weighted(&selection, &kept.iter().map(vote).collect::<Vec<_>>())[gold as usize].ln() // 18, 19
}

#[test]
fn the_loss_and_its_gradients_are_those_of_equations_4_to_19() {
    for gold in Label::ALL {
        let glaf = GlafSwitches { pools: POOLS.to_vec(), ..GlafSwitches::default() };
        let weights = Weights::for_training(Backend::REFERENCE, 1, Design { glaf, ..Design::default() });
        let network = Network::new(&weights, F as i64).unwrap();
        let input = |name, rows| weights.get(name, &[rows, 3 * F as i64], Init::Constant(0.0)).unwrap().0;
        let (claim, triples) = (input("claim", 1), input("triples", NODES as i64));
        let numbers = Numbers::seeded(&weights, gold as u64);
        // A longer scene beside it in the batch would pad it so.
        let (triples, real) = pad(&Tensor::cat(&[&triples, &triples, &claim], 0), &[NODES, NODES + 1]);
        let vectors =
            Vectors { claim: claim.unsqueeze(0), triples: triples.narrow(0, 0, 1), real: real.narrow(0, 0, 1) };
        let loss = network.loss(&vectors, &Targets::new(&[((), gold)])).value;
        numbers.assert_agree(&weights, &loss, |numbers| loss_by_hand(numbers, gold));
    }
}
