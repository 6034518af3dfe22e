//! Short words as integers, so that finding a mnemonic or a register compares no text.

use std::fmt;

/// A word of up to eight bytes, in lower case. All longer words are [`Keyword::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keyword(u64);

impl Keyword {
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn of(word: &[u8]) -> Self {
        if word.len() > 8 {
            return Self::NONE;
        }
        let mut packed = 0;
        let mut index = 0;
        while index < word.len() {
            packed |= (word[index].to_ascii_lowercase() as u64) << (8 * index);
            index += 1;
        }
        Self(packed)
    }

    /// The same for the first `length` bytes of `text`, which has no capitals. This needs no loop.
    #[inline(always)]
    pub fn from_lower_case(text: [u8; 16], length: usize) -> Self {
        const KEPT: [u64; 16] = {
            let mut kept = [0; 16];
            let mut length = 1;
            while length <= 8 {
                kept[length] = u64::MAX >> (64 - 8 * length);
                length += 1;
            }
            kept
        };
        Self(u128::from_le_bytes(text) as u64 & KEPT[length])
    }

    /// From a word's bytes, the first lowest, with no change of case.
    #[inline]
    pub const fn from_packed(packed: u64) -> Self {
        Self(packed)
    }

    #[inline]
    pub const fn as_token_value(self) -> i64 {
        self.0 as i64
    }

    /// With more letters, which must fit.
    pub const fn followed_by(self, suffix: &str) -> Self {
        Self(self.0 | Self::of(suffix.as_bytes()).0 << (64 - self.0.leading_zeros() / 8 * 8))
    }

    /// `==`, for tables that are built at compile time.
    #[inline]
    pub const fn is(self, other: Self) -> bool {
        self.0 == other.0
    }
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .to_le_bytes()
            .into_iter()
            .take_while(|&byte| byte != 0)
            .try_for_each(|byte| write!(f, "{}", byte as char))
    }
}

/// A hash table that is filled at compile time. `SLOTS` is a power of two, and at least twice the entries.
pub struct KeywordMap<T, const SLOTS: usize> {
    keys: [Keyword; SLOTS],
    values: [Option<T>; SLOTS],
    len: usize,
}

impl<T: Copy, const SLOTS: usize> KeywordMap<T, SLOTS> {
    pub const fn new(entries: &[(&str, T)]) -> Self {
        let mut map = Self { keys: [Keyword::NONE; SLOTS], values: [None; SLOTS], len: 0 };
        let mut index = 0;
        while index < entries.len() {
            let replaced = map.insert(Keyword::of(entries[index].0.as_bytes()), entries[index].1);
            assert!(replaced.is_none(), "a keyword is listed twice");
            index += 1;
        }
        map
    }

    pub const fn insert(&mut self, key: Keyword, value: T) -> Option<T> {
        assert!(!key.is(Keyword::NONE), "a keyword has one to eight bytes");
        let slot = self.slot(key);
        self.len += self.values[slot].is_none() as usize;
        assert!(SLOTS.is_power_of_two() && 2 * self.len <= SLOTS, "the table needs more slots");
        self.keys[slot] = key;
        self.values[slot].replace(value)
    }

    #[inline]
    pub const fn get(&self, key: Keyword) -> Option<T> {
        self.values[self.slot(key)]
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Keyword, T)> {
        self.keys.iter().zip(&self.values).filter_map(|(&key, &value)| Some((key, value?)))
    }

    /// In no useful order.
    pub fn keys(&self) -> impl Iterator<Item = Keyword> {
        self.iter().map(|(key, _)| key)
    }

    /// The slot that holds `key`, or else the empty one where it would go.
    #[inline]
    const fn slot(&self, key: Keyword) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut slot = (key.0.wrapping_mul(GOLDEN_RATIO) >> (64 - SLOTS.trailing_zeros())) as usize;
        while !self.keys[slot].is(key) && !self.keys[slot].is(Keyword::NONE) {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}
