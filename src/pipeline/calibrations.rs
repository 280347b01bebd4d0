//! The two built-in calibrations, and the files that `hopscope train calibration` writes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    files::{file_name, read_text},
    trace::{Calibration, PLAIN, refuse_newer},
};

const FORMAT: u32 = 1;
const BUILT_IN: [(&str, &str); 2] = [
    (PLAIN, include_str!("../../assets/calibrations/plain.json")),
    ("fever", include_str!("../../assets/calibrations/fever.json")),
];

/// With the name that the header shows.
pub type NamedCalibration = (String, Calibration);

/// The rest of the file is its card.
#[derive(Serialize, Deserialize)]
struct File {
    hopscope_calibration: u32,
    #[serde(flatten)]
    calibration: Calibration,
}

/// "plain", "fever" or a file.
pub fn open_calibration(name: &str) -> Result<NamedCalibration> {
    let path = Path::new(name);
    let (shown, text) = match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((known, text)) => ((*known).to_owned(), (*text).to_owned()),
        None => (file_name(path), read_text(path).context("--calibration takes plain, fever or a file")?),
    };
    let file: File =
        serde_json::from_str(&text).with_context(|| format!("{name} is not from `hopscope train calibration`"))?;
    refuse_newer(name, file.hopscope_calibration, FORMAT)?;
    ensure!(file.calibration.is_sound(), "{name}: a power or a weight is out of its range");
    Ok((shown, file.calibration))
}

/// The fields that make a card a calibration's file.
pub fn calibration_file(calibration: Calibration) -> Result<Value> {
    // Through text, so that each number keeps its short form.
    Ok(serde_json::from_str(&serde_json::to_string(&File { hopscope_calibration: FORMAT, calibration })?)?)
}
