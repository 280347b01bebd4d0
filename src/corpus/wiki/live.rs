//! A live wiki as a corpus: the pages for one claim are fetched, and indexed in memory.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Article, MAX_TITLES, Wiki, names};
use crate::{
    corpus::{Corpus, index::document},
    home::Home,
    net::without_password,
};

impl Corpus {
    pub(in crate::corpus) fn of_wiki(name: &str, home: &Home) -> Result<Self> {
        let empty = Self::in_memory(&without_password(name), std::iter::empty())?;
        Ok(Self { wiki: Some((Arc::new(Wiki::new(name, home)), Arc::default())), ..empty })
    }

    /// The part of the corpus in which to search for a claim: all of it, unless it is a wiki.
    pub fn about(&self, claim: &str) -> Result<Self> {
        self.with_more(|wiki| {
            let names = names::in_claim(claim);
            let mut articles = wiki.titled(&names[..names.len().min(MAX_TITLES)], true)?;
            // Each search is a request, so one name at most gets its own: the first that no title has settled.
            let is_settled =
                |name: &&str| articles.iter().any(|article| article.goes_by(name) || article.is_more_than(name));
            let unsettled = names::proper(claim).into_iter().find(|name| !is_settled(name));
            let searches = unsettled.into_iter().chain([claim]).map(names::search_words);
            for search in searches.filter(|search| !search.is_empty()) {
                articles.extend(wiki.search(&search)?);
            }
            Ok(articles)
        })
    }

    /// The same with the articles that these sentences name, for a second hop.
    pub fn around<'a>(&self, sentences: impl Iterator<Item = &'a str>) -> Result<Self> {
        let is_new =
            |name: &&str| !self.wiki.iter().flat_map(|(_, known)| known.iter()).any(|known| known.goes_by(name));
        let names = sentences.flat_map(names::proper).filter(is_new).take(MAX_TITLES);
        self.with_more(|wiki| wiki.titled(&names.collect::<Vec<_>>(), false))
    }

    fn with_more(&self, fetch: impl FnOnce(&Wiki) -> Result<Vec<Article>>) -> Result<Self> {
        let Some((wiki, known)) = &self.wiki else { return Ok(self.clone()) };
        let mut articles = known.to_vec();
        for new in fetch(wiki).with_context(|| format!("cannot search {}", self.name))? {
            match articles.iter_mut().find(|known| known.page.id == new.page.id) {
                Some(known) => known.aliases.extend(new.aliases),
                None => articles.push(new),
            }
        }
        let corpus = Self::in_memory(
            &self.name,
            articles.iter().map(|article| document(&article.page, &article.aliases, &self.name)),
        )?;
        Ok(Self { wiki: Some((wiki.clone(), articles.into())), background: self.background.clone(), ..corpus })
    }
}
