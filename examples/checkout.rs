//! A small checkout service.
//!
//! ```sh
//! POOL_REDIS_URL=redis://127.0.0.1:6379 cargo run --example checkout -- 127.0.0.1:8080
//! curl -X POST 127.0.0.1:8080/checkout              # order 1 has the code K81C28XP
//! curl -X POST 127.0.0.1:8080/redeem/1/k8lc-28xp    # redeemed
//! ```

use axum::extract::{Path, State};
use axum::{Router, http::StatusCode, routing::post};
use codepool::{AsyncClient, Client, Job};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;

/// A code is no password, so guessing must stop somewhere.
const ATTEMPTS: u32 = 5;

struct Shop {
    job: Job,
    codes: AsyncClient,
    /// Stands in for the orders table.
    orders: Mutex<Vec<Order>>,
}

struct Order {
    code: String,
    wrong_attempts: u32,
    redeemed: bool,
}

type Reply = (StatusCode, String);

async fn checkout(State(shop): State<Arc<Shop>>) -> Reply {
    match shop.codes.pop().await {
        Ok(code) => {
            let mut orders = shop.orders.lock().await;
            orders.push(Order {
                code: code.clone(),
                wrong_attempts: 0,
                redeemed: false,
            });
            (
                StatusCode::OK,
                format!("order {} has the code {code}\n", orders.len()),
            )
        }
        // Never make a code up instead.
        Err(error) => {
            eprintln!("no code ({:?}): {error}", error.kind());
            (StatusCode::SERVICE_UNAVAILABLE, "please try again\n".into())
        }
    }
}

async fn redeem(
    State(shop): State<Arc<Shop>>,
    Path((number, typed)): Path<(usize, String)>,
) -> Reply {
    let code = match shop.job.parse(&typed) {
        Ok(code) => code,
        Err(fault) => return (StatusCode::BAD_REQUEST, format!("{fault}\n")),
    };
    let mut orders = shop.orders.lock().await;
    let (status, text) = match number
        .checked_sub(1)
        .and_then(|index| orders.get_mut(index))
    {
        None => (StatusCode::NOT_FOUND, "no such order"),
        Some(order) if order.wrong_attempts >= ATTEMPTS => {
            (StatusCode::TOO_MANY_REQUESTS, "too many attempts")
        }
        Some(order) if order.code != code.as_str() => {
            order.wrong_attempts += 1;
            (StatusCode::FORBIDDEN, "that is not this order's code")
        }
        Some(order) if order.redeemed => (StatusCode::CONFLICT, "already redeemed"),
        Some(order) => {
            order.redeemed = true;
            (StatusCode::OK, "redeemed")
        }
    };
    (status, format!("{text}\n"))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job = Job::load(std::env::var("POOL_JOB").unwrap_or("verify".into()))?;
    let url = std::env::var("POOL_REDIS_URL").map_err(|_| "set POOL_REDIS_URL")?;
    // The reserve rides out a failover. Should it run dry, two seconds let a watcher mend the pool.
    let client = Client::new(job.clone(), &url)?.waiting(Duration::from_secs(2));
    let codes = AsyncClient::new(client).reserve(Duration::from_secs(60));
    let shop = Arc::new(Shop {
        job,
        codes,
        orders: Mutex::default(),
    });
    let routes = Router::new()
        .route("/checkout", post(checkout))
        .route("/redeem/{order}/{code}", post(redeem));
    let listener =
        tokio::net::TcpListener::bind(std::env::args().nth(1).unwrap_or("127.0.0.1:8080".into()))
            .await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(axum::serve(listener, routes.with_state(shop)).await?)
}
