//! MediaWiki's Action API, asked as its etiquette wants: one request at a time, and later if the wiki says so.

use std::{
    io::Read,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use serde_json::Value;
use ureq::{Body, http::Response};

use super::contact::is_wikimedia;
use crate::net::{self, Retries, is_busy};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CONTINUATIONS: usize = 20;
const MAX_ANSWER_BYTES: u64 = 32 << 20;

pub struct Api {
    address: String,
    user_agent: String,
    /// What a countdown calls it.
    name: &'static str,
    /// Held for the length of a request.
    line: Mutex<Line>,
}

#[derive(Default)]
struct Line {
    agent: Option<ureq::Agent>,
    retries: Retries,
    /// When it last failed to answer. Each of a claim's requests would wait as long again.
    silent: Option<Instant>,
}

#[derive(Default)]
pub struct Found {
    pub pages: Vec<Value>,
    /// From one title to another. One that leads to a section names something else than the article, and is left out.
    pub redirects: Vec<(String, String)>,
}

enum Answer {
    Json(Value),
    Busy(Response<Body>),
}

impl Api {
    pub fn new(address: &str, contact: Option<&str>) -> Self {
        let is_limited = contact.is_none() && is_wikimedia(address);
        let name = if is_limited { "the wiki, which allows more once HOPSCOPE_CONTACT is set," } else { "the wiki" };
        Self { address: address.to_owned(), user_agent: net::user_agent(contact), name, line: Mutex::default() }
    }

    /// Follows the continuation until one batch of pages has all its properties.
    pub fn query(&self, parameters: &[(&str, &str)]) -> Result<Found> {
        let (mut found, mut more) = (Found::default(), Vec::<(String, String)>::new());
        for _ in 0..MAX_CONTINUATIONS {
            let more_of: Vec<_> = more.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
            let answer = self.get(&[&[("action", "query")], parameters, &more_of].concat())?;
            let listed = |name: &str| answer["query"][name].as_array().cloned().unwrap_or_default();
            listed("pages").into_iter().for_each(|page| found.merge(page));
            let redirect = |entry: &Value| Some((entry["from"].as_str()?.to_owned(), entry["to"].as_str()?.to_owned()));
            let is_whole = |redirect: &&Value| redirect.get("tofragment").is_none();
            found.redirects.extend(listed("redirects").iter().filter(is_whole).filter_map(redirect));
            let Some(next) = answer["continue"].as_object().filter(|_| answer.get("batchcomplete").is_none()) else {
                return Ok(found);
            };
            more = next
                .iter()
                .map(|(name, value)| (name.clone(), value.as_str().map_or(value.to_string(), str::to_owned)))
                .collect();
        }
        bail!("its answer does not end")
    }

    pub fn get(&self, parameters: &[(&str, &str)]) -> Result<Value> {
        let mut line = self.line.lock().unwrap_or_else(PoisonError::into_inner);
        let silence = || format!("it did not answer within {} s", TIMEOUT.as_secs());
        ensure!(line.silent.is_none_or(|since| since.elapsed() > TIMEOUT), silence());
        let agent = line.agent.take().map_or_else(net::agent, Ok)?;
        line.agent = Some(agent.clone());
        line.retries.renew();
        loop {
            line.retries.wait(self.name)?;
            match self.ask(&agent, parameters) {
                Ok(Answer::Json(answer)) => return Ok(answer),
                Ok(Answer::Busy(response)) => line.retries.put_off(&response),
                Err(fault) if matches!(fault.downcast_ref(), Some(ureq::Error::Timeout(_))) => {
                    line.silent = Some(Instant::now());
                    bail!(silence());
                }
                Err(fault) => return Err(fault),
            }
        }
    }

    fn ask(&self, agent: &ureq::Agent, parameters: &[(&str, &str)]) -> Result<Answer> {
        let request = agent
            .get(&self.address)
            .header("Accept-Encoding", "gzip")
            .header("User-Agent", &self.user_agent)
            .query_pairs(parameters.iter().copied());
        let request = request.query_pairs([("format", "json"), ("formatversion", "2"), ("maxlag", "5")]);
        let mut response = request.config().timeout_global(Some(TIMEOUT)).build().call()?;
        if is_busy(&response) {
            return Ok(Answer::Busy(response));
        }
        let (status, is_packed) =
            (response.status(), response.headers().get("Content-Encoding").is_some_and(|coding| coding == "gzip"));
        ensure!(status.is_success(), "it answered {status}");
        let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        let answer = match is_packed {
            true => serde_json::from_reader(std::io::BufReader::new(GzDecoder::new(&body[..]).take(MAX_ANSWER_BYTES))),
            false => serde_json::from_slice(&body),
        };
        let answer: Value =
            answer.ok().filter(Value::is_object).context("that is no MediaWiki API: its address ends in api.php")?;
        match answer["error"]["code"].as_str() {
            Some("maxlag" | "ratelimited") => Ok(Answer::Busy(response)),
            Some(code) => bail!("it refuses: {}", answer["error"]["info"].as_str().unwrap_or(code)),
            None => Ok(Answer::Json(answer)),
        }
    }
}

impl Found {
    /// Each part of a continued answer lists the pages again, with some of their properties.
    fn merge(&mut self, page: Value) {
        let Some(known) =
            self.pages.iter_mut().find(|known| known["title"] == page["title"]).and_then(Value::as_object_mut)
        else {
            return self.pages.push(page);
        };
        for (name, value) in page.as_object().cloned().unwrap_or_default() {
            match (known.get_mut(&name), value) {
                (Some(Value::Array(items)), Value::Array(more)) => items.extend(more),
                (_, value) => drop(known.insert(name, value)),
            }
        }
    }
}
