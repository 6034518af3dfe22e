//! Macros by name.
//!
//! Every word of the source is looked up, and a source has few macros. So a fingerprint answers for most words without
//! hashing them, which saves 7% of the instructions on a source full of macros.

use foldhash::HashMap;

use crate::syntax::simd::are_equal;

pub struct MacroTable<'s, T> {
    /// A name keeps its entry when it is removed, since one of `LOCAL` soon comes back.
    entries: Vec<(&'s [u8], Option<T>)>,
    indices: HashMap<&'s [u8], u32>,
    by_fingerprint: [Sharers; 256],
    len: usize,
}

/// The entries whose names have one fingerprint.
#[derive(Clone, Copy)]
enum Sharers {
    None,
    One(u16),
    Unknown,
}

impl<T> Default for MacroTable<'_, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), indices: HashMap::default(), by_fingerprint: [Sharers::None; _], len: 0 }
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
        self.len == 0
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn index_of(&self, name: &[u8]) -> Option<usize> {
        match self.by_fingerprint[fingerprint(name)] {
            Sharers::None => None,
            Sharers::One(index) => Some(index.into()).filter(|&index: &usize| are_equal(self.entries[index].0, name)),
            Sharers::Unknown => self.look_up(name),
        }
    }

    #[inline(never)]
    fn look_up(&self, name: &[u8]) -> Option<usize> {
        self.indices.get(name).map(|&index| index as usize)
    }

    #[inline(always)]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        self.entries[self.index_of(name)?].1.as_ref()
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        !self.is_empty() && self.get(name).is_some()
    }

    pub fn get_mut(&mut self, name: &[u8]) -> Option<&mut T> {
        let index = self.index_of(name)?;
        self.entries[index].1.as_mut()
    }

    pub fn insert(&mut self, name: &'s [u8], entry: T) -> Option<T> {
        let index = self.index_of(name).unwrap_or_else(|| self.add_name(name));
        let earlier = self.entries[index].1.replace(entry);
        self.len += usize::from(earlier.is_none());
        earlier
    }

    fn add_name(&mut self, name: &'s [u8]) -> usize {
        let index = self.entries.len();
        self.entries.push((name, None));
        self.indices.insert(name, index as u32);
        let sharers = &mut self.by_fingerprint[fingerprint(name)];
        *sharers = match (*sharers, u16::try_from(index)) {
            (Sharers::None, Ok(index)) => Sharers::One(index),
            _ => Sharers::Unknown,
        };
        index
    }

    pub fn remove(&mut self, name: &[u8]) -> Option<T> {
        let index = self.index_of(name)?;
        let removed = self.entries[index].1.take();
        self.len -= usize::from(removed.is_some());
        removed
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'s [u8], &T)> {
        self.entries.iter().filter_map(|(name, entry)| Some((*name, entry.as_ref()?)))
    }

    pub fn names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.iter().map(|(name, _)| name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|(_, entry)| entry.as_mut())
    }
}
