//! The little arithmetic that unranking needs, on numbers whose lowest limb is first.

/// Subtracts `amount` from `value` and returns `true`, unless it is the larger.
fn try_subtract(value: &mut [u32], amount: &[u32]) -> bool {
    let limb = |limbs: &[u32], index: usize| limbs.get(index).copied().unwrap_or(0);
    let mut places = (0..value.len().max(amount.len())).rev();
    let first_difference = places.find(|&index| limb(value, index) != limb(amount, index));
    if first_difference.is_some_and(|index| limb(value, index) < limb(amount, index)) {
        return false;
    }
    let mut borrow = false;
    for (index, value) in value.iter_mut().enumerate() {
        (*value, borrow) = value.borrowing_sub(limb(amount, index), borrow);
    }
    true
}

/// Whether `rank` falls among `weight` runs of `count` ranks. If so it becomes its place in
/// its run, and if not, its place after them all.
#[inline]
pub(crate) fn falls_within(rank: &mut [u32], count: &[u32], weight: u32) -> bool {
    (0..weight).any(|_| !try_subtract(rank, count))
}

/// Adds `amount * weight` to a `sum` that has room for it.
#[inline(always)]
pub(crate) fn add_multiple(sum: &mut [u64], amount: &[u64], weight: u64) {
    let mut carry = 0;
    for (index, sum) in sum.iter_mut().enumerate() {
        (*sum, carry) = amount.get(index).unwrap_or(&0).carrying_mul_add(weight, *sum, carry);
    }
}
