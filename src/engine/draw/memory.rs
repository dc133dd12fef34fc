//! How much memory there is to draw in.

/// The memory of the host or of its container, where Linux tells.
pub fn memory_limit() -> Option<u64> {
    // The file starts with "MemTotal: 123 kB".
    let host = number_in("/proc/meminfo", 1).map(|kibibytes| kibibytes * 1024);
    let container = number_in("/sys/fs/cgroup/memory.max", 0);
    host.into_iter().chain(container).min()
}

fn number_in(path: &str, words_before: usize) -> Option<u64> {
    let text = std::fs::read_to_string(path).ok()?;
    text.split_whitespace().nth(words_before)?.parse().ok()
}
