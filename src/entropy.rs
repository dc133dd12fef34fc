//! The one source of randomness: ChaCha20, seeded by the OS.

use crate::error::{Error, Result};
use rand::{SeedableRng, rngs::SysRng};
use rand_chacha::ChaCha20Rng;

pub fn rng() -> Result<ChaCha20Rng> {
    ChaCha20Rng::try_from_rng(&mut SysRng).map_err(|cause| {
        Error::unreachable(format!("the OS gave no random seed: {cause}")).caused_by(cause)
    })
}
