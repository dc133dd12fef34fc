//! What services run: pops, on-demand issuing and order-id counters.

use crate::error::Result;
use crate::redis::connection::Script;
use crate::redis::{Pool, Redis, format_key, issued_key, mark_field};
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

/// The Lua source of the guarded pop, for `EVAL <script> 2 <list> <state> [count]`.
pub const POP_SCRIPT: &str = include_str!("pop.lua");

static POP: LazyLock<Script> = LazyLock::new(|| Script::new(&[include_str!("pop.lua")]));
static ON_DEMAND: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[crate::redis::SERVER_LUA, include_str!("on_demand.lua")]));
static ORDER_ID: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[crate::redis::SERVER_LUA, include_str!("order_id.lua")]));

const DAILY_GUARD_SECONDS: u32 = 7 * 86_400;

/// The answer to a request for order-id counters.
pub struct Reserved {
    /// Redis's clock.
    pub second: i64,
    /// The last counter reserved. If there is none, ask again after `wait`.
    pub last: Option<i64>,
    pub wait: Duration,
}

impl Redis {
    pub fn pop(&self, pool: &Pool, count: usize, guarded: bool) -> Result<Vec<String>> {
        if guarded {
            self.eval(&POP, &[&pool.list, &pool.state], count)
        } else {
            self.call(&pool.list, redis::cmd("LPOP").arg(&pool.list).arg(count))
        }
    }

    /// Records drawn codes as issued on demand, and returns those that had not been.
    pub fn add_new(
        &self,
        format: &str,
        ledger: &str,
        end: Option<i64>,
        codes: &[Vec<u8>],
    ) -> Result<Vec<String>> {
        let end = end.map(|end| end.to_string()).unwrap_or_default();
        self.eval(
            &ON_DEMAND,
            &[&format_key(format), &issued_key(format, ledger)],
            (mark_field(ledger), end, codes),
        )
    }

    pub fn count_on_demand(&self, format: &str, ledger: &str) -> Result<u64> {
        let key = issued_key(format, ledger);
        self.call(&key, redis::cmd("SCARD").arg(&key))
    }

    pub fn was_issued_on_demand(&self, format: &str, ledger: &str, code: &str) -> Result<bool> {
        let key = issued_key(format, ledger);
        self.call(&key, redis::cmd("SISMEMBER").arg(&key).arg(code))
    }

    /// Reserves counters, if Redis's clock is within `day`. In a cluster the guard must share the
    /// counter's slot, so there it lasts one day.
    pub fn reserve(
        &self,
        prefix: &str,
        counter: &str,
        day: &Range<i64>,
        count: u64,
        cluster: bool,
    ) -> Result<Reserved> {
        let (tag, life) = if cluster {
            (counter, DAILY_GUARD_SECONDS)
        } else {
            (prefix, 0)
        };
        let guard = format!("pool:id:{{{tag}}}");
        let (now_ms, last, wait_ms): (i64, i64, u64) = self.eval(
            &ORDER_ID,
            &[counter, &guard],
            (count, day.start, day.end, life),
        )?;
        Ok(Reserved {
            second: now_ms / 1000,
            last: (last != 0).then_some(last),
            wait: Duration::from_millis(wait_ms),
        })
    }
}
