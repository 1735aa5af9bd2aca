//! Pairings: which loose ends belong to the same path.
//!
//! The ends are numbered from 0, and a pairing of `k` of them is stored as its rank among all
//! `(k - 1)(k - 3)...1`. The rank's leading digit is the partner of end 0, the next is the partner
//! of the lowest end still unpaired, and so on, each counted among the ends still unpaired.
//!
//! Six ends have 5 x 3 x 1 = 15 pairings. In 0-3, 1-5, 2-4, end 0 takes the partner at place 2 of
//! (1, 2, 3, 4, 5), and end 1 takes the one at place 2 of (2, 4, 5). So the rank is 2 x 3 + 2 = 8.

/// The most ends whose ranks fit 32 bits.
pub(crate) const MAX_ENDS: usize = 20;

/// The number of pairings of an even number of ends.
#[inline]
pub(crate) fn pairings(ends: usize) -> usize {
    const PAIRINGS: [usize; MAX_ENDS / 2 + 1] = {
        let mut table = [1; MAX_ENDS / 2 + 1];
        let mut pairs = 1;
        while pairs < table.len() {
            table[pairs] = table[pairs - 1] * (2 * pairs - 1);
            pairs += 1;
        }
        table
    };
    PAIRINGS[ends / 2]
}

/// What one step does to the paths. Ends that go are numbered as before, and new ones as after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Keep,
    /// A new path between two new ends, the lower first.
    Begin(u8, u8),
    /// An end goes, and its path now leads to a new one.
    Extend(u8, u8),
    /// Two ends go, the lower first, and their paths become one.
    Join(u8, u8),
}

impl Change {
    pub fn extend(from: u8, to: u8) -> Self {
        if from == to { Self::Keep } else { Self::Extend(from, to) }
    }

    /// The ends that there are after this change.
    #[inline(always)]
    pub fn ends_after(self, ends: usize) -> usize {
        match self {
            Self::Begin(..) => ends + 2,
            Self::Join(..) => ends - 2,
            _ => ends,
        }
    }

    /// Whether an end becomes end 0 from further up, which is the one case that [`within`](Self::within) lacks.
    #[inline(always)]
    pub fn takes_the_lead(self) -> bool {
        matches!(self, Self::Extend(2.., 0))
    }

    /// The pairings in which end 0 has one partner are consecutive, and are those of the other ends.
    /// Among them, this change is another change of the other ends, plus an offset. `None` if they
    /// all close a cycle.
    ///
    /// Take `Join(2, 4)` on six ends. If the partner of end 0 is 3, the others 1, 2, 4, 5 are numbered
    /// 0 to 3, and the change is `Join(1, 2)`. End 3 becomes end 2, so the leading digit becomes 1.
    #[inline(always)]
    pub fn within(self, ends: usize, partner: u8) -> Option<(u32, Self)> {
        let other = |end: u8, partner: u8| close_gap(end, partner) - 1;
        let offset =
            |partner: u8| u32::from(partner - 1) * pairings(self.ends_after(ends) - 2) as u32;
        Some(match self {
            Self::Keep => (offset(partner), self),
            Self::Begin(0, b) => {
                (offset(b) + u32::from(partner - 1) * pairings(ends - 2) as u32, Self::Keep)
            }
            Self::Begin(a, b) => {
                let moved = make_room(make_room(partner, a), b);
                (offset(moved), Self::Begin(other(a, moved), other(b, moved)))
            }
            Self::Extend(1, 0) => (0, Self::begin(1, make_room(partner - 1, 1))),
            Self::Extend(0, to) => (0, Self::begin(to, make_room(partner - 1, to))),
            Self::Extend(from, to) if from == partner => (offset(to), Self::Keep),
            Self::Extend(from, to) => {
                let moved = make_room(close_gap(partner, from), to);
                (offset(moved), Self::extend(other(from, partner), other(to, moved)))
            }
            Self::Join(0, b) if b == partner => return None,
            Self::Join(0, b) => (0, Self::extend(other(b, partner), other(partner, b))),
            Self::Join(a, b) if partner == a || partner == b => {
                (0, Self::extend(other(a + b - partner, partner), 0))
            }
            Self::Join(a, b) => {
                let moved = close_gap(close_gap(partner, b), a);
                (offset(moved), Self::Join(other(a, partner), other(b, partner)))
            }
        })
    }

    #[inline(always)]
    fn begin(a: u8, b: u8) -> Self {
        Self::Begin(a.min(b), a.max(b))
    }

    /// The new rank of a pairing of `ends` ends, or `None` if a cycle closes before the tour is whole.
    pub fn apply(self, ends: usize, rank: u32) -> Option<u32> {
        if self == Self::Keep {
            return Some(rank);
        }
        let mut list = unrank(ends, rank);
        let mut ends = ends;
        match self {
            Self::Keep => {}
            Self::Begin(a, b) => {
                relabel(&mut list, |end| make_room(make_room(end, a), b));
                list[ends..ends + 2].copy_from_slice(&[a, b]);
                ends += 2;
            }
            Self::Extend(from, to) => {
                relabel(&mut list, |end| {
                    if end == from { to } else { make_room(close_gap(end, from), to) }
                });
            }
            Self::Join(a, b) => {
                let place = |wanted| {
                    list[..ends].iter().position(|&end| end == wanted).expect("ends are listed")
                };
                let place_a = place(a);
                let place_b = place(b);
                // Partners stand at places 0 and 1, 2 and 3, and so on, so `^ 1` finds a partner.
                if place_a ^ 1 == place_b {
                    return (ends == 2).then_some(0);
                }
                list[place_a] = list[place_b ^ 1];
                ends -= 2;
                list.copy_within(ends..ends + 2, place_b & !1);
                relabel(&mut list, |end| close_gap(close_gap(end, b), a));
            }
        }
        Some(self::rank(&list[..ends]))
    }
}

#[inline(always)]
fn relabel(list: &mut [u8; 32], label: impl Fn(u8) -> u8) {
    list.iter_mut().for_each(|end| *end = label(*end));
}

#[inline]
fn make_room(end: u8, inserted: u8) -> u8 {
    end + u8::from(end >= inserted)
}

#[inline]
fn close_gap(end: u8, removed: u8) -> u8 {
    end - u8::from(end > removed)
}

/// Lists the ends with partners side by side. The list is padded so that its loops vectorise.
fn unrank(ends: usize, mut rank: u32) -> [u8; 32] {
    let mut list = [0; 32];
    for paired in (0..ends).step_by(2) {
        let radix = paired as u32 + 1;
        let partner = (rank % radix) as u8 + 1;
        rank /= radix;
        relabel(&mut list, |end| make_room(end + 1, partner));
        list[paired..paired + 2].copy_from_slice(&[0, partner]);
    }
    list
}

fn rank(list: &[u8]) -> u32 {
    let mut partners = [0; MAX_ENDS];
    for &[a, b] in list.as_chunks().0 {
        (partners[usize::from(a)], partners[usize::from(b)]) = (b, a);
    }
    let mut unpaired = (1_u32 << list.len()) - 1;
    let mut rank = 0;
    for radix in (1..list.len() as u32).rev().step_by(2) {
        let partner = 1 << partners[unpaired.trailing_zeros() as usize];
        // Drops the lowest end and its partner: `111111` with partner 3 becomes `110110`.
        unpaired &= (unpaired - 1) & !partner;
        rank = rank * radix + (unpaired & (partner - 1)).count_ones();
    }
    rank
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    /// The pairs of a pairing, with each end under a name that renumbering does not alter.
    fn named_pairs(names: &[u8], rank: u32) -> Vec<[u8; 2]> {
        let list = unrank(names.len(), rank);
        let named = |pair: &[u8; 2]| pair.map(|end| names[usize::from(end)]);
        sorted(list[..names.len()].as_chunks().0.iter().map(named).collect())
    }

    fn sorted(mut pairs: Vec<[u8; 2]>) -> Vec<[u8; 2]> {
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs
    }

    #[test]
    fn ranks_round_trip_up_to_full_width() {
        let mut random = Random::new(1, 0);
        for ends in (2..=MAX_ENDS).step_by(2) {
            let last = pairings(ends) - 1;
            for index in (0..500).map(|_| random.below(last + 1)).chain([0, last]) {
                let index = u32::try_from(index).unwrap();
                assert_eq!(rank(&unrank(ends, index)[..ends]), index);
            }
        }
    }

    #[test]
    fn changes_match_a_model_with_named_ends_up_to_full_width() {
        let mut random = Random::new(2, 0);
        for ends in (4..=MAX_ENDS).step_by(2).cycle().take(9000) {
            let names: Vec<u8> = (0..ends as u8).collect();
            let before = random.below(pairings(ends)) as u32;
            let pairs = named_pairs(&names, before);
            let b = 1 + random.below(ends - 1) as u8;
            let a = random.below(b.into()) as u8;

            for (from, to) in [(a, b), (b, a)] {
                let mut moved = names.clone();
                moved.remove(from.into());
                moved.insert(to.into(), from);
                let after = Change::Extend(from, to).apply(ends, before).unwrap();
                assert_eq!(named_pairs(&moved, after), pairs);
            }

            let rest: Vec<u8> =
                names.iter().copied().filter(|&name| name != a && name != b).collect();
            let (touched, mut expected): (Vec<[u8; 2]>, Vec<_>) =
                pairs.iter().partition(|pair| pair.contains(&a) || pair.contains(&b));
            let Some(joined) = Change::Join(a, b).apply(ends, before) else {
                assert_eq!(touched, [[a, b]]);
                continue;
            };
            let far_ends: Vec<u8> =
                touched.concat().into_iter().filter(|end| rest.contains(end)).collect();
            expected.push([far_ends[0], far_ends[1]]);
            assert_eq!(named_pairs(&rest, joined), sorted(expected.clone()));

            expected.push([a, b]);
            let begun = Change::Begin(a, b).apply(ends - 2, joined).unwrap();
            assert_eq!(named_pairs(&names, begun), sorted(expected));
        }
    }
}
