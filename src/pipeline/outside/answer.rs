//! Reads the line with which a program answers.

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Question, excerpt, label_named};
use crate::trace::{Label, Marked, Matrix, Probs, Said, Span};

/// How far from 1 rounded probabilities may add up.
const SUM_TOLERANCE: f64 = 0.02;

pub type Fields = Map<String, Value>;

/// Fails if the program has lost track of the questions.
pub fn fields_of(line: &[u8], id: u64) -> Result<Fields> {
    let shown = || excerpt(&String::from_utf8_lossy(line));
    let mut fields: Fields = serde_json::from_slice(line)
        .ok()
        .with_context(|| format!("wrote a line that is no JSON object (its log belongs on stderr): {}", shown()))?;
    fields.retain(|_, value| !value.is_null());
    let has_id = fields.get("id").is_some_and(|given| *given == id || given.as_str() == Some(&id.to_string()));
    ensure!(has_id, "answered without the question's id, {id}: {}", shown());
    Ok(fields)
}

pub fn said(mut fields: Fields, question: &Question) -> Result<Said> {
    let probs = match (fields.get("probs"), fields.get("label")) {
        (Some(probs), _) => {
            probs_of(probs).with_context(|| format!("gave the probs {}", excerpt(&probs.to_string())))?
        }
        (None, Some(Value::String(name))) => Probs::certain(label_of(name).context("gave an unknown label")?),
        (None, Some(other)) => bail!("gave the label {}, which is no name", excerpt(&other.to_string())),
        (None, None) => bail!("answered with neither probs nor a label"),
    };
    let mut said = Said::new(probs);
    let is_within = |marked: &Marked| {
        let text = marked.sentence.map_or(Some(&question.claim), |at| Some(&question.sentences.get(at)?.text));
        !marked.span.is_empty() && text.is_some_and(|text| Span::whole(text).contains(marked.span))
    };
    said.rationale = extra(&mut fields, "rationale", &mut said.warnings);
    said.spans = extra(&mut fields, "spans", &mut said.warnings).unwrap_or_default();
    said.attention = extra(&mut fields, "attention", &mut said.warnings).unwrap_or_default();
    for Marked { span, .. } in said.spans.extract_if(.., |marked| !is_within(marked)) {
        said.warnings
            .push(format!("the span from {} to {} is left out: it is not within its text", span.start, span.end));
    }
    for Matrix { name, .. } in said.attention.extract_if(.., |matrix| !matrix.is_full()) {
        said.warnings.push(format!("the matrix {name:?} is left out: it needs a number for each row and column"));
    }
    Ok(said)
}

/// What only explains a verdict does not cost it.
fn extra<T: DeserializeOwned>(fields: &mut Fields, name: &str, warnings: &mut Vec<String>) -> Option<T> {
    let read = serde_json::from_value(fields.remove(name)?);
    read.map_err(|fault| warnings.push(format!("\"{name}\" is left out: {}", excerpt(&fault.to_string())))).ok()
}

fn label_of(name: &str) -> Result<Label> {
    label_named(name).with_context(|| format!("{:?} is none of SUPPORTS, REFUTES and NOT ENOUGH INFO", excerpt(name)))
}

fn probs_of(value: &Value) -> Result<Probs> {
    let named: Vec<_> = match value {
        Value::Object(named) => {
            named.iter().map(|(name, share)| Ok((label_of(name)?, share))).collect::<Result<_>>()?
        }
        Value::Array(listed) if listed.len() == Label::ALL.len() => Label::ALL.into_iter().zip(listed).collect(),
        _ => bail!("they must be an object with supports, refutes and nei, or a list of those three"),
    };
    let mut shares = [0.0; 3];
    for (label, share) in named {
        shares[label as usize] += share.as_f64().filter(|share| *share >= 0.0).context("each must be from 0 to 1")?;
    }
    let total: f64 = shares.iter().sum();
    ensure!((total - 1.0).abs() <= SUM_TOLERANCE, "they add up to {total:.2}, and not to 1");
    Ok(shares.map(|share| (share / total) as f32).into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(answer: Value) -> Result<Said> {
        said(answer.as_object().unwrap().clone(), &Question { claim: "Zoë sings.".into(), sentences: Vec::new() })
    }

    #[test]
    fn a_verdict_may_come_in_each_usual_form() {
        let probs = |answer| read(answer).unwrap().probs.to_array();
        assert_eq!(probs(json!({"probs": {"neutral": 0.25, "ENTAILMENT": 0.75}})), [0.75, 0.0, 0.25]);
        assert_eq!(probs(json!({"probs": [0.25, 0.5, 0.25], "label": "SUPPORTS"})), [0.25, 0.5, 0.25]);
        assert_eq!(probs(json!({"label": "not supported"})), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn a_bad_verdict_is_refused_with_its_cause() {
        let cases = [
            (json!({}), "neither probs nor a label"),
            (json!({"label": 1}), "no name"),
            (json!({"label": "maybe"}), "none of SUPPORTS"),
            (json!({"probs": [0.5, 0.5]}), "a list of those three"),
            (json!({"probs": [2.0, -1.0, 0.0]}), "from 0 to 1"),
            (json!({"probs": {"supports": 0.7}}), "add up to 0.70"),
        ];
        for (answer, fault) in cases {
            assert!(format!("{:#}", read(answer).unwrap_err()).contains(fault), "{fault}");
        }
    }

    #[test]
    fn a_bad_extra_is_left_out_with_a_warning() {
        let spans = json!([{"start": 0, "end": 10}, {"start": 0, "end": 11}, {"sentence": 0, "start": 0, "end": 1}]);
        let attention = json!([{"name": "a", "rows": ["x"], "columns": ["y", "z"], "weights": [[1.0]]}]);
        let said = read(json!({"label": "SUPPORTS", "rationale": 7, "spans": spans, "attention": attention})).unwrap();
        assert_eq!((said.spans.len(), said.attention.len(), said.warnings.len()), (1, 0, 4));
    }
}
