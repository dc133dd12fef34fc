//! How much memory a ledger needs, and how much there is.

use crate::engine::numbers::mebibytes;
use crate::error::{Error, Result};
use crate::format::Space;
use crate::text::commas;
use rustix::process::{Resource, getrlimit};

/// About three batches are in memory at once, whether they are being read or written.
const MAX_CODES_IN_FLIGHT: u64 = 3_000_000;
/// Beside its text, such a code has its place in a file, and its index or offset.
const EXTRA_BYTES_IN_FLIGHT: u64 = 12;

/// The size of a hash set of integers. Its slots come in powers of two, are at most seven eighths
/// full, and each take a byte more than the integer.
pub fn bytes_of_set(count: u64) -> u64 {
    (count.saturating_mul(8) / 7).next_power_of_two() * 9
}

/// Refuses to go on unless there is room to allocate `bytes`, and then to read or draw `codes`.
pub fn require_room(space: &Space, codes: u64, bytes: u64) -> Result<()> {
    let in_flight = codes.min(MAX_CODES_IN_FLIGHT) * (space.width() as u64 + EXTRA_BYTES_IN_FLIGHT);
    let needed = bytes + in_flight;
    let Some(left) = memory_left().filter(|&left| needed > left) else {
        return Ok(());
    };
    Err(Error::input(format!(
        "{} codes of the ledger {} need about {} of memory, and only {} is left",
        commas(codes),
        space.ledger,
        mebibytes(needed),
        mebibytes(left),
    ))
    .hint("Ask for fewer, raise `ulimit -v` or the host's memory, or use a format with a date."))
}

/// What the host, the container and `ulimit -v` leave this process, where Linux tells.
fn memory_left() -> Option<u64> {
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    let limits = [
        (bytes_in("/proc/meminfo", "MemTotal:"), "VmRSS:"),
        (container.trim().parse().ok(), "VmRSS:"),
        (getrlimit(Resource::As).current, "VmSize:"),
    ];
    let left_of = |(limit, used): (Option<u64>, &str)| {
        Some(limit?.saturating_sub(bytes_in("/proc/self/status", used).unwrap_or(0)))
    };
    limits.into_iter().filter_map(left_of).min()
}

/// Reads a line such as "MemTotal: 123 kB".
fn bytes_in(path: &str, label: &str) -> Option<u64> {
    let text = std::fs::read_to_string(path).ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    let kibibytes: u64 = value.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_as_large_as_estimated() {
        for count in [1000, 114_688, 114_689, 1_000_000] {
            let set = hashbrown::HashSet::<u64>::with_capacity(count);
            let estimate = bytes_of_set(count as u64);
            assert!(
                estimate.abs_diff(set.allocation_size() as u64) < 64,
                "{count}"
            );
        }
    }
}
