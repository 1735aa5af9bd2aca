//! How the ends of the paths so far are paired, in one integer.

use super::store;

pub(super) const MOST_SLOTS: usize = <u128 as Mates>::SLOTS;

/// Each slot has a field: the exclusive or of its number and that of the slot at the far end of its path.
/// So a slot where no path ends holds 0, and is its own far end.
pub(super) trait Mates: Copy + Default + PartialEq + Send + Sync {
    const SLOTS: usize;

    /// Joins what ends in two slots, or returns `None` if that closes a cycle. If the first is the step's
    /// own square, the second may be a new square that takes over its slot.
    fn joined(self, slots: [u8; 2]) -> Option<Self>;

    fn hash(self) -> u64;
}

macro_rules! mates_in {
    ($integer:ty, $bits:literal) => {
        impl Mates for $integer {
            const SLOTS: usize = Self::BITS as usize / $bits;

            #[inline(always)]
            fn joined(self, [a, b]: [u8; 2]) -> Option<Self> {
                const FIELD: $integer = (1 << $bits) - 1;
                let far_end =
                    |mates: Self, slot: u8| slot ^ (mates >> ($bits * slot) & FIELD) as u8;
                let without = |mates: Self, slot: u8| mates & !(FIELD << ($bits * slot));
                let far_a = far_end(self, a);
                let far_b = far_end(without(self, a), b);
                let rest = [a, b, far_a, far_b].into_iter().fold(self, without);
                let field = Self::from(far_a ^ far_b);
                (far_a != b).then_some(rest | field << ($bits * far_a) | field << ($bits * far_b))
            }

            #[inline(always)]
            fn hash(self) -> u64 {
                store::hash(&bytemuck::cast::<_, [u64; size_of::<Self>() / 8]>(self))
            }
        }
    };
}
mates_in!(u64, 4);
mates_in!(u128, 5);

/// The low words of a `u128`, which are enough for a chessboard.
impl Mates for [u32; 3] {
    const SLOTS: usize = 19;

    #[inline(always)]
    fn joined(self, slots: [u8; 2]) -> Option<Self> {
        let whole = u128::from(self[0]) | u128::from(self[1]) << 32 | u128::from(self[2]) << 64;
        whole.joined(slots).map(|mates| [mates as u32, (mates >> 32) as u32, (mates >> 64) as u32])
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        store::hash(&[u64::from(self[0]) | u64::from(self[1]) << 32, self[2].into()])
    }
}
