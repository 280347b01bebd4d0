//! A download that outlasts a stall, a cut connection and a busy server.

use std::{
    fmt,
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::{
    Body,
    http::{Response, StatusCode},
};

use super::{Retries, agent, is_busy};
use crate::files::sha256;

const SILENCE: Duration = Duration::from_secs(15);
/// How many tries in a row may bring nothing new.
const FRUITLESS_TRIES: usize = 4;
const CHUNK_BYTES: usize = 1 << 16;

pub struct Download<'a> {
    pub url: &'a str,
    /// The SHA-256 that the file must have.
    pub hash: Option<&'a str>,
    pub token: Option<&'a str>,
    /// How long the server may send nothing.
    pub silence: Duration,
}

/// The server answered, and will not give the file.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    /// The hub's name for the cause, such as "GatedRepo".
    pub code: Option<String>,
}

/// How one request ended.
enum Try {
    Whole,
    /// The body broke off, or stalled.
    Cut(anyhow::Error),
    /// Not even the head came.
    Silent,
    Busy(Response<Body>),
    /// What we hold is no start of the file.
    Outdated,
}

impl<'a> Download<'a> {
    pub fn of(url: &'a str) -> Self {
        Self { url, hash: None, token: None, silence: SILENCE }
    }

    /// Continues `path`'s partial file, and gives it its name only once it is whole.
    pub fn save(&self, path: &Path) -> Result<()> {
        let partial = path.with_added_extension("partial");
        let cannot_write = || format!("cannot write {}", partial.display());
        fs::create_dir_all(path.parent().unwrap_or(path)).with_context(cannot_write)?;
        let mut file = File::options().append(true).create(true).open(&partial).with_context(cannot_write)?;
        file.lock()?;
        if path.is_file() {
            return Ok(()); // Another process finished it while we waited for the lock.
        }
        let mark = path.with_added_extension("mark");
        self.fill(&mut file, &mark)?;
        if let Some(hash) = self.hash
            && sha256(&partial)? != hash
        {
            fs::remove_file(&partial)?;
            bail!("the server sent something else than the file with SHA-256 {hash}");
        }
        fs::remove_file(mark).ok();
        file.sync_all().and_then(|()| fs::rename(&partial, path)).with_context(cannot_write)
    }

    fn fill(&self, file: &mut File, mark: &Path) -> Result<()> {
        let (mut retries, mut silence, mut fruitless) = (Retries::default(), self.silence, 0);
        let mut most = file.metadata()?.len();
        loop {
            retries.wait("the server")?;
            let fault = match self.try_once(file, mark, silence)? {
                Try::Whole => return Ok(()),
                Try::Busy(response) => {
                    retries.put_off(&response);
                    continue;
                }
                Try::Cut(fault) => fault,
                Try::Silent => {
                    let fault = anyhow!("the server sent nothing for {} s", silence.as_secs());
                    // A mirror may be fetching the whole file before it answers.
                    silence *= 2;
                    fault
                }
                Try::Outdated => {
                    file.set_len(0)?;
                    anyhow!("the server has no such part of the file")
                }
            };
            let length = file.metadata()?.len();
            (fruitless, most) = if length > most { (0, length) } else { (fruitless + 1, most) };
            if fruitless == FRUITLESS_TRIES {
                return Err(fault.context("the download broke off: check the network, and try again to resume"));
            }
        }
    }

    /// With no hash, only the server's own `mark` can tell that two pieces are of one file.
    fn try_once(&self, file: &mut File, mark_file: &Path, silence: Duration) -> Result<Try> {
        let (had, mark) = (file.metadata()?.len(), fs::read_to_string(mark_file).ok());
        let mut request = agent()?.get(self.url).config().timeout_per_read(Some(silence)).build();
        if let Some(token) = self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if had > 0 && (self.hash.is_some() || mark.is_some()) {
            request = request.header("Range", format!("bytes={had}-"));
            request = mark.into_iter().fold(request, |request, mark| request.header("If-Range", mark));
        }
        let response = match request.call() {
            Ok(response) => response,
            Err(ureq::Error::Timeout(_)) => return Ok(Try::Silent),
            Err(fault) if had > 0 => return Ok(Try::Cut(fault.into())),
            Err(fault) => return Err(fault).context("check the network"),
        };
        match response.status().as_u16() {
            206 => {}
            200 => file.set_len(0)?,
            416 => return Ok(Try::Outdated),
            _ if is_busy(&response) => return Ok(Try::Busy(response)),
            _ => return Err(Refusal::of(&response).into()),
        }
        let marks = ["ETag", "Last-Modified"].map(|name| response.headers().get(name)?.to_str().ok());
        match marks.into_iter().flatten().find(|mark| self.hash.is_none() && !mark.starts_with("W/")) {
            Some(mark) => fs::write(mark_file, mark)?,
            None if response.status() == StatusCode::OK => drop(fs::remove_file(mark_file)),
            None => {}
        }
        append(response.into_body(), file, silence)
    }
}

/// A fault in reading is worth another try, and one in writing is not.
fn append(body: Body, file: &mut File, silence: Duration) -> Result<Try> {
    let had = file.metadata()?.len();
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::new(had + body.content_length().unwrap_or(0)).with_style(style).with_position(had);
    let (mut body, mut chunk) = (bar.wrap_read(body.into_reader()), vec![0; CHUNK_BYTES]);
    loop {
        match body.read(&mut chunk).map_err(ureq::Error::from) {
            Ok(0) => return Ok(Try::Whole),
            Ok(count) => file.write_all(&chunk[..count]).context("cannot write the download")?,
            Err(ureq::Error::Timeout(_)) => return Ok(Try::Cut(anyhow!("it stalled for {} s", silence.as_secs()))),
            Err(ureq::Error::Io(fault)) if fault.kind() == io::ErrorKind::Interrupted => {}
            Err(fault) => return Ok(Try::Cut(fault.into())),
        }
    }
}

impl Refusal {
    pub fn of(response: &Response<Body>) -> Self {
        let code = response.headers().get("X-Error-Code").and_then(|code| code.to_str().ok());
        Self { status: response.status(), code: code.map(str::to_owned) }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the server answered {}", self.status)
    }
}

impl std::error::Error for Refusal {}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
        thread,
    };

    use sha2::{Digest, Sha256};

    use super::*;

    /// Gives each reply to one connection, and returns the Range and If-Range headers that it was sent.
    /// After a reply that ends in "…", it keeps the connection open and says no more.
    fn serve(replies: &'static [&'static str]) -> (String, thread::JoinHandle<Vec<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, mut stalled) = (format!("http://{}/model", listener.local_addr().unwrap()), Vec::new());
        let answer = move |reply: &&str| {
            let (mut stream, _) = listener.accept().unwrap();
            let headers: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
            stream.write_all(reply.trim_end_matches('…').as_bytes()).unwrap();
            stalled.extend(reply.ends_with('…').then_some(stream));
            headers.iter().filter_map(|header| Some(header.split_once("range: ")?.1)).collect::<Vec<_>>().join(" ")
        };
        (url, thread::spawn(move || replies.iter().map(answer).collect()))
    }

    #[test]
    fn an_error_page_is_never_kept_and_a_download_outlasts_cuts_stalls_and_a_busy_server() {
        let (url, server) = serve(&[
            "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>",
            "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nwei",
            "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 0\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 429 Too Many Requests\r\nRetry-After: 0\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 206 Partial Content\r\nContent-Length: 4\r\n\r\ngh…",
            "…",
            "HTTP/1.1 206 Partial Content\r\nContent-Length: 2\r\n\r\nts",
        ]);
        let folder = tempfile::tempdir().unwrap();
        let (path, hash) = (folder.path().join("model"), format!("{:x}", Sha256::digest("weights")));
        let download = Download { hash: Some(&hash), silence: Duration::from_secs(1), ..Download::of(&url) };
        assert!(download.save(&path).is_err() && !path.exists());
        download.save(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "weights");
        assert_eq!(server.join().unwrap(), ["", "", "bytes=3-", "bytes=3-", "bytes=3-", "bytes=5-", "bytes=5-"]);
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
        Download::of(&url).save(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new one");
        assert_eq!(server.join().unwrap(), ["", "", "bytes=3- \"a\"", "bytes=2- \"b\""]);
    }

    #[test]
    fn a_server_that_never_gets_further_is_given_up_on() {
        let (url, _server) = serve(&["HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nx"; 1 + FRUITLESS_TRIES]);
        let fault = Download::of(&url).save(&tempfile::tempdir().unwrap().path().join("pages")).unwrap_err();
        assert!(fault.to_string().contains("broke off"), "{fault:#}");
    }
}
