//! A watcher's `/metrics`.

use super::render;
use crate::engine::JobContext;
use crate::engine::archive::runtime;
use crate::engine::status::status;
use crate::error::{Error, Result};
use crate::lock;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Router, routing::get};
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const CONTENT_TYPE: &str = "text/plain; version=0.0.4";
/// A client that connects and stays silent must not keep its socket for ever.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// The jobs that a scrape tells of. Its copies share them.
#[derive(Clone, Default)]
pub struct ServedJobs(Arc<Mutex<Vec<Arc<JobContext>>>>);

impl ServedJobs {
    pub fn set(&self, jobs: &[Arc<JobContext>]) {
        *lock(&self.0) = jobs.to_vec();
    }

    fn render(&self) -> String {
        let jobs = lock(&self.0).clone();
        let jobs: Vec<_> = jobs.iter().map(Arc::as_ref).collect();
        render(&jobs, &status(&jobs, None))
    }
}

/// Serves `/metrics` in the background, and returns the address.
pub fn serve(jobs: &ServedJobs, address: SocketAddr) -> Result<SocketAddr> {
    let failed = |cause: std::io::Error| {
        Error::input(format!("cannot listen on {address}: {cause}")).caused_by(cause)
    };
    let listener = TcpListener::bind(address).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    let routes = Router::new()
        .route("/metrics", get(scrape))
        .fallback((StatusCode::NOT_FOUND, "only /metrics is here\n"))
        .with_state(jobs.clone());

    let runtime = runtime()?;
    let _inside_runtime = runtime.enter();
    let server = axum_server::from_tcp(listener).map_err(failed)?;
    let server = server.http1_only().first_request_timeout(REQUEST_TIMEOUT);
    runtime.spawn(server.serve(routes.into_make_service()));
    Ok(bound)
}

async fn scrape(State(jobs): State<ServedJobs>) -> impl IntoResponse {
    let text = tokio::task::spawn_blocking(move || jobs.render()).await;
    // Scrapes are seconds apart, so no connection is kept between them.
    let headers = [
        (header::CONTENT_TYPE, CONTENT_TYPE),
        (header::CONNECTION, "close"),
    ];
    (headers, text.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR))
}
