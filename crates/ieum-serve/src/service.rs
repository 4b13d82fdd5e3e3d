//! What every request shares: the current linker, the limits, and the threads that do the work.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::Response;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Semaphore, oneshot};

use super::Limits;
use super::refusal::Refusal;
use ieum_jobs::link::Linker;

/// A client that sends its body more slowly would keep a place from others.
const BODY_TIME: Duration = Duration::from_secs(10);
/// Bodies of up to so many bytes have threads of their own, and so do those up to the next size.
/// A request then waits only for ones like it, and the system shares the cores among the sizes.
const SIZES: [usize; 3] = [4 << 10, 64 << 10, usize::MAX];

pub(super) struct Service {
    linker: Mutex<Arc<Linker>>,
    pub(super) limits: Limits,
    places: Arc<Semaphore>,
    pools: Vec<ThreadPool>,
}

impl Service {
    pub(super) fn new(linker: Linker, limits: Limits) -> io::Result<Self> {
        let pool = |_| ThreadPoolBuilder::new().build().map_err(io::Error::other);
        Ok(Self {
            linker: Mutex::new(linker.into()),
            places: Arc::new(Semaphore::new(limits.requests.into())),
            pools: SIZES.iter().map(pool).collect::<io::Result<_>>()?,
            limits,
        })
    }

    /// The linker as its folder is now or, with the reason, the last one that opened.
    pub(super) async fn linker(self: &Arc<Self>) -> Result<(Arc<Linker>, Option<String>), Refusal> {
        let service = self.clone();
        // Not in a pool, whose threads take up other requests while they wait, lock in hand.
        let refresh = tokio::task::spawn_blocking(move || {
            let mut linker = service.linker.lock().unwrap_or_else(PoisonError::into_inner);
            let failure = linker.reopened().map(|new| new.map(|new| *linker = new.into())).err();
            (linker.clone(), failure.map(|why| why.to_string()))
        });
        refresh.await.map_err(Refusal::failed)
    }

    /// Reads a request's body within the limits, and has `work` answer it.
    pub(super) async fn answer(
        self: &Arc<Self>,
        request: Request,
        work: impl FnOnce(&Linker, &[u8]) -> Result<Response, Refusal> + Send + 'static,
    ) -> Result<Response, Refusal> {
        let Limits { body_bytes, requests, .. } = self.limits;
        let too_large = || {
            let why = format!("the body is larger than {body_bytes} bytes (--max-body)");
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why)
        };
        if request.body().size_hint().lower() > body_bytes as u64 {
            return Err(too_large());
        }
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            let why = format!("busy with {requests} requests (--max-requests)");
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why)
        })?;
        let query_bytes = request.uri().query().map_or(0, str::len);
        let body = match tokio::time::timeout(BODY_TIME, Bytes::from_request(request, &())).await {
            Ok(Ok(body)) => body,
            Ok(Err(why)) if why.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                return Err(too_large());
            }
            Ok(Err(why)) => return Err(Refusal::new(why.status(), why.body_text())),
            Err(_) => {
                return Err(Refusal::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "the body did not arrive in time",
                ));
            }
        };
        let ((linker, _), (sender, answer)) = (self.linker().await?, oneshot::channel());
        let pool = &self.pools[SIZES.partition_point(|&size| size < body.len() + query_bytes)];
        // The work keeps its place even if the client hangs up, or hanging up would defeat the limit.
        pool.spawn(move || {
            let answer = catch_unwind(AssertUnwindSafe(|| work(&linker, &body)));
            drop(place);
            drop(sender.send(answer.unwrap_or_else(|_| Err(Refusal::failed("the linker failed")))));
        });
        answer.await.map_err(Refusal::failed)?
    }
}
