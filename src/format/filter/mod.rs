//! Codes that a job would rather not issue.

mod placement;
mod rude;
mod spreadsheet;
mod words;

pub(super) use placement::Positions;
pub use spreadsheet::spreadsheet_misreads;

use super::Space;
use crate::entropy;
use crate::error::{Error, Result};
use rand_chacha::ChaCha20Rng;
use words::Words;

/// How many codes in a row may be filtered out before a space counts as having none.
const MAX_REJECTED_IN_A_ROW: u64 = 1 << 20;

/// What a job asks to leave out.
#[derive(Clone, Debug, Default)]
pub struct FilterConfig {
    pub block: Vec<String>,
    pub rude: bool,
    pub spreadsheet: bool,
}

/// A job's filters, prepared for one space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompiledFilter {
    words: Words,
    spreadsheet: bool,
}

impl FilterConfig {
    /// Fails if the filters leave next to nothing of the space.
    pub fn prepare(&self, space: &Space) -> Result<CompiledFilter> {
        let filter = self.compile(space);
        let judge = |code: &[u8]| filter.allows(code);
        if try_codes(space, MAX_REJECTED_IN_A_ROW, entropy::rng()?, judge).any(|passes| passes) {
            Ok(filter)
        } else {
            Err(CompiledFilter::too_strict(space))
        }
    }

    /// About what share of the codes that are free passes. The estimate is the same each time.
    #[cfg(feature = "cli")]
    pub fn share_passed(&self, space: &Space, is_free: impl Fn(&[u8]) -> bool) -> f64 {
        const TRIALS: u64 = 1 << 16;
        let (filter, rng) = (self.compile(space), rand::SeedableRng::seed_from_u64(0));
        let judge = |code: &[u8]| is_free(code).then(|| filter.allows(code));
        let verdicts = Vec::from_iter(try_codes(space, TRIALS, rng, judge).flatten());
        let blocked = verdicts.iter().filter(|&&passes| !passes).count();
        1.0 - blocked as f64 / verdicts.len().max(1) as f64
    }

    fn compile(&self, space: &Space) -> CompiledFilter {
        let positions = Positions::of(space);
        let blocked = self.block.iter().flat_map(|text| positions.of_text(text));
        let rude = self.rude.then(|| rude::placements(&positions));
        let placements = blocked.chain(rude.into_iter().flatten()).collect();
        CompiledFilter {
            words: Words::new(placements, space.width()),
            spreadsheet: self.spreadsheet,
        }
    }
}

impl CompiledFilter {
    #[inline]
    pub fn allows(&self, code: &[u8]) -> bool {
        !(self.words.occur_in(code) || (self.spreadsheet && spreadsheet_misreads(code)))
    }

    pub fn too_strict(space: &Space) -> Error {
        let shape = String::from_utf8_lossy(space.blank());
        Error::input(format!(
            "the job's filters leave too few codes of the shape {shape}"
        ))
        .hint("Shorten `block`, switch off block_rude or block_spreadsheet, or change the pattern.")
    }
}

/// Judges `count` random codes, or each code of a space that has no more.
fn try_codes<T>(
    space: &Space,
    count: u64,
    mut rng: ChaCha20Rng,
    judge: impl Fn(&[u8]) -> T,
) -> impl Iterator<Item = T> {
    let small = space.size().filter(|&size| size <= count);
    let mut code = space.blank().to_vec();
    (0..small.unwrap_or(count)).map(move |index| {
        match small {
            Some(_) => space.render(index, &mut code),
            None => space.sample(&mut rng, &mut code),
        }
        judge(&code)
    })
}
