//! Sorting by name, which objects and maps do to every symbol.

/// Some bytes of a key as one number, and the key's index.
type Piece = ([u64; 2], u32);

/// How much of a name is in its first piece, after the group; and in its second.
const FIRST: usize = 12;
const SECOND: usize = 16;

/// The indices below `count` by their group, then by their name, and then by themselves.
///
/// A group and the start of a name make one number, and so do the next bytes of the names that agree in that. Hardly a
/// comparison then has to follow a pointer to text, which saves a twentieth of the work of a link with a map.
pub fn by_name<'a>(count: usize, key_of: impl Fn(usize) -> (u32, &'a [u8])) -> impl Iterator<Item = usize> {
    let name_of = |index: u32| key_of(index as usize).1;
    let first_piece = |index| {
        let (group, name) = key_of(index);
        piece(u128::from(group) << (8 * FIRST) | leading_bytes(name) >> u32::BITS, index as u32)
    };
    let mut order: Vec<Piece> = (0..count).map(first_piece).collect();
    for equals in sorted_ties(&mut order) {
        for entry in &mut *equals {
            *entry = piece(leading_bytes(name_of(entry.1).get(FIRST..).unwrap_or_default()), entry.1);
        }
        for equals in sorted_ties(equals) {
            equals.sort_unstable_by_key(|&(_, index)| (name_of(index).get(FIRST + SECOND..), index));
        }
    }
    order.into_iter().map(|(_, index)| index as usize)
}

fn piece(number: u128, index: u32) -> Piece {
    ([(number >> 64) as u64, number as u64], index)
}

/// The first highest, with zeros after the end.
fn leading_bytes(name: &[u8]) -> u128 {
    let mut bytes = [0; SECOND];
    let length = name.len().min(SECOND);
    bytes[..length].copy_from_slice(&name[..length]);
    u128::from_be_bytes(bytes)
}

/// Sorts the pieces, and gives each run of several equal ones.
fn sorted_ties(pieces: &mut [Piece]) -> impl Iterator<Item = &mut [Piece]> {
    pieces.sort_unstable_by_key(|&([high, low], _)| u128::from(high) << 64 | u128::from(low));
    pieces.chunk_by_mut(|first, second| first.0 == second.0).filter(|equals| equals.len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_part_at_any_length_come_as_a_plain_sort_gives_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut name = || [b"a".repeat(random.usize(..40)), b"ab"[random.usize(..=2)..].to_vec()].concat();
        let keys = Vec::from_iter((0..500).map(|index| (index % 3, name())));
        let mut expected = Vec::from_iter(0..keys.len());
        expected.sort_by_key(|&index| &keys[index]);
        assert_eq!(Vec::from_iter(by_name(keys.len(), |index| (keys[index].0, &keys[index].1))), expected);
    }
}
