//! Chooses, at run time, the registers that a loop over lanes works with.

use super::Register;

/// A loop that is written once for any register.
pub(crate) trait OnLanes {
    type Output;

    /// Only what is inlined into this gets the wider instructions, so mark all of it `#[inline(always)]`.
    fn run<R: Register>(self) -> Self::Output;
}

/// A set of instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instructions(InstructionSet);

#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// The slowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = [
            Some(InstructionSet::Portable),
            #[cfg(target_arch = "x86_64")]
            crate::base::cpu::has_extensions().then_some(InstructionSet::Avx2),
            #[cfg(target_arch = "x86_64")]
            crate::base::cpu::has_avx512().then_some(InstructionSet::Avx512),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    pub fn best() -> Self {
        Self::all().last().expect("the portable ones are always there")
    }

    #[cfg(feature = "cli")]
    pub fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Portable => "portable code",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => "AVX-512",
        }
    }

    pub fn lanes(self) -> usize {
        struct Width;
        impl OnLanes for Width {
            type Output = usize;

            fn run<R: Register>(self) -> usize {
                R::LANES
            }
        }
        self.run(Width)
    }

    pub fn run<T: OnLanes>(self, work: T) -> T::Output {
        match self.0 {
            InstructionSet::Portable => work.run::<u64>(),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => super::x86::with_avx2(work),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => super::x86::with_avx512(work),
        }
    }
}
