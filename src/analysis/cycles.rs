//! The least and the most cycles of each routine that has no loop and no unknown call.

use index_vec::{IndexVec, index_vec};

use super::{Flow, Graph, NodeId, Order, StackUse};
use crate::object::{Content, Cycles};
use crate::program::CycleRange;

/// From an instruction up to the end of the return, over every path.
#[derive(Clone, Copy)]
struct Cost {
    cycles: CycleRange,
    /// What all those paths leave on the stack. Unless that is nothing, their return is some other jump.
    left: i32,
}

type Costs = IndexVec<NodeId, Option<Cost>>;

/// For each of the program's names, in their order.
pub fn cycles_of_routines(graph: &Graph) -> Vec<Option<CycleRange>> {
    let mut costs: Costs = index_vec![None; graph.nodes.len()];
    // In a loop, some instruction comes before its successor has a cost. So it gets none, and passes that on.
    for id in Order::of(graph).nodes {
        costs[id] = cost(id, graph, &costs);
    }
    // The instructions that other code runs or branches into, and nothing calls.
    let mut is_inner: IndexVec<NodeId, bool> = index_vec![false; graph.nodes.len()];
    for node in graph.nodes.iter().filter(|node| !node.instruction.always_jumps()) {
        for successor in node.successors() {
            is_inner[successor] = !graph[successor].is_called;
        }
    }
    let nodes = graph.debug_info.names.iter().map(|name| graph.node_of(name));
    nodes.map(|node| of_routine(node.filter(|&node| !is_inner[node]), &costs)).collect()
}

fn of_routine(start: Option<NodeId>, costs: &Costs) -> Option<CycleRange> {
    costs[start?].filter(|cost| cost.left == 0).map(|cost| cost.cycles)
}

fn cost(id: NodeId, graph: &Graph, costs: &Costs) -> Option<Cost> {
    let node = &graph[id];
    let instruction = node.instruction;
    let Cycles { taken, not_taken } = own_cycles(id, graph).filter(|_| !node.is_rewritten)?;
    let growth = match instruction.stack {
        StackUse::Grows(units) => i32::from(units),
        StackUse::Exchanges => 0,
        StackUse::Unknown => return None,
    };
    let then = |cycles: CycleRange, successor: Option<NodeId>| {
        let rest = costs[successor?]?;
        Some(Cost { cycles: cycles.then(rest.cycles)?, left: rest.left.checked_add(growth)? })
    };
    let [taken, not_taken] = [taken, not_taken].map(|count| CycleRange::exactly(count.into()));
    let main = match instruction.flow {
        // With two counts it is an instruction that repeats, and has no cost.
        Flow::Next if taken == not_taken => then(taken, node.next)?,
        Flow::Jump | Flow::Skip => then(taken, node.target)?,
        Flow::Call => then(taken.then(of_routine(node.target, costs)?)?, node.next)?,
        Flow::Return => Cost { cycles: taken, left: 0 },
        Flow::Test => {
            // A test that fails takes a cycle more for each further test that it skips.
            let further_tests = node.target?.index() - id.index() - 2;
            let fails = then(not_taken.then(CycleRange::exactly(further_tests as u64))?, node.target)?;
            return either(then(taken, node.next)?, fails);
        }
        _ => return None,
    };
    if instruction.is_conditional { either(main, then(not_taken, node.next)?) } else { Some(main) }
}

fn either(one: Cost, other: Cost) -> Option<Cost> {
    (one.left == other.left).then(|| Cost { cycles: one.cycles.or(other.cycles), left: one.left })
}

/// A statement of several instructions has one count, which goes to the last. That will do if the others go straight on.
fn own_cycles(id: NodeId, graph: &Graph) -> Option<Cycles> {
    let node = &graph[id];
    let Content::Code(cycles) = node.statement.content else { return None };
    let is_last = node.end() >= (node.statement.run_address() + node.statement.size(graph.debug_info.unit)).0;
    if is_last { cycles } else { (node.instruction.flow == Flow::Next).then_some(Cycles::fixed(0)) }
}
