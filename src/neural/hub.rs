//! The pretrained models, pinned by revision and hash, in the Hugging Face cache.

use std::{
    env,
    fs::{self, File, OpenOptions},
    io::{self, Seek},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pretrained {
    pub name: &'static str,
    revision: &'static str,
    /// The SHA-256 of each of `FILES`.
    hashes: [&'static str; 3],
}

impl Pretrained {
    pub const ALL: [Self; 4] = [Self::RANKER, Self::PARSER, Self::VERIFIER, Self::READER];

    /// What the explorer's header calls `VERIFIER`.
    pub const VERIFIER_NICKNAME: &str = "deberta-base";

    pub const RANKER: Self = Self {
        name: "cross-encoder/ms-marco-MiniLM-L6-v2",
        revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        hashes: [
            "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        ],
    };

    pub const PARSER: Self = Self {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        hashes: [
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ],
    };

    pub const VERIFIER: Self = Self {
        name: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        revision: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        hashes: [
            "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
            "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        ],
    };

    pub const READER: Self = Self {
        name: "deepset/tinyroberta-squad2",
        revision: "12b287c9df677e28b07f0a023850dba68c997dbf",
        hashes: [
            "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
            "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
            "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
        ],
    };

    /// The folder that holds this model. It never uses the network.
    pub fn folder(self) -> Result<PathBuf> {
        let folder = self.snapshot()?;
        let whole = FILES.iter().all(|file| folder.join(file).is_file());
        ensure!(whole, "the model {} is not in {}: run `hopscope setup` to fetch it", self.name, folder.display());
        Ok(folder)
    }

    /// Downloads the files that are missing, showing progress on stderr.
    pub fn fetch(self) -> Result<()> {
        let folder = self.snapshot()?;
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        for (file, hash) in FILES.into_iter().zip(self.hashes).filter(|(file, _)| !folder.join(file).is_file()) {
            let offline =
                variable("HF_HUB_OFFLINE").is_some_and(|v| ["1", "true", "yes", "on"].contains(&&*v.to_lowercase()));
            ensure!(
                !offline,
                "the model {} is not in {}, and HF_HUB_OFFLINE forbids fetching it",
                self.name,
                folder.display()
            );
            let url = format!("{}/{}/resolve/{}/{file}", endpoint.trim_end_matches('/'), self.name, self.revision);
            eprintln!("Fetching {file} of {}", self.name);
            download(&url, &folder.join(file), hash).with_context(|| {
                format!("cannot fetch {url}: check the network, and run `hopscope setup` again to resume")
            })?;
        }
        Ok(())
    }

    fn snapshot(self) -> Result<PathBuf> {
        let cache = variable("HF_HUB_CACHE")
            .map(PathBuf::from)
            .or_else(|| variable("HF_HOME").map(|home| Path::new(&home).join("hub")))
            .or_else(|| variable("XDG_CACHE_HOME").map(|cache| Path::new(&cache).join("huggingface/hub")))
            .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")))
            .context("there is no home folder to keep models in: set HF_HOME")?;
        Ok(cache.join(format!("models--{}/snapshots/{}", self.name.replace('/', "--"), self.revision)))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Continues `path`'s partial file, and gives it its name only once its hash is right.
fn download(url: &str, path: &Path, hash: &str) -> Result<()> {
    let partial = path.with_added_extension("partial");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(&partial)?;
    file.lock()?;
    if path.is_file() {
        return Ok(()); // Another process finished it while we waited for the lock.
    }
    if sha256(&mut file)? != hash {
        let had = file.metadata()?.len();
        let response = agent().get(url).header("Range", format!("bytes={had}-")).call()?;
        match response.status().as_u16() {
            206 => {}
            200 | 416 => file.set_len(0)?,
            _ => bail!("the server answered {}", response.status()),
        }
        let had = file.metadata()?.len();
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
        let bar =
            ProgressBar::new(had + response.body().content_length().unwrap_or(0)).with_style(style).with_position(had);
        io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut file)?;
        bar.finish_and_clear();
        if sha256(&mut file)? != hash {
            fs::remove_file(&partial)?;
            bail!("the server sent something else than the file with SHA-256 {hash}");
        }
    }
    file.sync_all()?;
    Ok(fs::rename(partial, path)?)
}

fn agent() -> ureq::Agent {
    // The system's certificates, so that a company's proxy or mirror works.
    #[expect(deprecated, reason = "ring builds in seconds, and files are checked by hash anyway")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .build()
        .into()
}

fn sha256(file: &mut File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    file.rewind()?;
    io::copy(file, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader, Write},
        net::TcpListener,
        thread,
    };

    use super::*;

    /// Gives each reply to one connection, and returns the Range headers that it was sent.
    fn serve(replies: &'static [&'static str]) -> (String, thread::JoinHandle<Vec<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/model", listener.local_addr().unwrap());
        let answer = move |reply: &&str| {
            let (mut stream, _) = listener.accept().unwrap();
            let headers: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
            stream.write_all(reply.as_bytes()).unwrap();
            headers.iter().find_map(|header| header.strip_prefix("range: ")).unwrap().to_owned()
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
            assert!(download(&url, &path, &hash).is_err());
            assert!(!path.exists());
        }
        download(&url, &path, &hash).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "weights");
        assert_eq!(server.join().unwrap(), ["bytes=0-", "bytes=0-", "bytes=3-", "bytes=3-"]);
    }
}
