//! Macros by name. Every word of the source is looked up, and hardly any is a macro.

use foldhash::HashMap;

pub struct MacroTable<'s, T> {
    entries: HashMap<&'s [u8], T>,
    /// Set for the fingerprint of each name that has ever been here, so that most others need no hashing.
    sieve: [bool; 256],
    /// How often a name has been added that was not here.
    pub additions: usize,
}

impl<T> Default for MacroTable<'_, T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), sieve: [false; 256], additions: 0 }
    }
}

#[inline]
fn fingerprint(name: &[u8]) -> usize {
    let (first, last) = (name.first().copied().unwrap_or(0), name.last().copied().unwrap_or(0));
    (usize::from(first) * 31 + usize::from(last) * 7 + name.len() * 53) % 256
}

impl<'s, T> MacroTable<'s, T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        if self.sieve[fingerprint(name)] { self.entries.get(name) } else { None }
    }

    #[inline(always)]
    pub fn contains(&self, name: &[u8]) -> bool {
        !self.is_empty() && self.get(name).is_some()
    }

    pub fn get_mut(&mut self, name: &[u8]) -> Option<&mut T> {
        self.entries.get_mut(name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }

    pub fn insert(&mut self, name: &'s [u8], entry: T) -> Option<T> {
        self.sieve[fingerprint(name)] = true;
        let earlier = self.entries.insert(name, entry);
        self.additions += usize::from(earlier.is_none());
        earlier
    }

    pub fn remove(&mut self, name: &[u8]) -> Option<T> {
        self.entries.remove(name)
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (&'s [u8], &T)> {
        self.entries.iter().map(|(&name, entry)| (name, entry))
    }
}
