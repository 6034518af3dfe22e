//! `stack-balance`.
//!
//! Facts flow backwards from each return: every instruction learns the few ways in which the stack can change between
//! it and a return. So routines that share a tail share the work too.

use foldhash::HashSet;
use index_vec::{IndexVec, index_vec};

use super::{Flow, Graph, NodeId, Order, Reference, StackUse, Visit, checks};
use crate::source::{Diagnostic, Diagnostics, quoted};

/// More come from a loop that pushes or pops, of which nothing can be said.
const MOST_PATHS: usize = 3;

/// A way from an instruction to a return.
#[derive(Clone, Copy)]
struct Path {
    /// In units, what it leaves on the stack.
    left: i32,
    /// What it pops and has not pushed.
    taken: i32,
    /// The push whose value is on top at the return.
    push: Option<NodeId>,
    exit: NodeId,
}

/// One path for each change of depth.
#[derive(Clone, Copy, Default)]
struct Paths {
    known: [Option<Path>; MOST_PATHS],
    are_many: bool,
}

type Facts = IndexVec<NodeId, Paths>;

pub fn advise(graph: &Graph, diagnostics: &mut Diagnostics) {
    let order = Order::of(graph);
    // The first round finds the routines that take arguments from the stack, and the second avoids calls of those.
    let first = solve(graph, &order, |_| true);
    let facts = solve(graph, &order, |routine| first[routine].iter().any(Path::is_balanced));
    let mut blamed = HashSet::default();
    for (label, id) in graph.labels().filter(|&(_, id)| graph[id].is_called) {
        let paths = &facts[id];
        // Paths that take too much as well as too little come from two tests of one condition.
        let is_sure = !paths.are_many && paths.iter().all(|path| path.taken == 0);
        if !is_sure || !paths.iter().any(Path::is_balanced) {
            continue;
        }
        for Path { push, exit, .. } in paths.iter() {
            let Some(push) = push else { continue };
            if !graph.is_by_user(graph[push].span()) || is_for_a_jump(push, graph, &facts) {
                continue;
            }
            let is_new = blamed.insert(push);
            if is_new {
                let message = format!("one path through {} returns with this still on the stack", quoted(&label.name));
                let warning = Diagnostic::named(&checks::STACK_BALANCE, graph[push].span(), message);
                diagnostics.push(warning.note(graph[exit].span(), "that path returns here"));
            }
        }
    }
}

fn solve(graph: &Graph, order: &Order, is_balanced: impl Fn(NodeId) -> bool) -> Facts {
    let mut facts: Facts = index_vec![Paths::default(); graph.nodes.len()];
    order.settle(|id| {
        let node = &graph[id];
        let instruction = node.instruction;
        let growth = match instruction.stack {
            StackUse::Grows(units) if !node.is_rewritten => i32::from(units),
            StackUse::Exchanges => 0,
            _ => return Visit::Same,
        };
        let mut paths = facts[id];
        let before = paths.measure();
        if instruction.flow == Flow::Return {
            paths.add(Path { left: 0, taken: 0, push: None, exit: id });
        }
        let comes_back = !instruction.is_call()
            || instruction.is_conditional
            || node.target.map_or_else(|| instruction.target().is_none() || graph.calls_out(node), &is_balanced);
        let successors = node.successors().filter(|&other| !instruction.is_call() || Some(other) == node.next);
        for after in successors.filter(|_| comes_back).map(|successor| facts[successor]) {
            paths.are_many |= after.are_many;
            after.iter().filter_map(|path| path.after(id, growth, graph)).for_each(|path| paths.add(path));
        }
        facts[id] = paths;
        if paths.measure() == before { Visit::Same } else { Visit::Changed }
    });
    facts
}

/// A value that has just been worked out, and that no path pops, is there for the return to jump to.
fn is_for_a_jump(push: NodeId, graph: &Graph, facts: &Facts) -> bool {
    let is_popped = graph[push].next.is_some_and(|next| facts[next].iter().any(|path| path.taken > 0));
    let mut before =
        std::iter::successors(Some(push), |&id| graph.previous(id).filter(|_| !graph[id].may_be_entered()));
    let maker = before.find(|&id| !matches!(graph[id].instruction.stack, StackUse::Grows(1..)));
    !is_popped && maker.is_some_and(|maker| graph[maker].instruction.flow == Flow::Next)
}

impl Path {
    fn is_balanced(self) -> bool {
        self.left == 0 && self.taken == 0
    }

    /// The same path, with the instruction `id` before it. Nothing if its return is then a jump by way of the stack.
    fn after(self, id: NodeId, growth: i32, graph: &Graph) -> Option<Self> {
        let gives_the_top = self.push.is_none() && growth > self.taken;
        let exchanges_the_top =
            self.push.is_none() && self.taken == 0 && graph[id].instruction.stack == StackUse::Exchanges;
        if exchanges_the_top || (gives_the_top && pushes_an_address(id, self.exit, graph)) {
            return None;
        }
        let push = if gives_the_top { Some(id) } else { self.push };
        let left = self.left.saturating_add(growth);
        let taken = self.taken.saturating_sub(growth).max(0);
        Some(Self { left, taken, push, exit: self.exit })
    }
}

/// Whether the push stands just before the return, or its value has just been loaded and is the address of code.
fn pushes_an_address(push: NodeId, exit: NodeId, graph: &Graph) -> bool {
    let is_code = |reference| {
        matches!(reference, Reference::Word(address) if address != 0
            && graph.node_at(address, graph[push].space).is_some_and(|node| graph[node].is_named))
    };
    let operands = graph.previous(push).into_iter().chain([push]).flat_map(|id| graph[id].instruction.references);
    (graph[push].next == Some(exit) && !graph[exit].instruction.is_conditional) || operands.flatten().any(is_code)
}

impl Paths {
    fn iter(&self) -> impl Iterator<Item = Path> {
        self.known.into_iter().flatten()
    }

    fn add(&mut self, path: Path) {
        match self.known.iter_mut().find(|known| known.is_none_or(|known| known.left == path.left)) {
            Some(place) => _ = place.get_or_insert(path),
            None => self.are_many = true,
        }
    }

    /// It grows with each change.
    fn measure(&self) -> usize {
        self.iter().count() + usize::from(self.are_many)
    }
}
