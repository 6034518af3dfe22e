//! How long a routine takes.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CycleRange {
    pub least: u64,
    pub most: u64,
}

impl CycleRange {
    pub fn exactly(count: u64) -> Self {
        Self { least: count, most: count }
    }

    /// Both, one after the other. Nothing if that is past counting.
    pub fn then(self, other: Self) -> Option<Self> {
        Some(Self { least: self.least.checked_add(other.least)?, most: self.most.checked_add(other.most)? })
    }

    pub fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

impl fmt::Display for CycleRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { least, most } = self;
        if least == most {
            f.write_str(&crate::source::counted(*most, "cycle"))
        } else {
            write!(f, "{least} to {most} cycles")
        }
    }
}
