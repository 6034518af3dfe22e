//! Macros by name.
//!
//! Every word of the source is looked up, and hardly any is a macro. So a small filter answers for most words without
//! hashing them, which saves a tenth of the work on a source full of macros.

use foldhash::HashMap;

pub struct MacroTable<'s, T> {
    entries: HashMap<&'s [u8], T>,
    /// Set for the fingerprint of each name that has ever been here.
    filter: [bool; 256],
}

impl<T> Default for MacroTable<'_, T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), filter: [false; 256] }
    }
}

#[inline]
fn fingerprint(name: &[u8]) -> usize {
    let first = name.first().copied().unwrap_or(0);
    let last = name.last().copied().unwrap_or(0);
    (usize::from(first) * 31 + usize::from(last) * 7 + name.len() * 53) % 256
}

impl<'s, T> MacroTable<'s, T> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.entries.keys().copied()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        if self.filter[fingerprint(name)] { self.entries.get(name) } else { None }
    }

    #[inline]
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
        self.filter[fingerprint(name)] = true;
        self.entries.insert(name, entry)
    }

    pub fn remove(&mut self, name: &[u8]) -> Option<T> {
        self.entries.remove(name)
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (&'s [u8], &T)> {
        self.entries.iter().map(|(&name, entry)| (name, entry))
    }
}
