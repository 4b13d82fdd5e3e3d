//! Accepting connections, and closing those that bring no request.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// How long a connection may idle, or take over a request's headers.
const HEAD_TIME: Duration = Duration::from_secs(10);
/// When no more can be accepted, the newest connections have this long to bring their requests.
const CROWDED_TIME: Duration = Duration::from_millis(100);
/// How long a request in flight may take once its connection is told to close.
const GRACE: Duration = Duration::from_secs(30);

/// Tells the open connections to close as soon as they have no request in flight.
pub(super) type Closer = watch::Sender<()>;

/// Never returns. Once it is dropped, the connections go on until they are told to close.
pub(super) async fn accept(listener: TcpListener, router: Router, closer: &Closer) {
    loop {
        if let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(converse(stream, router.clone(), closer.subscribe()));
        } else {
            // Most likely the process is out of files, which idle connections are holding.
            sleep(CROWDED_TIME).await;
            closer.send_replace(());
            tokio::task::yield_now().await;
        }
    }
}

async fn converse(stream: TcpStream, router: Router, mut closing: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let (router, has_asked) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|request| {
        has_asked.store(true, Ordering::Relaxed);
        router.call(request)
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIME)
            .serve_connection(TokioIo::new(stream), service)
    );
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing.changed() => {}
    }
    // hyper would wait for the rest of a first request's headers.
    if has_asked.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(GRACE, connection).await;
    }
}
