//! How many ways lead to a pairing, in the narrowest type that holds the number.

use num_bigint::BigUint;

pub(super) trait Ways: Clone + Send + Sync {
    /// What takes over once a number is [full](Self::is_full).
    type Wider: Ways + From<Self>;
    const ARE_RECORDED: bool = false;

    fn add(&mut self, other: &Self);
    fn in_full(&self) -> BigUint;

    fn is_full(&self) -> bool {
        false
    }

    /// The most that it can take on the heap.
    fn heap_bytes(&self) -> usize {
        0
    }
}

macro_rules! ways_in {
    ($integer:ty, $wider:ty) => {
        impl Ways for $integer {
            type Wider = $wider;

            fn add(&mut self, other: &Self) {
                *self = self.saturating_add(*other);
            }

            fn in_full(&self) -> BigUint {
                (*self).into()
            }

            fn is_full(&self) -> bool {
                *self == Self::MAX
            }
        }
    };
}
ways_in!(u32, u128);
ways_in!(u128, BigUint);

impl Ways for BigUint {
    type Wider = Self;

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn in_full(&self) -> BigUint {
        self.clone()
    }

    /// A carry doubles its room, and the allocator adds two words.
    fn heap_bytes(&self) -> usize {
        size_of::<u64>() * (2 * self.iter_u64_digits().len() + 2)
    }
}

/// The ways are not counted, but each hop is recorded.
impl Ways for () {
    type Wider = Self;
    const ARE_RECORDED: bool = true;

    fn add(&mut self, (): &Self) {}

    fn in_full(&self) -> BigUint {
        BigUint::ZERO
    }
}
