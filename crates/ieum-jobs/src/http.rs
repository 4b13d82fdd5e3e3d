//! Files over HTTP, from servers that expect good manners.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use ureq::http::Response;
use ureq::{Agent, Body};

use crate::{Error, Result};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// A server that asks for a longer pause is not tried again.
const LONGEST_PAUSE: Duration = Duration::from_secs(900);
/// Far above any file that is held in memory, so only a server that never stops reaches it.
const MOST_BYTES: u64 = 1 << 30;

/// Makes requests under one name.
pub struct Client(Agent);

impl Client {
    /// `contact` is an address at which a server's keepers can reach the user.
    pub fn new(contact: Option<&str>) -> Self {
        let contact = contact.map(|contact| format!(" ({contact})")).unwrap_or_default();
        let config = Agent::config_builder()
            .user_agent(format!("Ieum/{}{contact}", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_secs(3600)));
        Self(config.build().into())
    }

    /// A file that fits in memory.
    pub fn get(&self, address: &str) -> Result<Vec<u8>> {
        with_retries(
            address,
            || self.0.get(address).call(),
            |mut response| response.body_mut().with_config().limit(MOST_BYTES).read_to_vec(),
        )
    }

    /// A file of any size. It goes on from whatever part of it `path` holds.
    pub fn append(&self, address: &str, path: &Path) -> Result<()> {
        let file = File::options().create(true).append(true).open(path);
        let file = &file.map_err(|cause| Error::Write { path: path.into(), cause })?;
        let request = || {
            self.0.get(address).header("Range", format!("bytes={}-", file.metadata()?.len())).call()
        };
        let saved = with_retries(address, request, |mut response| {
            if response.status() != 206 {
                file.set_len(0)?;
            }
            Ok(io::copy(&mut response.body_mut().as_reader(), &mut { file }).map(drop)?)
        });
        // Nothing lies past what is here already.
        saved.or_else(|error| if status_of(&error) == Some(416) { Ok(()) } else { Err(error) })
    }
}

/// The status with which a server refused a [`Client`].
pub(crate) fn status_of(error: &Error) -> Option<u16> {
    match error {
        Error::Download { cause: ureq::Error::StatusCode(status), .. } => Some(*status),
        _ => None,
    }
}

/// Tries again after a broken transfer, and after a busy server once it wants to be asked.
fn with_retries<T>(
    address: &str,
    request: impl Fn() -> std::result::Result<Response<Body>, ureq::Error>,
    read: impl Fn(Response<Body>) -> std::result::Result<T, ureq::Error>,
) -> Result<T> {
    let mut attempt = 0u32;
    loop {
        attempt += 1;
        let mut pause = Some(FIRST_PAUSE * attempt.pow(2));
        let outcome = request().and_then(|response| match response.status().as_u16() {
            200..300 => read(response),
            status => {
                pause =
                    pause.max(retry_after(&response)).filter(|_| status >= 500 || status == 429);
                Err(ureq::Error::StatusCode(status))
            }
        });
        match (outcome, pause.filter(|&it| attempt < ATTEMPTS && it <= LONGEST_PAUSE)) {
            (Err(_), Some(pause)) => sleep(pause),
            (outcome, _) => {
                return outcome.map_err(|cause| Error::Download { address: address.into(), cause });
            }
        }
    }
}

/// A number of seconds or a date (RFC 9110, 10.2.3).
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = response.headers().get("retry-after")?.to_str().ok()?;
    let until = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().map(Duration::from_secs).ok().or_else(until)
}

/// A file's SHA-256, in hexadecimal.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let digest = || -> io::Result<_> {
        let (mut reader, mut hasher) =
            (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            hasher.update(bytes);
            reader.consume(length);
        }
        Ok(hasher.finalize())
    };
    let digest = digest().map_err(|cause| Error::unusable(path, cause.to_string()))?;
    Ok(hexadecimal(&digest))
}

/// A digest as checksum files spell it.
pub fn hexadecimal(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempts(retry_after: &str) -> usize {
        let count = std::cell::Cell::new(0);
        let request = || {
            count.set(count.get() + 1);
            let response = Response::builder().status(429).header("Retry-After", retry_after);
            Ok(response.body(Body::builder().data("")).unwrap())
        };
        assert_eq!(status_of(&with_retries("busy", request, |_| Ok(())).unwrap_err()), Some(429));
        count.get()
    }

    #[test]
    fn a_busy_server_is_not_asked_again_before_it_wants_to_be() {
        assert_eq!(["0", "86400", "Fri, 31 Dec 2100 23:59:59 GMT"].map(attempts), [3, 1, 1]);
    }
}
