//! What a watched run gathers: the checks, the counts for coverage, and the tree of calls for a profile.
//!
//! It sees only cells. The engine turns those into lines and labels afterwards.

use foldhash::HashMap;

use super::{checks, mark};
use crate::source::Check;

/// Beyond this, a call that is new to the tree counts towards its caller.
const MOST_CALL_NODES: usize = 1 << 18;
const MOST_FINDINGS: usize = 1000;
/// Of the calls that led to a finding, so many of the innermost are kept.
const FRAMES_KEPT: usize = 64;
const MOST_PUSHES: usize = 1 << 16;
/// No instruction is under way, or none follows.
pub(super) const NO_CELL: u32 = u32::MAX;

/// A call that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The call's instruction, or the last before it that was part of the program.
    pub caller: u32,
    pub routine: u32,
    /// Just after the return address was pushed. On a machine with a link register, the return address itself.
    pub depth: u32,
}

/// What the instruction at one cell has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub runs: u64,
    pub cycles: u64,
    pub taken: u64,
    pub not_taken: u64,
    /// A bit for each check that has been reported here.
    reported: u8,
}

impl Counts {
    pub fn add(&mut self, more: &Self) {
        self.runs += more.runs;
        self.cycles += more.cycles;
        self.taken += more.taken;
        self.not_taken += more.not_taken;
    }
}

/// The cause of a warning.
#[derive(Clone, Debug)]
pub struct Finding {
    pub check: &'static Check,
    /// The instruction, or for `runs-data` the data.
    pub at: u32,
    /// The cell that was read or overwritten, or the instruction that pushed or ran on.
    pub other: Option<u32>,
    pub frames: Vec<Frame>,
}

/// One routine, as it is reached through one chain of calls.
#[derive(Clone, Copy, Debug)]
pub struct CallNode {
    /// An index in the tree. The root is its own parent.
    pub parent: u32,
    pub routine: u32,
    pub calls: u64,
    /// Without its callees.
    pub cycles: u64,
}

/// The root, which is the entry, comes first, and a node comes after its parent.
pub struct CallTree {
    pub nodes: Vec<CallNode>,
}

impl CallTree {
    /// For each node, its cycles with those of its callees.
    pub fn total_cycles(&self) -> Vec<u64> {
        let mut totals = Vec::from_iter(self.nodes.iter().map(|node| node.cycles));
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            totals[node.parent as usize] += totals[index];
        }
        totals
    }

    /// For each node, the nodes that it has called.
    pub fn callees(&self) -> Vec<Vec<usize>> {
        let mut callees = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            callees[node.parent as usize].push(index);
        }
        callees
    }
}

pub struct Watch {
    /// For each cell that has run, 1 more than its index in `counts`. Memory may be large, and little of it code.
    slots: Vec<u32>,
    counts: Vec<(u32, Counts)>,
    /// The instruction under way.
    current: u32,
    /// The cell just after the last instruction.
    next: u32,
    pub findings: Vec<Finding>,
    /// Present for a trace: each write since the engine last took them.
    pub writes: Option<Vec<u32>>,
    /// The depth of each push that is still on the stack, and its instruction.
    pushes: Vec<(u32, u32)>,
    stack_start: u32,
    pub deepest_stack: u32,
    /// It has only its root unless calls are counted.
    call_tree: Vec<CallNode>,
    /// Absent unless calls are counted.
    children: Option<HashMap<(u32, u32), u32>>,
    /// The node of each open call's caller.
    callers: Vec<u32>,
    node: u32,
    /// Where the instruction under way has started. Its cycles belong there, even if it has called or returned.
    node_at_start: u32,
    /// The cycles that the tree has yet to get for that node.
    cycles_owed: u64,
}

impl Watch {
    pub fn new(cell_count: u32, entry: u32, stack_depth: u32, counts_calls: bool) -> Self {
        Self {
            slots: vec![0; cell_count as usize],
            counts: Vec::new(),
            current: NO_CELL,
            next: NO_CELL,
            findings: Vec::new(),
            writes: None,
            pushes: Vec::new(),
            stack_start: stack_depth,
            deepest_stack: 0,
            call_tree: vec![CallNode { parent: 0, routine: entry, calls: 1, cycles: 0 }],
            children: counts_calls.then(HashMap::default),
            callers: Vec::new(),
            node: 0,
            node_at_start: 0,
            cycles_owed: 0,
        }
    }

    /// The instruction that has started last.
    pub fn current(&self) -> Option<u32> {
        (self.current != NO_CELL).then_some(self.current)
    }

    /// Each cell at which an instruction has run, in no useful order.
    pub fn counts(&self) -> &[(u32, Counts)] {
        &self.counts
    }

    pub fn call_tree(&self) -> CallTree {
        let mut nodes = self.call_tree.clone();
        nodes[self.node_at_start as usize].cycles += self.cycles_owed;
        CallTree { nodes }
    }

    #[inline(always)]
    pub(super) fn start(&mut self, cell: u32) {
        self.current = cell;
        if self.node != self.node_at_start {
            self.change_node();
        }
    }

    #[inline(never)]
    fn change_node(&mut self) {
        let left = std::mem::replace(&mut self.node_at_start, self.node);
        self.call_tree[left as usize].cycles += std::mem::take(&mut self.cycles_owed);
    }

    /// Before [`Self::start`], if the source has data at `cell`.
    pub(super) fn reach_data(&mut self, cell: u32, marks: &[u8], frames: &[Frame]) {
        let previous = std::mem::replace(&mut self.current, cell);
        if cell == self.next && marks[previous as usize] & mark::CODE != 0 {
            self.report(&checks::RUNS_DATA, Some(previous), frames);
        }
    }

    /// Those of the instruction under way, if there is one.
    #[inline(always)]
    fn current_counts(&mut self) -> Option<&mut Counts> {
        let slot = *self.slots.get(self.current as usize)? as usize;
        if slot.wrapping_sub(1) < self.counts.len() {
            Some(&mut self.counts[slot - 1].1)
        } else {
            Some(self.add_slot())
        }
    }

    #[cold]
    #[inline(never)]
    fn add_slot(&mut self) -> &mut Counts {
        self.slots[self.current as usize] = self.counts.len() as u32 + 1;
        &mut self.counts.push_mut((self.current, Counts::default())).1
    }

    #[inline(always)]
    pub(super) fn finish(&mut self, cycles: u32, next: u32) {
        self.next = next;
        self.cycles_owed += u64::from(cycles);
        if let Some(counts) = self.current_counts() {
            counts.runs += 1;
            counts.cycles += u64::from(cycles);
        }
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, is_taken: bool) {
        if let Some(counts) = self.current_counts() {
            counts.taken += u64::from(is_taken);
            counts.not_taken += u64::from(!is_taken);
        }
    }

    #[inline(never)]
    pub(super) fn push(&mut self, depth: u32) {
        while self.pushes.last().is_some_and(|&(earlier, _)| earlier >= depth) {
            self.pushes.pop();
        }
        if self.pushes.len() < MOST_PUSHES {
            self.pushes.push((depth, self.current));
        }
        self.reach_depth(depth.saturating_sub(self.stack_start));
    }

    #[inline(always)]
    pub(super) fn reach_depth(&mut self, size: u32) {
        self.deepest_stack = self.deepest_stack.max(size);
    }

    pub(super) fn move_stack(&mut self, depth: u32, is_outside_calls: bool) {
        // A routine makes room for its variables so, but not this much.
        const LARGEST_FRAME: u32 = 4096;
        let last_push = self.pushes.last().map_or(self.stack_start, |&(depth, _)| depth);
        if is_outside_calls || depth.abs_diff(last_push) > LARGEST_FRAME {
            self.stack_start = depth;
        }
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, routine: u32) {
        let Some(children) = &mut self.children else { return };
        self.callers.push(self.node);
        let new = self.call_tree.len();
        if new >= MOST_CALL_NODES && !children.contains_key(&(self.node, routine)) {
            return;
        }
        let child = *children.entry((self.node, routine)).or_insert(new as u32);
        if child as usize == new {
            self.call_tree.push(CallNode { parent: self.node, routine, calls: 0, cycles: 0 });
        }
        self.call_tree[child as usize].calls += 1;
        self.node = child;
    }

    #[inline(never)]
    pub(super) fn leave(&mut self, calls: usize) {
        for _ in 0..calls {
            self.node = self.callers.pop().unwrap_or(0);
        }
    }

    pub(super) fn read_unset(&mut self, cell: u32, frames: &[Frame]) {
        self.report(&checks::READS_UNSET, Some(cell), frames);
    }

    pub(super) fn write_rom(&mut self, cell: u32, frames: &[Frame]) {
        self.report(&checks::WRITES_ROM, Some(cell), frames);
    }

    pub(super) fn overflow_stack(&mut self, overwritten: Option<u32>, frames: &[Frame]) {
        self.report(&checks::STACK_OVERFLOW, overwritten, frames);
    }

    pub(super) fn underflow_stack(&mut self, frames: &[Frame]) {
        self.report(&checks::STACK_UNDERFLOW, None, frames);
    }

    /// A return takes its address from `depth`, where no call has put one.
    pub(super) fn return_to_pushed(&mut self, depth: u32, frames: &[Frame]) {
        if let Some(&(_, push)) = self.pushes.iter().rfind(|&&(pushed, _)| pushed == depth) {
            self.report(&checks::UNBALANCED_RETURN, Some(push), frames);
        }
    }

    /// Once for each check and instruction.
    #[cold]
    fn report(&mut self, check: &'static Check, other: Option<u32>, frames: &[Frame]) {
        let has_room = self.findings.len() < MOST_FINDINGS;
        let Some(counts) = self.current_counts() else { return };
        let bit = 1 << checks::ALL.iter().position(|&known| std::ptr::eq(known, check)).expect("it is a check of runs");
        if counts.reported & bit != 0 || !has_room {
            return;
        }
        counts.reported |= bit;
        let frames = frames[frames.len().saturating_sub(FRAMES_KEPT)..].to_vec();
        self.findings.push(Finding { check, at: self.current, other, frames });
    }

    /// Readies it for another run from an earlier state. The counts go on.
    pub(super) fn start_again(&mut self) {
        self.current = NO_CELL;
        self.next = NO_CELL;
        self.pushes.clear();
        self.callers.clear();
        self.node = 0;
    }
}
