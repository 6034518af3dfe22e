//! The languages that the assembler reads.

/// As a hint spells it.
pub const COMMUNITY_FLAG: &str = "--dialect community";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    NosLink,
    /// The same language in the drop-in, which has no choice of dialect and so gives no hints about one.
    DropIn,
    /// It adds the forms that the community's assemblers share.
    Community,
}

impl Dialect {
    #[inline]
    pub fn is_community(self) -> bool {
        self == Self::Community
    }

    /// A hint for a user who has not chosen `community`, and could. `effect` goes on from the flag's name.
    pub fn community_hint(self, effect: &str) -> Option<String> {
        (self == Self::NosLink).then(|| format!("{COMMUNITY_FLAG} {effect}"))
    }

    /// A hint for source that was written for the older processor. `remark` says what differs there.
    pub fn old_version_hint(self, remark: &str) -> Option<String> {
        let hint = || format!("this looks like version 1.1 of the DCPU-16, which is not supported; {remark}");
        (self != Self::DropIn).then(hint)
    }
}
