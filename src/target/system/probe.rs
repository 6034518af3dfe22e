//! Where a debugger wants a run to stop.
//!
//! A run stops only as the CPU *arrives* at an instruction: after any interrupt, and before the instruction has done
//! anything. The count of instructions so far names that arrival. An access to guarded memory lets its instruction end,
//! and stops the run at the next arrival.

use std::ops::Range;

use foldhash::HashSet;

/// How far a run is to go.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// It stops once so many instructions have run.
    pub count: u64,
    /// It stops wherever at most so many calls are open.
    pub depth: Option<usize>,
    pub heeds_breakpoints: bool,
}

impl Aim {
    pub const BREAKPOINT: Self = Self { count: u64::MAX, depth: None, heeds_breakpoints: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Either,
}

/// The cells of a data breakpoint.
#[derive(Clone, Debug)]
pub struct Guard {
    pub cells: Range<u32>,
    pub against: Use,
}

pub struct Probe {
    pub(super) is_attached: bool,
    /// From this count on, each arrival needs a closer look. That is all that most need to know of the aim.
    pub(super) alert_at: u64,
    /// It covers every guard.
    pub(super) guarded: Range<u32>,
    /// Cells that have [`mark::STOP`](super::mark::STOP) for the debugger's sake.
    pub(super) breaks: HashSet<u32>,
    guards: Vec<Guard>,
    aim: Aim,
    /// The indices of the guards that have been touched.
    touched: Vec<usize>,
}

/// One that stops nothing.
impl Default for Probe {
    fn default() -> Self {
        Self {
            is_attached: false,
            alert_at: u64::MAX,
            guarded: 0..0,
            breaks: HashSet::default(),
            guards: Vec::new(),
            aim: Aim::BREAKPOINT,
            touched: Vec::new(),
        }
    }
}

impl Probe {
    /// From here on the CPU runs its watched loop, which counts each instruction and tells of each access.
    pub fn attach(&mut self) {
        self.is_attached = true;
    }

    pub fn aim(&mut self, aim: Aim) {
        self.aim = aim;
        self.alert_at = if aim.depth.is_some() { 0 } else { aim.count };
    }

    pub fn set_guards(&mut self, guards: &[Guard]) {
        let start = guards.iter().map(|guard| guard.cells.start).min().unwrap_or(0);
        let end = guards.iter().map(|guard| guard.cells.end).max().unwrap_or(0);
        self.guarded = start..end;
        self.guards = guards.to_vec();
    }

    pub fn take_touched(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.touched)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn touch(&mut self, cell: u32, access: Use) {
        if !self.aim.heeds_breakpoints {
            return;
        }
        for (index, guard) in self.guards.iter().enumerate() {
            let is_hit = guard.cells.contains(&cell) && [access, Use::Either].contains(&guard.against);
            if is_hit && !self.touched.contains(&index) {
                self.touched.push(index);
                self.aim.count = 0;
                self.alert_at = 0;
            }
        }
    }

    /// At the arrival `count`, with `depth` calls open.
    pub(super) fn stops(&self, count: u64, depth: usize, is_break: bool) -> bool {
        let Aim { count: wanted, depth: deepest, heeds_breakpoints } = self.aim;
        count >= wanted || deepest.is_some_and(|deepest| depth <= deepest) || (is_break && heeds_breakpoints)
    }
}
