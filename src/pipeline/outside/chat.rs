//! A chat model behind an OpenAI-style server.

use std::{
    env,
    net::IpAddr,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use ureq::http::{StatusCode, Uri};

use super::{Model, Question, excerpt, reply};
use crate::{
    files::hashed_name,
    net::{Retries, agent, is_busy},
    neural::watched,
    trace::{Said, titled},
};

/// Not OPENAI_API_KEY, which would then go to any server that is named.
const KEY_VARIABLE: &str = "HOPSCOPE_API_KEY";
const PROMPT: &str = include_str!("prompt.txt");
const MAX_TOKENS: u32 = 1_024;
/// The most that OpenAI's server, vLLM and Ollama give.
const TOP_LOGPROBS: u32 = 20;

pub struct Chat {
    agent: ureq::Agent,
    url: Uri,
    name: String,
    prompt: String,
    key: Option<String>,
    timeout: Duration,
    /// The server has refused our settings, and answered without them.
    wants_no_settings: AtomicBool,
}

impl Chat {
    pub fn new(address: &str, name: &str, prompt: Option<&str>, timeout: Duration) -> Result<Self> {
        let prompt = prompt.unwrap_or(PROMPT).to_owned();
        ensure!(
            prompt.contains("{claim}") && prompt.contains("{evidence}"),
            "a prompt needs {{claim}} and {{evidence}}"
        );
        Ok(Self {
            agent: agent()?,
            url: format!("{address}/chat/completions").parse().with_context(|| format!("{address} is no address"))?,
            name: name.to_owned(),
            prompt,
            key: env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()),
            timeout,
            wants_no_settings: AtomicBool::new(false),
        })
    }

    /// A claim that holds "{evidence}" stays as it is.
    fn filled_prompt(&self, Question { claim, sentences }: &Question) -> String {
        let lines: Vec<_> =
            sentences.iter().map(|passage| format!("- {}", titled(&passage.title, &passage.text))).collect();
        let evidence = if lines.is_empty() { "(none)".to_owned() } else { lines.join("\n") };
        self.prompt.split("{claim}").map(|part| part.replace("{evidence}", &evidence)).collect::<Vec<_>>().join(claim)
    }

    fn complete(&self, prompt: &str) -> Result<String> {
        let plain = json!({"model": self.name, "messages": [{"role": "user", "content": prompt}]});
        let mut with_settings = plain.clone();
        with_settings["temperature"] = 0.into();
        with_settings["max_tokens"] = MAX_TOKENS.into();
        with_settings["logprobs"] = true.into();
        with_settings["top_logprobs"] = TOP_LOGPROBS.into();

        let is_plain = self.wants_no_settings.load(Ordering::Relaxed);
        let (mut status, mut body) = self.post(if is_plain { &plain } else { &with_settings })?;
        if !is_plain && [StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY].contains(&status) {
            (status, body) = self.post(&plain)?;
            self.wants_no_settings.fetch_or(status.is_success(), Ordering::Relaxed);
        }
        if status.is_success() {
            return Ok(body);
        }
        let message = serde_json::from_str::<Value>(&body).ok();
        let message = message.as_ref().and_then(|body| body["error"]["message"].as_str()).unwrap_or(&body);
        // Some servers quote a key that they refuse.
        let message = self.key.as_ref().map_or(message.to_owned(), |key| message.replace(key, "[the key]"));
        let hint = if status == StatusCode::UNAUTHORIZED { format!(" (set {KEY_VARIABLE})") } else { String::new() };
        bail!("it answered {status}{hint}: {}", excerpt(&message))
    }

    fn post(&self, body: &Value) -> Result<(StatusCode, String)> {
        let mut retries = Retries::default();
        loop {
            retries.wait("the model's server")?;
            ensure!(!watched().is_cancelled(), "cancelled");
            let mut request = self.agent.post(self.url.clone()).content_type("application/json");
            if let Some(key) = &self.key {
                request = request.header("Authorization", format!("Bearer {key}"));
            }
            // The claims go to the server that was named, and to no other.
            let config =
                request.config().max_redirects(0).timeout_recv_response(None).timeout_global(Some(self.timeout));
            let config = if self.is_local() { config.proxy(None) } else { config };
            let mut response = config.build().send(body.to_string()).map_err(|fault| self.explain(fault))?;
            if !is_busy(&response) {
                let text = response.body_mut().read_to_string().map_err(|fault| self.explain(fault))?;
                return Ok((response.status(), text));
            }
            retries.put_off(&response);
        }
    }

    fn is_local(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }

    fn explain(&self, fault: ureq::Error) -> anyhow::Error {
        match fault {
            ureq::Error::Timeout(_) => {
                anyhow::anyhow!("it gave no answer in {} s (--model-timeout allows longer)", self.timeout.as_secs())
            }
            other => other.into(),
        }
    }
}

impl Model for Chat {
    fn ask(&self, question: &Question) -> Result<Said> {
        let said = self.complete(&self.filled_prompt(question)).and_then(|body| reply::said(&body));
        said.with_context(|| format!("the model at {} failed", self.url))
    }

    fn version(&self) -> Option<String> {
        Some(format!("{:.8}", hashed_name(&self.prompt)))
    }
}
