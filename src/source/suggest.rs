//! The name that the writer probably meant.

use super::quoted;

/// Nobody types a longer name.
const LONGEST_COMPARED: usize = 100;
/// Among more names of about the right length, the search would take longer than the build.
const MOST_COMPARED: usize = 200_000;

/// "did you mean ...?", if a candidate is a slip of the fingers away from `name`.
pub fn near_name_hint<T: AsRef<[u8]>>(name: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<String> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let tolerance = (name.len() / 3).min(3);
    let is_comparable = |it: &T| it.as_ref() != name && it.as_ref().len().abs_diff(name.len()) <= tolerance;
    let mut comparable = candidates.into_iter().filter(is_comparable);
    let (mut least, mut nearest) = (tolerance, None::<T>);
    for candidate in comparable.by_ref().take(MOST_COMPARED) {
        let Some(slips) = slips_between(name, candidate.as_ref(), least) else { continue };
        if nearest.as_ref().is_none_or(|nearest| (slips, candidate.as_ref()) < (least, nearest.as_ref())) {
            (least, nearest) = (slips, Some(candidate));
        }
    }
    // The best of only some would depend on their order, which may be that of a hash table.
    nearest.filter(|_| comparable.next().is_none()).map(|nearest| format!("did you mean {}?", quoted(nearest)))
}

/// How many bytes are wrong, missing, extra or swapped, in either case, if that is at most `most`. With so few allowed,
/// trying each kind of slip is far quicker than filling a table of distances.
fn slips_between(typed: &[u8], meant: &[u8], most: usize) -> Option<usize> {
    let same = typed.iter().zip(meant).take_while(|(typed, meant)| typed.eq_ignore_ascii_case(meant)).count();
    let (typed, meant) = (&typed[same..], &meant[same..]);
    if typed.len().abs_diff(meant.len()) > most {
        return None;
    } else if typed.is_empty() || meant.is_empty() {
        return Some(typed.len().max(meant.len()));
    }
    let left = most.checked_sub(1)?;
    let is_swap = matches!((typed, meant), ([a, b, ..], [c, d, ..]) if [*b, *a].eq_ignore_ascii_case(&[*c, *d]));
    let slips = [(1, 1), (1, 0), (0, 1)].into_iter().chain(is_swap.then_some((2, 2)));
    slips.filter_map(|(ours, theirs)| slips_between(&typed[ours..], &meant[theirs..], left)).min().map(|rest| rest + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_counts_once() {
        let slips = |typed: &str| slips_between(typed.as_bytes(), b"counter", 3);
        let typed = ["COUNTER", "cuonter", "conter", "counters", "kounter", "ocuntre", "count", "xcuontr", "cnt"];
        assert_eq!(typed.map(slips), [Some(0), Some(1), Some(1), Some(1), Some(1), Some(2), Some(2), Some(3), None]);
    }

    #[test]
    fn the_hint_does_not_depend_on_the_order_of_names() {
        for names in [["lxxpy", "loopa", "loopb"], ["loopb", "loopa", "lxxpy"]] {
            assert_eq!(near_name_hint(b"loopy", names).unwrap(), "did you mean `loopa`?");
        }
        assert_eq!(near_name_hint(b"loopy", std::iter::repeat_n("loopa", MOST_COMPARED + 1)), None);
    }
}
