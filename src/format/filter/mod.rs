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
        let leaves_any = filter
            .try_on(space, MAX_REJECTED_IN_A_ROW, entropy::rng()?)
            .any(|passes| passes);
        match leaves_any {
            true => Ok(filter),
            false => Err(CompiledFilter::too_strict(space)),
        }
    }

    /// About how many codes the filters leave. The estimate is the same each time.
    #[cfg(feature = "cli")]
    pub fn codes_left_of(&self, space: &Space) -> f64 {
        const TRIALS: u64 = 1 << 16;
        let rng = rand::SeedableRng::seed_from_u64(0);
        let trials = Vec::from_iter(self.compile(space).try_on(space, TRIALS, rng));
        let passed = trials.iter().filter(|&&passes| passes).count();
        space.capacity() * passed as f64 / trials.len() as f64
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

    /// Whether each of `count` random codes passes, or each code of a space that has no more.
    fn try_on(
        &self,
        space: &Space,
        count: u64,
        mut rng: ChaCha20Rng,
    ) -> impl Iterator<Item = bool> {
        let small = space.size().filter(|&size| size <= count);
        let mut code = space.blank().to_vec();
        (0..small.unwrap_or(count)).map(move |index| {
            match small {
                Some(_) => space.render(index, &mut code),
                None => space.sample(&mut rng, &mut code),
            }
            self.allows(&code)
        })
    }

    pub fn too_strict(space: &Space) -> Error {
        let shape = String::from_utf8_lossy(space.blank());
        Error::input(format!(
            "the job's filters leave too few codes of the shape {shape}"
        ))
        .hint("Shorten `block`, switch off block_rude or block_spreadsheet, or change the pattern.")
    }
}
