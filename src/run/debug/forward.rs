//! Where a step forward ends.

use super::lines::{INNERMOST, Lines, Spot};
use crate::target::system::Aim;

pub struct Step {
    /// It ends only where at most so many calls are open.
    deepest: usize,
    /// Absent if it ends at any instruction.
    from: Option<Origin>,
}

/// The line that a step is to leave.
struct Origin {
    statement: usize,
    depth: usize,
    /// It is left once the statement differs at a level below this.
    levels: usize,
}

impl Step {
    pub const INSTRUCTION: Self = Self { deepest: usize::MAX, from: None };

    /// To the first line of source, past any start-up code of the linker's.
    pub const FIRST_LINE: Self =
        Self { deepest: usize::MAX, from: Some(Origin { statement: 0, depth: usize::MAX, levels: 0 }) };

    /// Without a line to leave, each of these goes by instruction.
    pub fn into(start: Spot) -> Self {
        Self::leaving(start, usize::MAX, usize::MAX)
    }

    pub fn over(start: Spot, level: usize) -> Self {
        Self::leaving(start, start.depth, level + 1)
    }

    /// Out of the macro that is shown, or else out of the routine. Nothing if there is no caller.
    pub fn out(start: Spot, level: usize) -> Option<Self> {
        let deepest = if level > 0 { start.depth } else { start.depth.checked_sub(1)? };
        Some(Self::leaving(start, deepest, level))
    }

    fn leaving(start: Spot, deepest: usize, levels: usize) -> Self {
        Self { deepest, from: start.statement.map(|statement| Origin { statement, depth: start.depth, levels }) }
    }

    pub fn aim(&self) -> Aim {
        Aim { depth: Some(self.deepest), ..Aim::BREAKPOINT }
    }

    /// The level to show, if the step ends here.
    pub fn ends_at(&self, spot: Spot, lines: &Lines) -> Option<usize> {
        if spot.depth > self.deepest {
            return None;
        }
        let Some(from) = &self.from else { return Some(INNERMOST) };
        // Code with no source is passed through.
        let statement = spot.statement?;
        if spot.depth != from.depth {
            return Some(lines.level_of_entry(statement));
        }
        lines.first_difference([from.statement, statement]).filter(|&level| level < from.levels)
    }
}
