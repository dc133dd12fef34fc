//! A watcher's `/metrics`.

use super::render;
use crate::engine::JobContext;
use crate::engine::archive::runtime;
use crate::error::{Error, Result};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Router, routing::get};
use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

const CONTENT_TYPE: &str = "text/plain; version=0.0.4";
/// A client that connects and stays silent must not keep its socket for ever.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Serves `/metrics` in the background, and returns the address.
pub fn serve(context: &JobContext, address: SocketAddr) -> Result<SocketAddr> {
    let failed = |cause: std::io::Error| {
        Error::input(format!("cannot listen on {address}: {cause}")).caused_by(cause)
    };
    let listener = TcpListener::bind(address).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    let routes = Router::new()
        .route("/metrics", get(scrape))
        .fallback((StatusCode::NOT_FOUND, "only /metrics is here\n"))
        .with_state(context.clone());

    let runtime = runtime()?;
    let _inside_runtime = runtime.enter();
    let server = axum_server::from_tcp(listener).map_err(failed)?;
    let server = server.http1_only().first_request_timeout(REQUEST_TIMEOUT);
    runtime.spawn(server.serve(routes.into_make_service()));
    Ok(bound)
}

async fn scrape(State(context): State<JobContext>) -> impl IntoResponse {
    let text = tokio::task::spawn_blocking(move || render(&context, None).0).await;
    // Scrapes are seconds apart, so no connection is kept between them.
    let headers = [
        (header::CONTENT_TYPE, CONTENT_TYPE),
        (header::CONNECTION, "close"),
    ];
    (headers, text.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR))
}
