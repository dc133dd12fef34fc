//! What led to a mark, by which a recovery tells an old copy of a ledger from a fork, and a count
//! from a guess.

/// Enough to tell one batch from another.
const DIGEST_LENGTH: usize = 8;
const MAX_BATCHES: usize = 128;
/// Follows the digests, none of which can spell it.
const ASSUMED: &str = " assumed";

pub fn short_digest(digest: &str) -> &str {
    &digest[..DIGEST_LENGTH]
}

/// The beginnings of the digests of a ledger's last batches, up to its mark.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Trail {
    /// The number of the batch before the first of `digests`.
    skipped: usize,
    digests: Vec<String>,
    /// The mark's total includes a guess. The first release reads the mark, so that can't say so.
    pub assumed: bool,
}

impl Trail {
    /// From the digests of all of a ledger's batches, in order.
    pub fn of<'a>(digests: impl ExactSizeIterator<Item = &'a str>, assumed: bool) -> Self {
        let skipped = digests.len().saturating_sub(MAX_BATCHES);
        let digests = digests
            .skip(skipped)
            .map(|digest| short_digest(digest).to_owned())
            .collect();
        Self {
            skipped,
            digests,
            assumed,
        }
    }

    /// How many of a ledger's first batches may be among those that Redis was told of.
    pub fn shared_batches(&self, ledger_digests: &[&str]) -> usize {
        let mut numbered = (1..).zip(ledger_digests);
        match numbered.any(|(number, digest)| self.has_another(number, digest)) {
            true => self.proven_batches(ledger_digests),
            false => ledger_digests.len(),
        }
    }

    /// How many of them surely are. A digest covers all the batches before it.
    pub fn proven_batches(&self, ledger_digests: &[&str]) -> usize {
        let numbered = (1..).zip(ledger_digests);
        let known = numbered.filter(|(number, digest)| self.has(*number, digest));
        known.last().map_or(0, |(number, _)| number as usize)
    }

    pub fn has(&self, number: u64, digest: &str) -> bool {
        self.digest_of(number) == Some(short_digest(digest))
    }

    /// Whether Redis was told of another batch with this number, as far as the trail reaches.
    pub fn has_another(&self, number: u64, digest: &str) -> bool {
        let known = self.digest_of(number);
        known.is_some_and(|known| !digest.starts_with(known))
    }

    fn digest_of(&self, number: u64) -> Option<&str> {
        let position = (number as usize).checked_sub(self.skipped + 1)?;
        self.digests.get(position).map(String::as_str)
    }

    /// Reads the stored form, which is what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let before_guess = text.strip_suffix(ASSUMED);
        let mut words = before_guess.unwrap_or(text).split_whitespace();
        Some(Self {
            skipped: words.next()?.parse().ok()?,
            digests: words.map(str::to_owned).collect(),
            assumed: before_guess.is_some(),
        })
    }
}

impl std::fmt::Display for Trail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guess = if self.assumed { ASSUMED } else { "" };
        write!(f, "{} {}{guess}", self.skipped, self.digests.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_is_stored_after_the_digests() {
        for (assumed, text) in [(false, "0 ab12cd34"), (true, "0 ab12cd34 assumed")] {
            let trail = Trail::of(["ab12cd34ef56"].into_iter(), assumed);
            assert_eq!(trail.to_string(), text);
            assert_eq!(Trail::parse(text), Some(trail));
        }
    }

    #[test]
    fn a_ledger_shares_its_batches_up_to_where_it_forks() {
        let digests = |count, fork| -> Vec<String> {
            (0..count)
                .map(|at| format!("{}{at:07}0", if at < fork { 'a' } else { 'b' }))
                .collect()
        };
        let marked = digests(200, 200);
        let trail =
            Trail::parse(&Trail::of(marked.iter().map(String::as_str), false).to_string()).unwrap();
        for (count, fork, shared) in [(150, 150, 150), (150, 149, 149), (150, 10, 0), (20, 20, 20)]
        {
            let own = digests(count, fork);
            let own: Vec<&str> = own.iter().map(String::as_str).collect();
            assert_eq!(
                trail.shared_batches(&own),
                shared,
                "{count} batches, forked after {fork}"
            );
        }
    }
}
