//! The one way to the network.

use std::{
    env,
    fs::{self, File},
    io::{self, Read},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig};

use crate::{
    documents::{Form, OPENING_BYTES, is_html, start_of},
    files::{extension, sha256},
};

static FORBIDDEN: AtomicBool = AtomicBool::new(false);

/// From now on every request fails, so what still works is known to need no network.
pub fn forbid() {
    FORBIDDEN.store(true, Ordering::Relaxed);
}

pub fn agent() -> Result<ureq::Agent> {
    ensure!(!FORBIDDEN.load(Ordering::Relaxed), "it needs the network");
    // The system's certificates, so that a company's proxy or mirror works.
    #[expect(deprecated, reason = "ring builds in seconds")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let contact = env::var("HOPSCOPE_CONTACT").map(|contact| format!("; {contact}")).unwrap_or_default();
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(format!("hopscope/{} (a fact verification debugger{contact})", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)));
    Ok(config.build().into())
}

/// Continues `path`'s partial file, and gives it its name only once it is whole, and has the SHA-256 `hash` if there is one.
pub fn download(url: &str, path: &Path, hash: Option<&str>) -> Result<()> {
    let partial = path.with_added_extension("partial");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::options().append(true).create(true).open(&partial)?;
    file.lock()?;
    if path.is_file() {
        return Ok(()); // Another process finished it while we waited for the lock.
    }
    // With no hash, only the server's own mark can tell that two pieces are of one file.
    let mark_file = path.with_added_extension("mark");
    let mark = fs::read_to_string(&mark_file).ok();
    let had = file.metadata()?.len();
    let mut request = agent()?.get(url);
    if had > 0 && (hash.is_some() || mark.is_some()) {
        request = request.header("Range", format!("bytes={had}-"));
        request = mark.into_iter().fold(request, |request, mark| request.header("If-Range", mark));
    }
    let response = request.call()?;
    match response.status().as_u16() {
        206 => {}
        200 => file.set_len(0)?,
        416 if had > 0 => {
            file.set_len(0)?;
            drop(file);
            return download(url, path, hash);
        }
        _ => bail!("the server answered {}", response.status()),
    }
    let marks = ["ETag", "Last-Modified"].map(|name| response.headers().get(name)?.to_str().ok());
    match marks.into_iter().flatten().find(|mark| hash.is_none() && !mark.starts_with("W/")) {
        Some(mark) => fs::write(&mark_file, mark)?,
        None => drop(fs::remove_file(&mark_file)),
    }

    let had = file.metadata()?.len();
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar =
        ProgressBar::new(had + response.body().content_length().unwrap_or(0)).with_style(style).with_position(had);
    io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut file)?;
    bar.finish_and_clear();
    if let Some(hash) = hash
        && sha256(&partial)? != hash
    {
        fs::remove_file(&partial)?;
        bail!("the server sent something else than the file with SHA-256 {hash}");
    }
    file.sync_all()?;
    Ok(fs::rename(partial, path)?)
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

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader, Write},
        net::TcpListener,
        thread,
    };

    use sha2::{Digest, Sha256};

    use super::*;

    /// Gives each reply to one connection, and returns the Range and If-Range headers that it was sent.
    fn serve(replies: &'static [&'static str]) -> (String, thread::JoinHandle<Vec<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/model", listener.local_addr().unwrap());
        let answer = move |reply: &&str| {
            let (mut stream, _) = listener.accept().unwrap();
            let headers: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
            stream.write_all(reply.as_bytes()).unwrap();
            headers.iter().filter_map(|header| Some(header.split_once("range: ")?.1)).collect::<Vec<_>>().join(" ")
        };
        (url, thread::spawn(move || replies.iter().map(answer).collect()))
    }

    #[test]
    fn an_error_page_is_never_kept_and_a_cut_download_resumes() {
        let (url, server) = serve(&[
            "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>",
            "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nwei",
            "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 206 Partial Content\r\nContent-Length: 4\r\n\r\nghts",
        ]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        let hash = format!("{:x}", Sha256::digest("weights"));
        for _ in 0..3 {
            assert!(download(&url, &path, Some(&hash)).is_err());
            assert!(!path.exists());
        }
        download(&url, &path, Some(&hash)).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "weights");
        assert_eq!(server.join().unwrap(), ["", "", "bytes=3-", "bytes=3-"]);
    }

    #[test]
    fn without_a_hash_it_resumes_only_the_same_file() {
        let (url, server) = serve(&[
            "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nxxx",
            "HTTP/1.1 200 OK\r\nETag: \"a\"\r\nContent-Length: 7\r\n\r\nold",
            "HTTP/1.1 200 OK\r\nETag: \"b\"\r\nContent-Length: 7\r\n\r\nne",
            "HTTP/1.1 206 Partial Content\r\nETag: \"b\"\r\nContent-Length: 5\r\n\r\nw one",
        ]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pages");
        (0..3).for_each(|_| assert!(download(&url, &path, None).is_err()));
        download(&url, &path, None).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new one");
        assert_eq!(server.join().unwrap(), ["", "", "bytes=3- \"a\"", "bytes=2- \"b\""]);
    }
}
