//! What each address answers.

use std::io;
use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::map_request_with_state;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_http::cors::CorsLayer;

use super::reconcile;
use super::refusal::Refusal;
use super::service::Service;
use ieum_jobs::link::{Document, Options};
use ieum_jobs::{names, pages};

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];
const PAGE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                           connect-src 'self'; img-src data:";

type Shared = State<Arc<Service>>;

pub(super) fn router(service: Service, is_local: bool) -> io::Result<Router> {
    let page =
        pages::assemble(include_str!("../assets/link.html"), include_str!("../assets/link.js"));
    let origins =
        service.limits.origins.iter().map(|it| origin(it)).collect::<io::Result<Vec<_>>>()?;
    let cors = CorsLayer::new().allow_origin(origins).allow_methods([Method::GET, Method::POST]);
    let service = Arc::new(service);
    let mut routes = Router::new()
        .route("/", get(([(header::CONTENT_SECURITY_POLICY, PAGE_POLICY)], Html(page))))
        .route("/link", post(link))
        .route("/names", post(find_names))
        .route("/reconcile", get(reconcile).post(reconcile))
        .route("/health", get(health))
        .route("/openapi.json", get((JSON, include_str!("../assets/openapi.json"))))
        .fallback(async || {
            Refusal::new(StatusCode::NOT_FOUND, "no such address; see /openapi.json")
        })
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "no such method here; see /openapi.json")
        })
        .layer(DefaultBodyLimit::max(service.limits.body_bytes))
        .layer(cors.allow_headers([header::CONTENT_TYPE]));
    if is_local {
        routes = routes.layer(map_request_with_state(service.clone(), check_host));
    }
    Ok(routes.with_state(service))
}

/// An origin as browsers send it, from an address that may end in a slash.
fn origin(address: &str) -> io::Result<HeaderValue> {
    let uri = address.to_lowercase().parse::<Uri>().ok().filter(|uri| uri.path() == "/");
    let origin =
        uri.and_then(|uri| format!("{}://{}", uri.scheme()?, uri.authority()?).parse().ok());
    origin.ok_or_else(|| {
        io::Error::other(format!("`{address}` is not an origin, such as http://127.0.0.1:3333"))
    })
}

/// A web site can point its own name at 127.0.0.1, and so read a local server through a browser.
async fn check_host(State(service): Shared, request: Request) -> Result<Request, Refusal> {
    let authority = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = authority.as_ref().map_or("localhost", Authority::host);
    let mut names = service.limits.hosts.iter().map(String::as_str).chain(["localhost"]);
    if host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || names.any(|name| name.eq_ignore_ascii_case(host))
    {
        return Ok(request);
    }
    Err(Refusal::new(
        StatusCode::FORBIDDEN,
        format!("start the server with --allow-host {host} to call it so"),
    ))
}

async fn health(State(service): Shared) -> Result<Json<Value>, Refusal> {
    let (linker, failure) = service.linker().await?;
    let mut health = json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION"), "entities": linker.entity_count() });
    if let Some(failure) = failure {
        health["stale"] = failure.into();
    }
    Ok(Json(health))
}

fn parameters<T: DeserializeOwned>(request: &Request) -> Result<T, Refusal> {
    serde_urlencoded::from_str(request.uri().query().unwrap_or_default()).map_err(Refusal::bad)
}

async fn link(State(service): Shared, request: Request) -> Result<Response, Refusal> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Parameters {
        spans: bool,
        top: Option<NonZeroUsize>,
        descriptions: bool,
    }
    let Parameters { spans, top, descriptions } = parameters(&request)?;
    let answer = service.answer(request, move |linker, body| {
        each_document(body, |document| {
            let mut linked = linker.link(document, Options { spans, top })?;
            let mentions = linked.mentions.iter_mut().filter(|_| descriptions);
            for candidate in mentions.flat_map(|it| it.candidates.iter_mut().flatten()) {
                candidate.description = linker.description(&candidate.entity);
            }
            Ok(linked)
        })
    });
    answer.await
}

async fn find_names(State(service): Shared, request: Request) -> Result<Response, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Parameters {
        language: Option<String>,
    }
    let Parameters { language } = parameters(&request)?;
    let language = language.map(|tag| tag.parse()).transpose().map_err(Refusal::bad)?;
    let answer = service.answer(request, move |linker, body| {
        each_document(body, |document| names::mark(linker.model().finder(), document, language))
    });
    answer.await
}

async fn reconcile(State(service): Shared, request: Request) -> Result<Response, Refusal> {
    let query = request.uri().query().unwrap_or_default().to_owned();
    let answer = service.answer(request, move |linker, body| {
        let form = if body.is_empty() { query.as_bytes() } else { body };
        Ok(Json(reconcile::answer(linker, form)?).into_response())
    });
    answer.await
}

/// Answers one document, or an array of them, in the same shape.
fn each_document<Answer: Serialize + Send>(
    body: &[u8],
    answer: impl Fn(Document) -> ieum_jobs::Result<Answer> + Sync,
) -> Result<Response, Refusal> {
    let body = serde_json::from_slice(body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body));
    let body = body.map_err(|why| Refusal::bad(format!("the body is not JSON in UTF-8: {why}")))?;
    let invalid = |why| Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, why);
    Ok(match body {
        Value::Array(values) => {
            let document = |(value, n)| {
                Document::from_json(value).map_err(|why| invalid(format!("document {n}: {why}")))
            };
            let documents: Vec<_> =
                values.into_iter().zip(1..).map(document).collect::<Result<_, _>>()?;
            let answers: ieum_jobs::Result<Vec<_>> =
                documents.into_par_iter().map(&answer).collect();
            Json(answers.map_err(Refusal::failed)?).into_response()
        }
        value => {
            let document = Document::from_json(value).map_err(invalid)?;
            Json(answer(document).map_err(Refusal::failed)?).into_response()
        }
    })
}
