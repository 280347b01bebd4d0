//! An encoder's `config.json`. Each field that changes the result is honoured or refused.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::WINDOW;

/// RoBERTa counts positions from after its padding index.
pub const ROBERTA_FIRST_POSITION: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Family {
    #[serde(rename = "bert")]
    Bert,
    #[serde(rename = "roberta", alias = "xlm-roberta")]
    Roberta,
    /// DeBERTa-v3 keeps its predecessor's architecture and name.
    #[serde(rename = "deberta-v2")]
    Deberta,
}

#[derive(Deserialize)]
pub struct Config {
    pub model_type: Family,
    pub hidden_size: i64,
    pub num_attention_heads: i64,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f64,
    #[serde(default)]
    pub position_buckets: i64,
    /// What the model's own head tells apart, by the index of each output.
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    max_position_embeddings: i64,
    #[serde(default)]
    max_relative_positions: i64,
    /// Every field, for those of which we run only one value.
    #[serde(skip)]
    fields: Map<String, Value>,
}

/// A field, and whether we compute what its value says. A missing one is null, and means Hugging Face's default.
type Rule<'a> = (&'a str, &'a dyn Fn(&Value) -> bool);

impl Config {
    /// Refuses a variant whose weights would load, and give wrong vectors.
    pub fn read(folder: &Path) -> Result<Self> {
        let bytes = fs::read(folder.join("config.json")).context("config.json")?;
        let fields = serde_json::from_slice(&bytes).context("config.json")?;
        let config = serde_json::from_slice(&bytes).context("the encoder must be a BERT, RoBERTa or DeBERTa-v3")?;
        let config = Self { fields, ..config };
        config.check_encoder()?;
        Ok(config)
    }

    /// The distance at which DeBERTa's last bucket starts.
    pub fn farthest(&self) -> i64 {
        if self.max_relative_positions < 1 { self.max_position_embeddings } else { self.max_relative_positions }
    }

    pub fn check_head(&self) -> Result<()> {
        self.check(&[
            ("pooler_hidden_act", &|value| self.model_type != Family::Deberta || or_default(value, "gelu")),
            ("problem_type", &|value| or_default(value, "single_label_classification")),
        ])
    }

    fn check_encoder(&self) -> Result<()> {
        let (width, heads) = (self.hidden_size, self.num_attention_heads);
        let positions = WINDOW + if self.model_type == Family::Roberta { ROBERTA_FIRST_POSITION } else { 0 };
        self.check(&[
            ("num_attention_heads", &|_| heads > 0 && width % heads == 0),
            ("hidden_act", &|value| or_default(value, "gelu")),
            ("max_position_embeddings", &|_| self.max_position_embeddings >= positions as i64),
            ("is_decoder", &|value| or_default(value, false)),
            ("auto_map", &Value::is_null),
        ])?;
        match self.model_type {
            Family::Deberta => self.check(&[
                ("relative_attention", &|value| *value == true),
                ("position_biased_input", &|value| *value == false),
                ("share_att_key", &|value| *value == true),
                ("pos_att_type", &|value| words(value) == ["c2p", "p2c"]),
                ("norm_rel_ebd", &|value| words(value) == ["layer_norm"]),
                ("position_buckets", &|_| self.position_buckets > 1),
                ("max_relative_positions", &|_| self.farthest() - 1 > self.position_buckets / 2),
                ("conv_kernel_size", &|value| or_default(value, 0)),
                ("type_vocab_size", &|value| or_default(value, 0)),
                ("embedding_size", &|value| or_default(value, width)),
                ("attention_head_size", &|value| or_default(value, width / heads)),
            ]),
            family => self.check(&[
                ("position_embedding_type", &|value| or_default(value, "absolute")),
                ("pad_token_id", &|value| family == Family::Bert || or_default(value, ROBERTA_FIRST_POSITION - 1)),
            ]),
        }
    }

    fn check(&self, rules: &[Rule]) -> Result<()> {
        match rules.iter().find(|(name, is_run)| !is_run(self.fields.get(*name).unwrap_or(&Value::Null))) {
            Some((name, _)) => {
                let value = self.fields.get(*name).map_or("missing".to_owned(), Value::to_string);
                bail!("in config.json, {name} is {value}, which is not supported")
            }
            None => Ok(()),
        }
    }
}

fn or_default(value: &Value, default: impl Into<Value>) -> bool {
    value.is_null() || *value == default.into()
}

/// Sorted, from a list or from a text such as "p2c|c2p".
fn words(value: &Value) -> Vec<String> {
    let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str);
    let mut words: Vec<_> = texts.flat_map(|text| text.split('|')).map(|word| word.trim().to_lowercase()).collect();
    words.sort();
    words
}
