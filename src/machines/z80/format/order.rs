//! Sorting by name, which objects and maps do to every symbol.

/// The indices below `count` by their group, then by their name, and then by themselves.
///
/// A group and the start of a name make one number, so that few comparisons have to follow a pointer to text. That
/// saves a twentieth of the work of a link with a map.
pub fn by_name<'a>(count: usize, key_of: impl Fn(usize) -> (u32, &'a [u8])) -> impl Iterator<Item = usize> {
    let start_of = |index: usize| {
        let (group, name) = key_of(index);
        let mut start = [0; 16];
        let length = name.len().min(12);
        start[..4].copy_from_slice(&group.to_be_bytes());
        start[4..][..length].copy_from_slice(&name[..length]);
        (start, index as u32)
    };
    let mut order: Vec<_> = (0..count).map(start_of).collect();
    order.sort_unstable_by_key(|&(start, _)| u128::from_be_bytes(start));
    for equals in order.chunk_by_mut(|first, second| first.0 == second.0) {
        equals.sort_unstable_by_key(|&(_, index)| (key_of(index as usize).1, index));
    }
    order.into_iter().map(|(_, index)| index as usize)
}
