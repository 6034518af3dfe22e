//! The names that `LOCAL` has made. Nobody has typed a name such as `again__1`, so no message shows one.

use foldhash::HashMap;

use crate::machines::z80::asm::z88dk::expression::store_number;
use crate::source::{Diagnostics, Sources};

/// Each name that was made, with the one that the source writes.
#[derive(Default)]
pub struct Renamings<'s>(Vec<(&'s [u8], &'s [u8])>);

impl<'s> Renamings<'s> {
    /// Gives a new name for `written`. `number` has not been used before.
    pub fn make(&mut self, written: &'s [u8], number: i64, sources: &'s Sources) -> &'s [u8] {
        let mut made = [written, b"__"].concat();
        store_number(number, &mut made);
        let made = sources.keep(made);
        self.0.push((made, written));
        made
    }

    pub fn written_name(&self, made: &[u8]) -> Option<&'s [u8]> {
        self.0.iter().find(|(known, _)| *known == made).map(|&(_, written)| written)
    }

    pub fn made_names(&self) -> impl Iterator<Item = &'s [u8]> {
        self.0.iter().map(|&(made, _)| made)
    }

    /// Puts the written names back in every message so far.
    pub fn restore_written_names(&self, diagnostics: &mut Diagnostics) {
        if self.0.is_empty() || diagnostics.iter().next().is_none() {
            return;
        }
        let bare = |name: &'s [u8]| name.strip_prefix(b"@").unwrap_or(name);
        let written: HashMap<_, _> = self.0.iter().map(|&(made, written)| (bare(made), bare(written))).collect();
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        diagnostics.reword(|text| {
            let runs = text.as_bytes().chunk_by(|first, second| is_in_name(first) == is_in_name(second));
            let restored = Vec::from_iter(runs.flat_map(|run| written.get(run).copied().unwrap_or(run)).copied());
            String::from_utf8_lossy(&restored).into_owned()
        });
    }
}
