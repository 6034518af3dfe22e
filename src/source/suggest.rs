//! The name that the writer probably meant.

use bstr::ByteSlice;

use super::Hint;

/// Nobody types a longer name.
const LONGEST_COMPARED: usize = 100;
const MOST_SLIPS: usize = 3;
/// The work that one hint may cost, in cells of a table of edit distances. More would take longer than the build.
const MOST_WORK: usize = 16_000_000;
/// What a comparison costs beside its table.
const SETUP_WORK: usize = 100;

/// "did you mean ...?", if a candidate is a slip of the fingers away from `name`.
pub fn near_name_hint<T: AsRef<[u8]>>(name: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<String> {
    near_name_fix(name, candidates).map(|hint| hint.text)
}

/// The same with its edit, for a message at the place where `name` is written.
pub fn near_name_fix<T: AsRef<[u8]>>(name: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<Hint> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let tolerance = (name.len() / 3).min(MOST_SLIPS);
    let mut work = 0;
    let mut nearest: Option<(usize, T)> = None;
    for candidate in candidates {
        let text = candidate.as_ref();
        if text == name || text.len().abs_diff(name.len()) > tolerance {
            continue;
        }
        work += SETUP_WORK + name.len() * text.len();
        if work > MOST_WORK {
            // The best of only some would depend on their order, which may be that of a hash table.
            return None;
        }
        let slips = slips_between(name, text);
        let is_nearer = nearest.as_ref().is_none_or(|(least, other)| (slips, text) < (*least, other.as_ref()));
        if slips <= tolerance && is_nearer {
            nearest = Some((slips, candidate));
        }
    }
    nearest.map(|(_, meant)| Hint::did_you_mean(name, meant.as_ref()))
}

/// How many characters are wrong, missing, extra or swapped, in either case.
fn slips_between(typed: &[u8], meant: &[u8]) -> usize {
    strsim::osa_distance(&typed.to_ascii_lowercase().to_str_lossy(), &meant.to_ascii_lowercase().to_str_lossy())
}

/// The value that goes with `name`, or a message that lists the choices.
pub fn choose<T>(what: &str, name: &str, choices: impl Iterator<Item = (&'static str, T)>) -> Result<T, String> {
    let mut names = Vec::new();
    for (known, value) in choices {
        if known == name {
            return Ok(value);
        }
        names.push(known);
    }
    let hint = near_name_hint(name.as_bytes(), &names).map(|hint| format!(" ({hint})")).unwrap_or_default();
    Err(format!("unknown {what} `{name}`{hint}; choose from: {}", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_counts_once() {
        let slips = |typed: &str| slips_between(typed.as_bytes(), b"counter");
        let typed = ["COUNTER", "cuonter", "conter", "counters", "kounter", "ocuntre", "count", "xcuontr", "cnt"];
        assert_eq!(typed.map(slips), [0, 1, 1, 1, 1, 2, 2, 3, 4]);
    }

    #[test]
    fn the_hint_does_not_depend_on_the_order_of_names() {
        for names in [["lxxpy", "loopa", "loopb"], ["loopb", "loopa", "lxxpy"]] {
            assert_eq!(near_name_hint(b"loopy", names).unwrap(), "did you mean `loopa`?");
        }
        assert_eq!(near_name_hint(b"loopy", std::iter::repeat_n("loopa", MOST_WORK / SETUP_WORK)), None);
    }
}
