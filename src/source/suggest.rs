//! The name that the writer probably meant.

use super::quoted;

/// The cost of a comparison grows with the square of the length, and nobody types a longer name.
const LONGEST_COMPARED: usize = 100;

/// "did you mean ...?", if a candidate is a slip of the fingers away from `name`.
pub fn near_name_hint<T: AsRef<[u8]>>(name: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<String> {
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let fold = |text: &[u8]| String::from_utf8_lossy(text).to_lowercase();
    let (folded, tolerance) = (fold(name), (name.len() / 3).min(3));
    let (_, nearest) = candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name && candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate.as_ref())), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))?;
    Some(format!("did you mean {}?", quoted(nearest)))
}
