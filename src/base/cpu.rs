//! Runs a hot loop with the instructions that this CPU has.
//!
//! Plain x86-64 lacks POPCNT, BMI2 and AVX2, and a binary must run on it. So the loop is compiled
//! twice from one source, and the choice is made at run time. Setting `KTOUR_PORTABLE` picks the
//! plain twin, which is how the tests reach it.

/// `tuned!(name, work)` gives the value of `work`, which a profile shows under that name. Only what
/// is inlined into it is compiled twice, so mark all that its loop calls `#[inline(always)]`.
macro_rules! tuned {
    ($name:ident, $work:expr) => {{
        #[expect(unsafe_code)]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,avx2"))]
        unsafe fn $name<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        let work = $crate::base::cpu::called_once(
            #[inline(always)]
            || $work,
        );
        // SAFETY: `has_extensions` has found each of these features on this CPU.
        #[expect(unsafe_code)]
        if $crate::base::cpu::has_extensions() {
            unsafe { $name(work) }
        } else {
            $crate::base::cpu::plain(work)
        }
    }};
}
pub(crate) use tuned;

/// A closure that could be called again would be called through a shim, which is not always inlined.
#[inline(always)]
pub(crate) fn called_once<T, F: FnOnce() -> T>(work: F) -> F {
    work
}

#[inline(always)]
pub(crate) fn plain<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Whether [`tuned`] uses more than the plain instructions.
#[inline]
pub(crate) fn has_extensions() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let are_present = cfg_select! {
            target_arch = "x86_64" => {
                is_x86_feature_detected!("popcnt")
                    && is_x86_feature_detected!("lzcnt")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("avx2")
            }
            _ => false,
        };
        are_present && std::env::var_os("KTOUR_PORTABLE").is_none()
    });
    *FOUND
}

/// Whether there are also the parts of AVX-512 that [lanes](super::lanes) use. `KTOUR_NO_AVX512` hides them.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_avx512() -> bool {
    has_extensions()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512bitalg")
        && is_x86_feature_detected!("avx512vpopcntdq")
        && is_x86_feature_detected!("gfni")
        && std::env::var_os("KTOUR_NO_AVX512").is_none()
}
