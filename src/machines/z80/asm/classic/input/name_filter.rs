//! A quick way to tell that a name is not in a table. Most words are sought among the macros and the defines in vain.

/// For each first byte, a bit for each length that a name has had.
pub struct NameFilter([u64; 128]);

impl Default for NameFilter {
    fn default() -> Self {
        Self([0; _])
    }
}

impl NameFilter {
    pub fn add(&mut self, name: &[u8]) {
        if let Some((first_byte, length)) = key(name) {
            self.0[first_byte] |= length;
        }
    }

    #[inline]
    pub fn may_have(&self, name: &[u8]) -> bool {
        key(name).is_some_and(|(first_byte, length)| self.0[first_byte] & length != 0)
    }
}

#[inline]
fn key(name: &[u8]) -> Option<(usize, u64)> {
    Some((usize::from(name.first()? & 0x7f), 1 << (name.len() % 64)))
}
