//! The registers of AVX2 and AVX-512.
//!
//! SAFETY: each `unsafe` block here only runs instructions of its set. These registers are used by the
//! two entry points alone, and [`Instructions`](super::Instructions) names a set only if the CPU has it.

#![expect(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use super::{OnLanes, Register, operations};

pub(super) fn with_avx2<T: OnLanes>(work: T) -> T::Output {
    #[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
    fn avx2<T: OnLanes>(work: T) -> T::Output {
        work.run::<__m256i>()
    }
    unsafe { avx2(work) }
}

pub(super) fn with_avx512<T: OnLanes>(work: T) -> T::Output {
    #[target_feature(enable = "popcnt,bmi1,bmi2,gfni")]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vbmi,avx512bitalg,avx512vpopcntdq")]
    fn avx512<T: OnLanes>(work: T) -> T::Output {
        work.run::<__m512i>()
    }
    unsafe { avx512(work) }
}

impl Register for __m512i {
    const LANES: usize = 8;

    operations! {
        and(a, b) = unsafe { _mm512_and_si512(a, b) };
        or(a, b) = unsafe { _mm512_or_si512(a, b) };
        xor(a, b) = unsafe { _mm512_xor_si512(a, b) };
        add(a, b) = unsafe { _mm512_add_epi64(a, b) };
        sub(a, b) = unsafe { _mm512_sub_epi64(a, b) };
        shl(a, by) = unsafe { _mm512_sllv_epi64(a, by) };
        shr(a, by) = unsafe { _mm512_srlv_epi64(a, by) };
        is_empty(a) = unsafe { _mm512_movm_epi64(_mm512_testn_epi64_mask(a, a)) };
        exceeds(a, b) = unsafe { _mm512_movm_epi64(_mm512_cmpgt_epi64_mask(a, b)) };
        count(a) = unsafe { _mm512_popcnt_epi64(a) };
        count_bytewise(a) = unsafe { _mm512_popcnt_epi8(a) };
        add_bytewise(a, b) = unsafe { _mm512_adds_epu8(a, b) };
        sub_bytewise(a, b) = unsafe { _mm512_subs_epu8(a, b) };
        is_empty_bytewise(a) = unsafe { _mm512_movm_epi8(_mm512_testn_epi8_mask(a, a)) };
        // The board is taken as a matrix of bits, and multiplied by one that picks its columns.
        flipped(a) = unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(Self::splat(0x0102_0408_1020_4080), a) };
    }

    #[inline(always)]
    fn splat(bits: u64) -> Self {
        cast([bits; 8])
    }

    #[inline(always)]
    fn load(lanes: &[u64; 8]) -> Self {
        cast(*lanes)
    }

    #[inline(always)]
    fn store_chosen(register: Self, chosen: u8, lanes: &mut [u64; 8]) {
        *lanes = cast(unsafe { _mm512_maskz_compress_epi64(chosen, register) });
    }

    #[inline(always)]
    fn empty_lanes(register: Self) -> u8 {
        unsafe { _mm512_testn_epi64_mask(register, register) }
    }

    #[inline(always)]
    fn look_up(indices: Self, table: &[u8; 128]) -> Self {
        let [low, high]: [Self; 2] = cast(*table);
        unsafe { _mm512_permutex2var_epi8(low, indices, high) }
    }
}

/// For each choice of lanes, the halves of lanes that are to come first.
const PACKINGS: [[u32; 8]; 16] = {
    let mut packings = [[0; 8]; 16];
    let mut entry = 0;
    while entry < 16 * 8 {
        let chosen = entry / 8_usize;
        let half = entry % 8;
        if chosen >> (half / 2) & 1 == 1 {
            let earlier = (chosen % (1 << (half / 2))).count_ones() as usize;
            packings[chosen][2 * earlier + half % 2] = half as u32;
        }
        entry += 1;
    }
    packings
};

/// Looks up each byte, which is below 16, in a table of that length.
#[inline(always)]
fn look_up_nibbles(nibbles: __m256i, table: &[u8]) -> __m256i {
    unsafe { _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(pod_read_unaligned(table)), nibbles) }
}

impl Register for __m256i {
    const LANES: usize = 4;

    operations! {
        and(a, b) = unsafe { _mm256_and_si256(a, b) };
        or(a, b) = unsafe { _mm256_or_si256(a, b) };
        xor(a, b) = unsafe { _mm256_xor_si256(a, b) };
        add(a, b) = unsafe { _mm256_add_epi64(a, b) };
        sub(a, b) = unsafe { _mm256_sub_epi64(a, b) };
        shl(a, by) = unsafe { _mm256_sllv_epi64(a, by) };
        shr(a, by) = unsafe { _mm256_srlv_epi64(a, by) };
        is_empty(a) = unsafe { _mm256_cmpeq_epi64(a, Self::splat(0)) };
        exceeds(a, b) = unsafe { _mm256_cmpgt_epi64(a, b) };
        count(a) = unsafe { _mm256_sad_epu8(Self::count_bytewise(a), Self::splat(0)) };
        add_bytewise(a, b) = unsafe { _mm256_adds_epu8(a, b) };
        sub_bytewise(a, b) = unsafe { _mm256_subs_epu8(a, b) };
        is_empty_bytewise(a) = unsafe { _mm256_cmpeq_epi8(a, Self::splat(0)) };
    }

    #[inline(always)]
    fn count_bytewise(a: Self) -> Self {
        const COUNTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let low = Self::splat(0x0f0f_0f0f_0f0f_0f0f);
        let high = Self::and(Self::shr(a, Self::splat(4)), low);
        Self::add(look_up_nibbles(Self::and(a, low), &COUNTS), look_up_nibbles(high, &COUNTS))
    }

    #[inline(always)]
    fn splat(bits: u64) -> Self {
        cast([bits; 4])
    }

    #[inline(always)]
    fn load(lanes: &[u64; 8]) -> Self {
        cast::<_, [Self; 2]>(*lanes)[0]
    }

    #[inline(always)]
    fn store_chosen(register: Self, chosen: u8, lanes: &mut [u64; 8]) {
        let packing = cast(PACKINGS[usize::from(chosen) % 16]);
        let packed: [u64; 4] = cast(unsafe { _mm256_permutevar8x32_epi32(register, packing) });
        lanes[..4].copy_from_slice(&packed);
    }

    #[inline(always)]
    fn empty_lanes(register: Self) -> u8 {
        unsafe { _mm256_movemask_pd(cast(Self::is_empty(register))) as u8 }
    }

    /// A shuffle reads 16 entries, and gives 0 for a negative index. So each part of the table is read
    /// as its difference from the part before, by an index that is negative below it.
    #[inline(always)]
    fn look_up(mut indices: Self, table: &[u8; 128]) -> Self {
        let mut found = Self::splat(0);
        let mut before = 0;
        for part in cast::<_, [u128; 8]>(*table) {
            found = Self::xor(found, look_up_nibbles(indices, &(part ^ before).to_ne_bytes()));
            indices = unsafe { _mm256_sub_epi8(indices, _mm256_set1_epi8(16)) };
            before = part;
        }
        found
    }
}
