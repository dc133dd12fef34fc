//! Turning a decoder's panic into an error. The `parquet` crate panics on some damaged files.

use crate::engine::tabular::input::damaged;
use crate::error::Result;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// The decoder must not be used again after an error.
pub fn catch<T>(decode: impl FnOnce() -> T) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(hide_panics_while_decoding);
    IS_DECODING.set(true);
    let decoded = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    decoded.map_err(|_| damaged("its data can't be decoded"))
}

fn hide_panics_while_decoding() {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_DECODING.get() {
            print_panic(panic);
        }
    }));
}
