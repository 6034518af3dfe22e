//! The six reports of `nos_link`.

mod listing;
mod subject;
mod symbols;
mod tree;

use self::listing::Listing;
pub use self::subject::LaidOut;
use self::subject::Subject;
use super::link_set::LinkSet;
use crate::source::Sources;

/// In order of rank: of several, the first is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    Listing,
    Tree,
    Symbols,
    Addresses,
    Words,
    Unreferenced,
}

impl Report {
    /// Whether it needs no addresses.
    pub fn only_parses(self) -> bool {
        matches!(self, Self::Listing | Self::Tree)
    }

    /// `laid_out` is absent for a report that [only parses](Self::only_parses).
    pub(super) fn print<'s>(self, set: &LinkSet<'s>, laid_out: Option<LaidOut<'_, 's>>, sources: &Sources) -> Vec<u8> {
        let subject = Subject::new(set, laid_out, sources);
        match self {
            Self::Listing | Self::Addresses | Self::Words => Listing::new(&subject, self == Self::Words).print(),
            Self::Tree => tree::print(&subject, sources),
            Self::Symbols => symbols::table(&subject, sources),
            Self::Unreferenced => symbols::unreferenced(&subject),
        }
    }
}
