//! A linker behind HTTP. `assets/openapi.json` describes the interface.

mod connections;
mod reconcile;
mod refusal;
mod routes;
mod service;

use std::io;
use std::net::TcpListener;

use self::connections::{Closer, accept};
use self::service::Service;
use ieum_jobs::Progress;
use ieum_jobs::link::Linker;

/// What a server refuses.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The largest request body, in bytes.
    pub body_bytes: usize,
    /// How many requests may be in hand at once.
    pub requests: u16,
    /// The names, besides `localhost`, by which a server on a loopback address may be called.
    pub hosts: Vec<String>,
    /// The origins whose pages may read its answers, such as `http://127.0.0.1:3333`.
    pub origins: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { body_bytes: 1 << 20, requests: 64, hosts: Vec::new(), origins: Vec::new() }
    }
}

/// Serves until SIGTERM or Ctrl-C, and then finishes the requests in flight. A request sees the
/// linker as its folder then is.
pub fn serve(
    linker: Linker,
    listener: TcpListener,
    limits: Limits,
    progress: &dyn Progress,
) -> io::Result<()> {
    let address = listener.local_addr()?;
    listener.set_nonblocking(true)?;
    let router = routes::router(Service::new(linker, limits)?, address.ip().is_loopback())?;
    // One thread is plenty for the sockets, and one for looking at the linker's folder.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(1)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        let (listener, signal) = (tokio::net::TcpListener::from_std(listener)?, stop_signal()?);
        let closer = Closer::new(());
        progress.note(&format!("listening on http://{address}"));
        tokio::select! {
            () = accept(listener, router, &closer) => {}
            () = signal => {}
        }
        closer.send_replace(());
        progress.note("finishing the requests in flight");
        closer.closed().await;
        Ok(())
    });
    runtime.shutdown_background();
    outcome
}

/// Starts listening at once, so that a signal sent before the first poll is not missed.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
