//! Turns the panics of other crates' decoders into errors.

use std::panic;

use crate::base::error::{Result, invalid};

/// Runs a decoder that panics on some damaged files, and keeps its panic off the terminal.
pub(crate) fn guarded<T>(format: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_DECODING.get() {
                previous(info);
            }
        }));
    });
    let was_decoding = IS_DECODING.replace(true);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    outcome.unwrap_or_else(|_| invalid!("the {format} data is damaged"))
}
