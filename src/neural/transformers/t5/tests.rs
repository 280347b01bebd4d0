use super::*;

/// What `scripts/tiny_models.py` recorded.
#[derive(Deserialize)]
struct Reference {
    sources: Vec<String>,
    targets: Vec<String>,
    loss: f64,
    greedy: Vec<Vec<String>>,
    beams: Vec<Vec<String>>,
}

#[test]
fn the_loss_and_both_searches_match_hugging_face() {
    let wanted: Reference = serde_json::from_str(include_str!("../../../../tests/fixtures/tiny/t5.json")).unwrap();
    let t5 =
        T5::load(&Pretrained::find("tests/fixtures/tiny/t5").unwrap(), Backend::REFERENCE, Tuner::default()).unwrap();
    let loss = t5.loss(&wanted.sources, &wanted.targets.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert!((loss.value.double_value(&[]) - wanted.loss).abs() < 1e-3, "{} should be {}", loss.value, wanted.loss);

    let write = |search| -> Vec<Vec<_>> {
        let written = t5.write(&wanted.sources, search).unwrap().into_iter();
        written.map(|texts| texts.into_iter().map(|(text, _)| text).collect()).collect()
    };
    let greedy =
        Search { beams: 1, max_tokens: 12, length_penalty: 1.0, repetition_penalty: 1.0, may_repeat_trigrams: false };
    assert_eq!(write(greedy), wanted.greedy);
    let beams = Search { beams: 3, length_penalty: 1.2, repetition_penalty: 1.2, may_repeat_trigrams: true, ..greedy };
    assert_eq!(write(beams), wanted.beams);
}
