//! A set of addresses, stored as runs.

use std::collections::BTreeMap;
use std::ops::Range;

/// The end of each run, by its start. No two runs touch.
#[derive(Default)]
pub struct AddressSet(BTreeMap<u32, u32>);

impl AddressSet {
    pub fn insert(&mut self, Range { mut start, mut end }: Range<u32>) {
        if start >= end {
            return;
        }
        while let Some((&other_start, &other_end)) = self.0.range(..=end).next_back()
            && other_end >= start
        {
            self.0.remove(&other_start);
            start = start.min(other_start);
            end = end.max(other_end);
        }
        self.0.insert(start, end);
    }

    /// Removes `address` and all above it.
    pub fn remove_from(&mut self, address: u32) {
        self.0.split_off(&address);
        if let Some(end) = self.0.values_mut().next_back() {
            *end = address.min(*end);
        }
    }

    /// The lowest address of `range` that is in the set.
    pub fn first_in(&self, range: Range<u32>) -> Option<u32> {
        if range.is_empty() {
            return None;
        }
        let covers_start = self.0.range(..=range.start).next_back().is_some_and(|(_, &end)| end > range.start);
        if covers_start { Some(range.start) } else { self.0.range(range).next().map(|(&start, _)| start) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_meet_become_one() {
        let mut set = AddressSet::default();
        for range in [10..20, 30..40, 50..60, 15..35, 12..13, 70..70] {
            set.insert(range);
        }
        let firsts = [0..10, 0..11, 39..45, 40..50, 40..51, 60..80].map(|range| set.first_in(range));
        assert_eq!(firsts, [None, Some(10), Some(39), None, Some(50), None]);
        set.remove_from(25);
        assert_eq!([24..99, 25..99].map(|range| set.first_in(range)), [Some(24), None]);
    }
}
