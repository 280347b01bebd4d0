//! Eisner's algorithm: the best dependency tree whose arcs do not cross, so that every subtree is one span.

/// `scores[dependent][head]` scores an arc, and a word's score for itself is its score as the root.
/// Returns each word's head, with `None` for the one root.
pub fn best_tree(scores: &[Vec<f32>]) -> Vec<Option<usize>> {
    let count = scores.len();
    // Both charts are indexed by [head][far end], and hold the best score and where it splits.
    // `whole` is a head with all its dependents up to the far end; in `arc` the far end is its child.
    let mut whole = vec![vec![(0.0f32, 0); count]; count];
    let mut arc = whole.clone();
    for width in 1..count {
        for left in 0..count - width {
            let right = left + width;
            let (inner, split) = best(left..right, |k| whole[left][k].0 + whole[right][k + 1].0);
            arc[left][right] = (inner + scores[right][left], split);
            arc[right][left] = (inner + scores[left][right], split);
            whole[left][right] = best(left + 1..right + 1, |k| arc[left][k].0 + whole[k][right].0);
            whole[right][left] = best(left..right, |k| arc[right][k].0 + whole[k][left].0);
        }
    }

    let mut heads = vec![None; count];
    let Some(last) = count.checked_sub(1) else { return heads };
    let (_, root) = best(0..count, |k| scores[k][k] + whole[k][0].0 + whole[k][last].0);
    let mut pending = vec![(root, 0), (root, last)];
    while let Some((head, end)) = pending.pop() {
        if head != end {
            let child = whole[head][end].1;
            let split = arc[head][child].1;
            heads[child] = Some(head);
            pending.extend([(child, end), (head.min(child), split), (head.max(child), split + 1)]);
        }
    }
    heads
}

fn best(choices: std::ops::Range<usize>, score: impl Fn(usize) -> f32) -> (f32, usize) {
    choices.map(|choice| (score(choice), choice)).max_by(|a, b| a.0.total_cmp(&b.0)).expect("a span has a split")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every assignment of heads, where a word that heads itself is the root.
    fn brute_force(scores: &[Vec<f32>]) -> Vec<Option<usize>> {
        let n = scores.len();
        let is_projective_tree = |heads: &Vec<usize>| {
            let under =
                |word: usize, head| std::iter::successors(Some(word), |&w| Some(heads[w])).take(n).any(|w| w == head);
            let roots: Vec<_> = (0..n).filter(|&w| heads[w] == w).collect();
            roots.len() == 1
                && (0..n).all(|w| under(w, roots[0]) && (w.min(heads[w])..w.max(heads[w])).all(|k| under(k, heads[w])))
        };
        let total = |heads: &Vec<usize>| heads.iter().zip(scores).map(|(&head, row)| row[head]).sum::<f32>();
        let all = (0..n.pow(n as u32)).map(|code| (0..n).map(|word| code / n.pow(word as u32) % n).collect());
        let heads = all.filter(is_projective_tree).max_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
        heads.into_iter().enumerate().map(|(word, head)| (head != word).then_some(head)).collect()
    }

    #[test]
    fn it_finds_the_tree_that_brute_force_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (1..=5).cycle().take(50) {
            let scores: Vec<Vec<f32>> = (0..count).map(|_| (0..count).map(|_| random.f32()).collect()).collect();
            assert_eq!(best_tree(&scores), brute_force(&scores));
        }
    }
}
