//! Following every path of one routine, with the depths of the two stacks.

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};

use crate::analysis::{Flow, Graph, NodeId, Order, Reference, Visit};
use crate::machines::uxn::isa::effect::{Effect, RETURN_STACK, WORKING_STACK, stack_of};
use crate::machines::uxn::isa::{OPERATION, operand_size, operation};
use crate::source::Sources;

/// The size of a return address.
const ADDRESS: i32 = 2;
/// So many routines may share an instruction. The limit keeps the work in step with the program.
const MOST_WALKS: u8 = 16;
/// Each routine may double the depths of the last. Callers rely on none beyond this, so that no sum overflows.
const GREATEST_DEPTH: i32 = 1 << 12;

/// The bytes on each stack, counted from the routine's start, where its return address is on top of the return stack.
pub type Depths = [i32; 2];

/// The end of a path.
#[derive(Clone, Copy)]
pub struct Exit {
    pub at: NodeId,
    pub depths: Depths,
}

/// Two paths that come to one instruction with different depths.
#[derive(Clone, Copy)]
pub struct Clash {
    /// The last instruction of the second path.
    pub from: NodeId,
    pub at: NodeId,
    pub depths: [Depths; 2],
}

/// What the paths of a routine do, as far as they can be followed.
#[derive(Clone, Default)]
pub struct Summary {
    /// How many of its caller's bytes it reaches for, and where.
    pub deepest: Option<(i32, NodeId)>,
    /// One for each of the different depths, and at most two.
    pub returns: Vec<Exit>,
    pub breaks: Vec<Exit>,
    pub clash: Option<Clash>,
    /// The same, on the way to a `BRK`. A routine that gives up may leave the stacks as it likes.
    pub clash_before_break: Option<Clash>,
}

impl Summary {
    pub fn routine(takes: i32, gives: i32, at: NodeId) -> Self {
        Self { deepest: Some((takes, at)), returns: vec![Exit { at, depths: [gives - takes, 0] }], ..Self::default() }
    }

    fn is_bounded(&self) -> bool {
        let left = self.returns.iter().chain(&self.breaks).flat_map(|exit| exit.depths);
        let taken = self.deepest.map(|(needed, _)| needed);
        left.chain(taken).all(|depth| depth.abs() <= GREATEST_DEPTH)
    }
}

pub struct Walker<'g> {
    graph: &'g Graph<'g>,
    sources: &'g Sources,
    /// Those of the routines that are done. Nothing for one on which its callers cannot rely.
    summaries: HashMap<NodeId, Option<Summary>>,
    /// Some path from the node ends in another way than `BRK`, or none ends.
    may_return: IndexVec<NodeId, bool>,
    walks: IndexVec<NodeId, u8>,
}

/// The state of one walk.
struct Walk {
    summary: Summary,
    seen: HashMap<NodeId, Depths>,
    waiting: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    from: NodeId,
    to: NodeId,
    depths: Depths,
    /// The path has put the address of some code on the return stack.
    holds_address: bool,
}

impl<'g> Walker<'g> {
    pub fn new(graph: &'g Graph<'g>, order: &Order, sources: &'g Sources) -> Self {
        let breaks =
            leads_to(|id| graph[id].instruction.flow == Flow::End || runs_off_the_end(id, graph), graph, order);
        let returns = leads_to(|id| graph[id].instruction.flow == Flow::Return, graph, order);
        let may_return = breaks.iter().zip(returns).map(|(breaks, returns)| returns || !breaks).collect();
        Self { graph, sources, summaries: HashMap::default(), may_return, walks: index_vec![0; graph.nodes.len()] }
    }

    /// Tells the callers of the routine at `start` what it does, if that can be relied on.
    pub fn record(&mut self, start: NodeId, summary: Option<Summary>) {
        self.summaries.insert(start, summary.filter(Summary::is_bounded));
    }

    /// Whether a `JSI` is the `{` of a block, which leaves the block's address on the return stack.
    pub fn opens_block(&self, id: NodeId) -> bool {
        self.sources.spelling(self.graph[id].span()) == b"{"
    }

    pub fn walk(&mut self, start: NodeId) -> Summary {
        let first = Step { from: start, to: start, depths: [0; 2], holds_address: false };
        let mut walk = Walk { summary: Summary::default(), seen: HashMap::default(), waiting: vec![first] };
        while let Some(step @ Step { from, to, depths, .. }) = walk.waiting.pop() {
            if let Some(&earlier) = walk.seen.get(&to) {
                let Summary { clash, clash_before_break, .. } = &mut walk.summary;
                let clash = if self.may_return[to] { clash } else { clash_before_break };
                *clash = clash.or((earlier != depths).then_some(Clash { from, at: to, depths: [earlier, depths] }));
                continue;
            }
            walk.seen.insert(to, depths);
            if let Some(summary) = self.summaries.get(&to).filter(|_| to != start && depths[RETURN_STACK] == 0) {
                summary.iter().for_each(|summary| walk.end_with(summary, step));
            } else if self.walks[to] < MOST_WALKS && !self.graph[to].is_rewritten {
                self.walks[to] += 1;
                self.take(step, &mut walk);
            }
        }
        walk.summary
    }

    /// Runs one instruction.
    fn take(&self, step: Step, walk: &mut Walk) {
        let graph = self.graph;
        let id = step.to;
        let node = &graph[id];
        let instruction = node.instruction;
        let mut depths = step.depths;
        for opcode in opcodes(graph.bytes(id)) {
            let effect = Effect::of(opcode);
            let stack = stack_of(opcode);
            if stack == WORKING_STACK {
                walk.reach(i32::from(effect.needed) - depths[stack], id);
            }
            depths[stack] += i32::from(effect.pushed) - i32::from(effect.popped);
            depths[1 - stack] += i32::from(effect.pushed_on_other);
        }
        let holds_address = (step.holds_address || self.gives_address(id)) && depths[RETURN_STACK] > 0;
        let go = |to: Option<NodeId>, depths| to.map(|to| Step { from: id, to, depths, holds_address });
        match instruction.flow {
            Flow::End => note_exit(&mut walk.summary.breaks, id, depths),
            Flow::Return if self.is_return(step) => note_exit(&mut walk.summary.returns, id, step.depths),
            Flow::Return => {}
            Flow::Call if self.opens_block(id) => walk.waiting.extend(go(node.target, depths)),
            Flow::Call => {
                let Some(Some(callee)) = node.target.and_then(|target| self.summaries.get(&target)) else { return };
                let [Exit { depths: [change, 0], .. }] = callee.returns[..] else { return };
                walk.reach(callee.deepest.map_or(0, |(needed, _)| needed) - depths[WORKING_STACK], id);
                let depths = [depths[WORKING_STACK] + change, depths[RETURN_STACK] - ADDRESS];
                walk.waiting.extend(go(node.next, depths));
                self.note_if_last(id, depths, walk);
            }
            // A comparison gives 0 or 1, so a `JMP` after it skips at most a byte.
            Flow::Jump if instruction.target().is_none() && self.is_skip(id) => {
                let skipped = graph.node_at(node.end() + 1, node.space);
                walk.waiting.extend(go(skipped, depths).into_iter().chain(go(node.next, depths)));
            }
            Flow::Jump if graph.bytes(id)[0] & OPERATION == operation::JMP => {}
            _ => {
                walk.waiting.extend(node.successors().filter_map(|to| go(Some(to), depths)));
                self.note_if_last(id, depths, walk);
            }
        }
    }

    fn note_if_last(&self, id: NodeId, depths: Depths, walk: &mut Walk) {
        if runs_off_the_end(id, self.graph) {
            note_exit(&mut walk.summary.breaks, id, depths);
        }
    }

    /// Otherwise the `JMP2r` takes an address that the routine has put there, or that of its caller's caller.
    fn is_return(&self, step: Step) -> bool {
        let depth = step.depths[RETURN_STACK];
        let has_just_pushed = self.graph.bytes(step.from)[0] & OPERATION == operation::STH;
        depth == 0 || depth % ADDRESS != 0 || (depth > 0 && !step.holds_address && !has_just_pushed)
    }

    fn gives_address(&self, id: NodeId) -> bool {
        let node = &self.graph[id];
        let is_code = |address| self.graph.node_at(address, node.space).is_some();
        let loads_code = |id: NodeId| match self.graph[id].instruction.references {
            [Some(Reference::Word(address)), _] => is_code(address),
            _ => false,
        };
        match *self.graph.bytes(id) {
            [opcode, high, low] if stack_of(opcode) == RETURN_STACK => is_code(u16::from_be_bytes([high, low]).into()),
            [opcode] if opcode & OPERATION == operation::STH => self.graph.previous(id).is_some_and(loads_code),
            _ => node.instruction.is_call() && self.opens_block(id),
        }
    }

    fn is_skip(&self, id: NodeId) -> bool {
        let is_comparison = |id| matches!(self.graph.bytes(id)[0] & OPERATION, operation::EQU..=operation::LTH);
        self.graph.bytes(id) == [operation::JMP] && self.graph.previous(id).is_some_and(is_comparison)
    }
}

impl Walk {
    fn reach(&mut self, bytes: i32, at: NodeId) {
        if bytes > self.summary.deepest.map_or(0, |(deepest, _)| deepest) {
            self.summary.deepest = Some((bytes, at));
        }
    }

    /// The path goes on in another routine, whose ends are its own.
    fn end_with(&mut self, other: &Summary, step: Step) {
        let depth = step.depths[WORKING_STACK];
        self.reach(other.deepest.map_or(0, |(needed, _)| needed) - depth, step.from);
        for (own, exits) in [(&mut self.summary.returns, &other.returns), (&mut self.summary.breaks, &other.breaks)] {
            exits.iter().for_each(|exit| note_exit(own, step.from, [depth + exit.depths[0], exit.depths[1]]));
        }
    }
}

/// A ROM drops the zeros at its end, and with them a last `BRK`.
fn runs_off_the_end(id: NodeId, graph: &Graph) -> bool {
    let node = &graph[id];
    let section = &graph.debug_info.sections[node.statement.section];
    !node.instruction.stops() && node.end() >= section.end().0
}

fn note_exit(exits: &mut Vec<Exit>, at: NodeId, depths: Depths) {
    if exits.len() < 2 && exits.iter().all(|exit| exit.depths != depths) {
        exits.push(Exit { at, depths });
    }
}

/// A node is one opcode, or a literal and the opcode that takes it as an address.
fn opcodes(bytes: &[u8]) -> impl Iterator<Item = u8> {
    [bytes[0]].into_iter().chain(bytes.get(1 + operand_size(bytes[0])).copied())
}

/// For each node, whether a path leads from it to a goal, without entering a call.
fn leads_to(is_goal: impl Fn(NodeId) -> bool, graph: &Graph, order: &Order) -> IndexVec<NodeId, bool> {
    let mut leads: IndexVec<NodeId, bool> = index_vec![false; graph.nodes.len()];
    order.settle(|id| {
        let node = &graph[id];
        let mut successors = node.successors().filter(|&other| !node.instruction.is_call() || Some(other) == node.next);
        let is_new = !leads[id] && (is_goal(id) || successors.any(|other| leads[other]));
        leads[id] |= is_new;
        if is_new { Visit::Changed } else { Visit::Same }
    });
    leads
}
