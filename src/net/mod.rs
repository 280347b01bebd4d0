//! The one way to the network.

mod download;
mod wait;

use std::{
    env,
    fs::File,
    io::Read,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, ensure};
pub use download::{Download, Refusal};
use ureq::{
    config::RedirectAuthHeaders,
    tls::{RootCerts, TlsConfig},
};
pub use wait::{Busy, Retries, be_patient, is_busy, show_waits};

use crate::{
    documents::{Form, OPENING_BYTES, is_html, start_of},
    files::extension,
};

/// In the order in which ureq looks at them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

static FORBIDDEN: AtomicBool = AtomicBool::new(false);

/// From now on every request fails, so what still works is known to need no network.
pub fn forbid() {
    FORBIDDEN.store(true, Ordering::Relaxed);
}

/// In the form that Wikimedia's policy asks for.
pub fn user_agent(contact: Option<&str>) -> String {
    format!("hopscope/{} ({})", env!("CARGO_PKG_VERSION"), contact.unwrap_or("a fact verification debugger"))
}

pub fn agent() -> Result<ureq::Agent> {
    ensure!(!FORBIDDEN.load(Ordering::Relaxed), "it needs the network");
    refuse_unusable_proxy()?;
    // The system's certificates, so that a company's proxy or mirror works.
    #[expect(deprecated, reason = "ring builds in seconds")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(user_agent(None))
        // The hub sends a gated model's small files on to another of its own addresses.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)));
    Ok(config.build().into())
}

/// ureq would pass over a proxy that it cannot read, and go direct.
fn refuse_unusable_proxy() -> Result<()> {
    let mut set = PROXY_VARIABLES
        .into_iter()
        .filter_map(|name| Some((name, env::var_os(name).filter(|value| !value.is_empty())?)));
    let Some((name, value)) = set.next() else { return Ok(()) };
    let is_usable = value.to_str().is_some_and(|value| ureq::Proxy::new(value).is_ok());
    ensure!(
        is_usable,
        "{name} names no proxy that hopscope can use: give http://, https://, socks4:// or socks5://HOST:PORT"
    );
    Ok(())
}

/// An address as it may be shown and stored.
pub fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host_ends = rest.find('/').unwrap_or(rest.len());
    format!("{scheme}://{}", &rest[rest[..host_ends].rfind('@').map_or(0, |at| at + 1)..])
}

/// A server may answer with a sign-in or error page, and call that a success.
pub fn refuse_web_page(download: &Path, name: &Path) -> Result<()> {
    let mut opening = Vec::new();
    File::open(download)?.take(OPENING_BYTES).read_to_end(&mut opening)?;
    let is_data = ["zip", "gz", "bz2", "tar", "tgz", "json", "jsonl", "ndjson", "csv", "tsv", "safetensors"]
        .contains(&&*extension(name));
    let is_other = is_data || Form::named(name).is_some_and(|form| form != Form::Html);
    ensure!(!(is_other && is_html(&start_of(&opening))), "{}: the server sent a web page in its place", name.display());
    Ok(())
}
