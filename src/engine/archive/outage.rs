//! Noticing that a bucket is back. A request that was sent into an outage would wait out its whole
//! timeout, and a short timeout would fail on a link that is merely slow.

use super::IDENTITY;
use super::store::Client;
use object_store::{ObjectStoreExt, path::Path};
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout_at};

const PROBE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Small,
    /// It may be slow for its size alone, and a second copy would make it slower.
    Large,
}

/// Returns a client with new connections, once it is worth sending a pending request again.
pub async fn wait_to_resend(
    size: Size,
    connect: impl FnOnce() -> object_store::Result<Client>,
) -> object_store::Result<Client> {
    let mut next_probe = Instant::now() + PROBE_INTERVAL;
    sleep_until(next_probe).await;
    let client = connect()?;
    let mut was_away = false;
    loop {
        next_probe += PROBE_INTERVAL;
        let answer = timeout_at(next_probe, client.head(&Path::from(IDENTITY))).await;
        match answer {
            Ok(Ok(_) | Err(object_store::Error::NotFound { .. })) => {
                if was_away || size == Size::Small {
                    return Ok(client);
                }
            }
            _ => was_away = true,
        }
        sleep_until(next_probe).await;
    }
}
