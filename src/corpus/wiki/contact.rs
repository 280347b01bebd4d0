//! The user's address, which Wikimedia wants in the User-Agent of whoever operates a program.

use std::{env, fs, path::PathBuf};

use anyhow::{Result, ensure};
use ureq::http::Uri;

use crate::{files::write_privately, home::Home, trace::WIKIPEDIA};

const WIKIMEDIA: [&str; 12] = [
    "wikipedia.org",
    "wikimedia.org",
    "wikidata.org",
    "wiktionary.org",
    "wikibooks.org",
    "wikinews.org",
    "wikiquote.org",
    "wikisource.org",
    "wikiversity.org",
    "wikivoyage.org",
    "wikifunctions.org",
    "mediawiki.org",
];

pub struct Contact {
    file: PathBuf,
}

impl Contact {
    pub fn new(home: &Home) -> Self {
        Self { file: home.0.join("contact") }
    }

    /// The variable goes to any wiki. The saved answer goes only to Wikimedia, for which it was asked.
    pub fn for_wiki(&self, address: &str) -> Option<String> {
        let saved = || fs::read_to_string(&self.file).ok().filter(|_| is_wikimedia(address));
        Some(variable().or_else(saved)?.trim().to_owned()).filter(|contact| !contact.is_empty())
    }

    /// The corpus is Wikimedia's, and the user has neither given a contact nor declined to.
    pub fn is_wanted(&self, corpus: &str) -> bool {
        (corpus == WIKIPEDIA || is_wikimedia(corpus)) && variable().is_none() && !self.file.exists()
    }

    /// An empty answer is kept too, so that the question comes once.
    pub fn save(&self, answer: &str) -> Result<()> {
        let answer = answer.trim();
        let is_address =
            answer.chars().all(|c| c.is_ascii_graphic()) && (answer.contains('@') || answer.contains("://"));
        ensure!(answer.is_empty() || is_address, "{answer:?} is neither an email address nor a web address");
        write_privately(&self.file, answer.as_bytes()).map(drop)
    }
}

fn variable() -> Option<String> {
    env::var("HOPSCOPE_CONTACT").ok().filter(|contact| !contact.trim().is_empty())
}

pub fn is_wikimedia(address: &str) -> bool {
    let host = address.parse::<Uri>().ok().and_then(|address| Some(format!(".{}", address.host()?.to_lowercase())));
    host.is_some_and(|host| WIKIMEDIA.iter().any(|domain| host.ends_with(&format!(".{domain}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_asked_for_once_and_goes_only_to_wikimedia() {
        let (folder, wikimedia, other) =
            (tempfile::tempdir().unwrap(), "https://de.wikipedia.org/w/api.php", "http://notwikipedia.org/api.php");
        let contact = Contact::new(&Home(folder.path().to_owned()));
        assert_eq!(
            [WIKIPEDIA, wikimedia, other, "notes"].map(|corpus| contact.is_wanted(corpus)),
            [true, true, false, false]
        );
        assert!(contact.save("no thanks").is_err());
        contact.save("\n").unwrap();
        assert!(!contact.is_wanted(WIKIPEDIA) && contact.for_wiki(wikimedia).is_none());
        contact.save("a@example.org\n").unwrap();
        assert_eq!(
            [wikimedia, other].map(|address| contact.for_wiki(address)),
            [Some("a@example.org".to_owned()), None]
        );
    }
}
