//! Finding the code that a customer meant.

use super::Finding;
use super::lookup::{Inspector, Wanted};
use crate::engine::model::CodeState;
use crate::error::Result;
use crate::format::Format;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Near misses are looked for only for this many codes, in this many ledgers.
const MAX_SUGGESTED: usize = 100;
const MAX_LEDGERS: usize = 8;
/// Longer than any code, even with a character too many.
const MAX_TYPED: usize = 65;

/// Suggests only codes that a customer has: anything else would give away a secret.
pub fn add_suggestions(
    inspector: &mut Inspector<'_>,
    format: &Format,
    findings: &mut [Finding],
) -> Result<()> {
    let variants = near_misses(format, findings);
    let mut wanted = Wanted::new(format, variants.iter().flatten());
    let Some(archive) = inspector.archive.as_ref().filter(|_| !wanted.0.is_empty()) else {
        return Ok(());
    };

    // The date as typed has the most variants. After it, recent ledgers are the likeliest.
    let mut names = archive.contents.ledger_names(format.name())?;
    names.retain(|name| wanted.0.contains_key(name));
    names.reverse();
    names.sort_by_key(|name| Reverse(wanted.0[name].codes.len()));
    names.truncate(MAX_LEDGERS);
    wanted.0.retain(|name, _| names.contains(name));

    inspector.look_up(format, &wanted)?;
    let is_with_customer = |code: &String| {
        let state = inspector.about(code).map(|about| about.state);
        matches!(state, Some(CodeState::Issued | CodeState::Imported))
    };
    let strangers = findings.iter_mut().filter(|finding| !finding.is_ours());
    for (finding, variants) in strangers.zip(&variants) {
        finding.suggestions.extend(
            variants
                .iter()
                .filter(|code| is_with_customer(code))
                .cloned(),
        );
        finding.suggestions.sort();
    }
    Ok(())
}

/// The codes that each of the first strangers may have been meant to be.
pub fn near_misses(format: &Format, findings: &[Finding]) -> Vec<BTreeSet<String>> {
    let strangers = findings.iter().filter(|finding| !finding.is_ours());
    let variants_of = |finding: &Finding| one_edit_variants(format, &finding.input);
    strangers.take(MAX_SUGGESTED).map(variants_of).collect()
}

/// The codes that are one wrong, missing, extra or swapped character away from what was typed.
fn one_edit_variants(format: &Format, typed: &str) -> BTreeSet<String> {
    let chars = format.clean(typed);
    let mut codes = BTreeSet::new();
    if chars.len() > MAX_TYPED {
        return codes;
    }
    let characters = format.characters();
    for at in 0..=chars.len() {
        let mut edit = |removed: usize, added: &[char]| {
            if let Some(after) = chars.get(at + removed..) {
                let text: String = chars[..at].iter().chain(added).chain(after).collect();
                codes.extend(format.parse(&text).ok().map(|(code, _)| code.to_string()));
            }
        };
        edit(1, &[]);
        if let [first, second, ..] = chars[at..] {
            edit(2, &[second, first]);
        }
        for &character in &characters {
            edit(0, &[character]);
            edit(1, &[character]);
        }
    }
    codes
}
