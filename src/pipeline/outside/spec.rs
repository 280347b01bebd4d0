//! How the command line names a model.

use std::{path::Path, str::FromStr};

use super::label_named;
use crate::{
    files::shown_path,
    net::without_password,
    neural::is_hub_name,
    trace::{Label, is_url},
};

#[derive(Clone, Debug)]
pub struct ModelSpec {
    pub text: String,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A shell's command.
    Program(String),
    /// On the hub or in a folder. `labels` say what each of its outputs means.
    Classifier {
        name: String,
        labels: Option<Vec<Label>>,
    },
    Chat {
        address: String,
        name: String,
    },
}

impl FromStr for ModelSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let kind = match text.strip_prefix("exec:").map(str::trim) {
            Some("") => return Err("give the command too, as in 'exec:python model.py'".to_owned()),
            Some(command) => Kind::Program(command.to_owned()),
            None if is_url(text) => chat(text)?,
            None => classifier(text)?,
        };
        Ok(Self { text: text.to_owned(), kind })
    }
}

impl ModelSpec {
    /// For a trace, which should not give a folder's whole path away.
    pub(super) fn shown(&self) -> String {
        match &self.kind {
            Kind::Classifier { name, .. } => self.text.replacen(name, &shown_path(Path::new(name)), 1),
            Kind::Program(_) | Kind::Chat { .. } => self.text.clone(),
        }
    }
}

fn chat(text: &str) -> Result<Kind, String> {
    let (address, name) = text.split_once('#').unwrap_or((text, ""));
    if without_password(address) != address || address.contains('?') {
        return Err("the address is stored in traces, so it may hold no password or query: set HOPSCOPE_API_KEY".into());
    }
    if name.is_empty() {
        return Err("name the model after a #, as in http://localhost:11434/v1#llama3.2".to_owned());
    }
    let address = address.trim_end_matches('/').trim_end_matches("/chat/completions");
    Ok(Kind::Chat { address: address.to_owned(), name: name.to_owned() })
}

fn classifier(text: &str) -> Result<Kind, String> {
    let (is_hub, text) = text.strip_prefix("hf:").map_or((false, text), |rest| (true, rest));
    let split = text.rsplit_once('#').filter(|_| !Path::new(text).is_dir());
    let (name, labels) = split.map_or((text, None), |(name, labels)| (name, Some(labels)));
    if !(Path::new(name).is_dir() || is_hub && is_hub_name(name)) {
        return Err("give hf:NAME, a model's folder, exec:COMMAND or http://HOST/v1#NAME".to_owned());
    }
    let label = |word| label_named(word).ok_or(format!("{word:?} is none of supports, refutes, nei and not_supported"));
    let labels = labels.map(|labels| labels.split(',').map(label).collect::<Result<_, _>>()).transpose()?;
    Ok(Kind::Classifier { name: name.to_owned(), labels })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_read_and_each_fault_is_named() {
        let kind = |text: &str| text.parse::<ModelSpec>().map(|spec| spec.kind);
        assert_eq!(kind("exec: python a.py # b"), Ok(Kind::Program("python a.py # b".into())));
        let chat = Kind::Chat { address: "http://localhost:1/v1".into(), name: "a/b:7b".into() };
        assert_eq!(kind("http://localhost:1/v1/chat/completions#a/b:7b"), Ok(chat));
        let labels = Some(vec![Label::NotEnoughInfo, Label::Supports]);
        assert_eq!(kind("hf:a/b#not_supported,supports"), Ok(Kind::Classifier { name: "a/b".into(), labels }));
        let faults = [
            ("exec:", "give the command"),
            ("a/b", "give hf:NAME"),
            ("hf:a/b#good,bad", "none of supports"),
            ("http://localhost:1/v1", "name the model"),
            ("http://me:secret@localhost:1/v1#a", "no password"),
        ];
        for (text, fault) in faults {
            assert!(kind(text).unwrap_err().contains(fault), "{text}");
        }
    }
}
