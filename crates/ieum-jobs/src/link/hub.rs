//! Finds a pretrained encoder: a folder, or a model on the Hugging Face hub.
//!
//! Downloads go where the hub's own clients keep theirs, and follow the same variables.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ieum_transformer::{FILES, Model};
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Error, Progress, Result, write_file};

const MEGABYTE: u64 = 1_000_000;

/// Opens the folder called `name`, or if there is none, the hub's model of that name.
pub fn open_encoder(name: &Path, progress: &dyn Progress) -> Result<Model> {
    let folder = match name.to_str().filter(|name| is_hub_name(name)) {
        _ if name.is_dir() => name.into(),
        Some(name) => Hub::from_environment().fetch(name, progress)?,
        None => return Err(Error::unusable(name, "is neither a folder nor a name on the hub")),
    };
    Ok(Model::open(&folder).map_err(ieum_link::Error::from)?)
}

/// `owner/model`, or only `model`.
fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.splitn(2, '/').all(is_part)
}

struct Hub {
    endpoint: String,
    cache: PathBuf,
    token: Option<String>,
    is_offline: bool,
}

impl Hub {
    fn from_environment() -> Self {
        let text = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let below = |name, rest| text(name).map(|folder| Path::new(&folder).join(rest));
        let home = below("HF_HOME", "").or_else(|| below("XDG_CACHE_HOME", "huggingface"));
        let home = home
            .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache/huggingface"));
        let cache = below("HF_HUB_CACHE", "").unwrap_or_else(|| home.join("hub"));
        // Where `hf auth login` saves it.
        let saved = text("HF_TOKEN_PATH").map_or_else(|| home.join("token"), PathBuf::from);
        let token = text("HF_TOKEN").or_else(|| fs::read_to_string(saved).ok());
        let is_true = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache,
            token: token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()),
            is_offline: text("HF_HUB_OFFLINE").is_some_and(is_true),
        }
    }

    /// The folder with the model's files. Once they are there, the hub is not asked again.
    fn fetch(&self, name: &str, progress: &dyn Progress) -> Result<PathBuf> {
        let home = self.cache.join(format!("models--{}", name.replace('/', "--")));
        let (branch, snapshots) = (home.join("refs/main"), home.join("snapshots"));
        if let Ok(folder) = fs::read_to_string(&branch).map(|commit| snapshots.join(commit.trim()))
            && FILES.iter().all(|file| folder.join(file).is_file())
        {
            return Ok(folder);
        }
        let failed = |why| Error::unusable(name.as_ref(), format!("is not a folder, and {why}"));
        if self.is_offline {
            return Err(failed("HF_HUB_OFFLINE forbids downloading it".into()));
        }
        // Every file is taken from one commit, whatever is pushed meanwhile.
        let commit = self.commit(name).map_err(failed)?;
        let folder = snapshots.join(&commit);
        for path in [&folder, &home.join("refs")] {
            fs::create_dir_all(path).map_err(|cause| Error::Write { path: path.clone(), cause })?;
        }
        for file in FILES.into_iter().filter(|file| !folder.join(file).is_file()) {
            let body =
                self.get(&format!("{name}/resolve/{commit}/{file}"), file).map_err(failed)?;
            let report =
                |done, total| progress.advance(&format!("Downloading {file} (MB)"), done, total);
            save(body, &folder.join(file), report)
                .map_err(|cause| failed(format!("the download of {file} failed: {cause}")))?;
        }
        write_file(&branch, |out| out.write_all(commit.as_bytes()))?;
        Ok(folder)
    }

    fn commit(&self, name: &str) -> std::result::Result<String, String> {
        let mut body = self.get(&format!("api/models/{name}/revision/main"), "such model")?;
        let answer = body.read_to_vec().ok().and_then(|json| serde_json::from_slice(&json).ok());
        let answer: serde_json::Value = answer.unwrap_or_default();
        // It becomes part of a path.
        let is_hash = |sha: &&str| sha.len() >= 40 && sha.bytes().all(|it| it.is_ascii_hexdigit());
        let commit = answer["sha"].as_str().filter(is_hash).map(String::from);
        commit.ok_or_else(|| format!("{} does not answer as a hub does", self.endpoint))
    }

    /// `what` is what the hub lacks if it refuses.
    fn get(&self, path: &str, what: &str) -> std::result::Result<ureq::Body, String> {
        let mut request = ureq::get(format!("{}/{path}", self.endpoint.trim_end_matches('/')))
            .config()
            .user_agent(concat!("ieum/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_secs(3 * 3600)))
            .build();
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        request.call().map(|response| response.into_body()).map_err(|error| match error {
            ureq::Error::StatusCode(status @ (401 | 403 | 404)) => {
                format!("the hub has no {what}, or wants an HF_TOKEN for it (status {status})")
            }
            error => format!("{} cannot be reached: {error}", self.endpoint),
        })
    }
}

/// A transfer that breaks off leaves no file.
fn save(body: ureq::Body, path: &Path, report: impl Fn(usize, usize)) -> io::Result<()> {
    let total = body.content_length().unwrap_or(0).div_ceil(MEGABYTE) as usize;
    let (mut source, mut done) = (body.into_reader(), 0);
    ieum_store::write_atomically(path, |out| {
        while io::copy(&mut source.by_ref().take(MEGABYTE), out)? > 0 {
            done += 1;
            report(done, total);
        }
        Ok(())
    })
}
