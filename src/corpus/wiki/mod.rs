//! A live MediaWiki as a corpus. For each claim it is asked for likely articles, which are indexed in memory and
//! searched like any others.

mod api;
mod contact;
mod live;
mod names;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use api::Api;
pub use contact::Contact;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    documents::html,
    files::{hashed_name, write_privately},
    home::Home,
    trace::{Line, Page, WIKIPEDIA, base_title},
};

const WIKIPEDIA_API: &str = "https://en.wikipedia.org/w/api.php";
/// An older answer is asked for again, and used if the wiki cannot be reached.
const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// The most that the API takes in one request.
const MAX_TITLES: usize = 50;
const HITS_PER_SEARCH: &str = "5";
const MEANINGS_PER_NAME: usize = 8;
const MAX_SENTENCES: usize = 200;

pub struct Wiki {
    api: Api,
    cache: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Article {
    /// Its source is the address of its revision.
    page: Page,
    /// The titles that were redirected to it.
    aliases: Vec<String>,
}

impl Wiki {
    /// `name` is `WIKIPEDIA`, or the address of an api.php.
    fn new(name: &str, home: &Home) -> Self {
        let address = if name == WIKIPEDIA { WIKIPEDIA_API } else { name };
        let api = Api::new(address, Contact::new(home).for_wiki(address).as_deref());
        Self { api, cache: home.wikis().join(hashed_name(address)) }
    }

    pub fn fetched_page(&self, id: &str) -> Option<Page> {
        read(&self.file("page", id))
    }

    /// With `follows`, the meanings of an ambiguous title take its place, at two more requests.
    fn titled(&self, titles: &[&str], follows: bool) -> Result<Vec<Article>> {
        if titles.is_empty() { Ok(Vec::new()) } else { self.articles(&[("titles", &titles.join("|"))], follows) }
    }

    /// Without `gsrwhat`, MediaWiki's own engines search only the titles.
    fn search(&self, words: &str) -> Result<Vec<Article>> {
        self.articles(
            &[("generator", "search"), ("gsrsearch", words), ("gsrlimit", HITS_PER_SEARCH), ("gsrwhat", "text")],
            false,
        )
    }

    fn articles(&self, which: &[(&str, &str)], follows: bool) -> Result<Vec<Article>> {
        let file = self.file("answer", &format!("{which:?}{}", if follows { "" } else { " as they are" }));
        let age = fs::metadata(&file).and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        let articles = match read(&file) {
            Some(cached) if age.is_some_and(|age| age < FRESH_FOR) => return Ok(cached),
            cached => match self.fetch(which, follows) {
                Ok(articles) => articles,
                Err(fault) => return cached.ok_or(fault),
            },
        };
        for Article { page, .. } in &articles {
            write_privately(&self.file("page", &page.id), &serde_json::to_vec(page)?)?;
        }
        write_privately(&file, &serde_json::to_vec(&articles)?)?;
        Ok(articles)
    }

    /// A disambiguation page is no evidence. With `follows`, the meanings of a name that was asked for take its place.
    fn fetch(&self, which: &[(&str, &str)], follows: bool) -> Result<Vec<Article>> {
        let properties = [("prop", "extracts|info|pageprops"), ("exintro", "1"), ("exlimit", "max"), ("inprop", "url")];
        let found =
            self.api.query(&[which, &properties, &[("ppprop", "disambiguation"), ("redirects", "1")]].concat())?;
        let (mut articles, mut ambiguous) = (Vec::new(), Vec::new());
        for page in found.pages.iter().filter(|page| page["ns"] == 0 && page["lastrevid"].is_u64()) {
            let title = page["title"].as_str().context("the wiki sent a page without a title")?;
            if page["pageprops"].get("disambiguation").is_some() {
                ambiguous.push(title);
            } else {
                let aliases = found.redirects.iter().filter(|(_, to)| to == title).map(|(from, _)| from.clone());
                articles.push(Article { page: self.page(title, page)?, aliases: aliases.collect() });
            }
        }
        // "King" needs no meanings beside "Rodney King".
        ambiguous.retain(|title| !articles.iter().any(|article| article.is_more_than(base_title(title))));
        if follows && !ambiguous.is_empty() {
            let meanings = self.meanings(&ambiguous)?;
            articles.extend(if meanings.is_empty() {
                Vec::new()
            } else {
                self.fetch(&[("titles", &meanings)], false)?
            });
        }
        Ok(articles)
    }

    /// The titles, such as "Savages (2012 film)", to which the pages of these names link.
    fn meanings(&self, names: &[&str]) -> Result<String> {
        let links = [("titles", &*names.join("|")), ("prop", "links"), ("plnamespace", "0"), ("pllimit", "max")];
        let found = self.api.query(&links)?;
        let titles = found.pages.iter().flat_map(|page| {
            let name = base_title(page["title"].as_str().unwrap_or_default());
            let links = page["links"].as_array().into_iter().flatten().filter_map(|link| link["title"].as_str());
            links.filter(move |title| base_title(title) == name).take(MEANINGS_PER_NAME)
        });
        Ok(titles.take(MAX_TITLES).collect::<Vec<_>>().join("|"))
    }

    /// The introduction, as in FEVER. A wiki without the TextExtracts extension sends the whole article instead.
    fn page(&self, title: &str, page: &Value) -> Result<Page> {
        let (revision, address) = (page["lastrevid"].to_string(), page["fullurl"].as_str().unwrap_or(title));
        let markup = match page["extract"].as_str() {
            Some(extract) => extract.to_owned(),
            None => {
                let parsed = self.api.get(&[("action", "parse"), ("oldid", &revision), ("prop", "text")])?;
                parsed["parse"]["text"].as_str().unwrap_or_default().to_owned()
            }
        };
        let document = html::document(&markup);
        let lines = document.sections().into_iter().flat_map(|(_, lines)| lines).take(MAX_SENTENCES);
        Ok(Page {
            id: title.replace(' ', "_"),
            title: title.to_owned(),
            lines: lines.map(|line| Line { position: None, ..line }).collect(),
            source: Some(format!("{address}{}oldid={revision}", if address.contains('?') { '&' } else { '?' })),
        })
    }

    fn file(&self, kind: &str, key: &str) -> PathBuf {
        self.cache.join(format!("{kind}-{}.json", hashed_name(key)))
    }
}

impl Article {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(String::as_str).chain([base_title(&self.page.title)])
    }

    fn goes_by(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// One of its names has these words, and others.
    fn is_more_than(&self, words: &str) -> bool {
        self.names().any(|name| name != words && format!(" {name} ").contains(&format!(" {words} ")))
    }
}

/// What cannot be read is fetched again.
fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
