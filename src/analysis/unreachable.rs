//! `unreachable`.

use std::iter::successors;

use super::{Flow, Graph, Node, NodeId, checks};
use crate::source::{Diagnostic, Diagnostics};

pub fn advise(graph: &Graph, diagnostics: &mut Diagnostics) {
    // After a computed jump, anything up to the next label may be where it goes.
    let mut is_in_doubt = false;
    for (id, node) in graph.nodes.iter_enumerated() {
        let previous = graph.previous(id);
        is_in_doubt &= !node.is_named;
        let is_entry = graph.entry.is_some_and(|entry| entry.0 == node.address);
        if let Some(stop) = previous.filter(|&previous| never_goes_on(previous, graph))
            && !(is_in_doubt || is_entry || node.may_be_entered() || node.holds_variable)
        {
            judge(stop, id, graph, diagnostics);
            is_in_doubt = true;
        }
        is_in_doubt |= node.instruction.flow == Flow::Jump && node.instruction.target().is_none();
    }
}

fn never_goes_on(id: NodeId, graph: &Graph) -> bool {
    let is_an_exit = graph.previous(id).is_some_and(|call| graph[call].instruction.flow == Flow::CallWithArguments);
    graph[id].instruction.stops() && !graph[id].is_rewritten && !is_an_exit
}

/// Nothing leads to `first`, which follows `stop`.
fn judge(stop: NodeId, first: NodeId, graph: &Graph, diagnostics: &mut Diagnostics) {
    let stretch = successors(Some(first), |&id| graph[id].next.filter(|&next| !graph[next].may_be_entered()));
    // Zeros are padding, whatever instruction they make.
    let stretch = stretch.filter(|&id| graph.bytes(id).iter().any(|&byte| byte != 0));
    let stretch = Vec::from_iter(stretch.map(|id| &graph[id]));
    let Some(first) = stretch.first().filter(|_| !is_a_table(&graph[stop], &stretch)) else { return };
    if graph.is_by_user(first.span()) {
        let warning = Diagnostic::named(&checks::UNREACHABLE, first.span(), "nothing leads to this instruction");
        diagnostics.push(warning.note(graph[stop].span(), "control never goes on from here"));
    }
}

/// The entries of a table are reached by number. They are jumps with a return here and there, or they have one size.
fn is_a_table(stop: &Node, stretch: &[&Node]) -> bool {
    let jumps = stretch.iter().filter(|node| node.instruction.always_jumps()).count();
    let ends = Vec::from_iter(stretch.iter().filter(|node| node.instruction.stops()).map(|node| node.end()));
    let starts_with_jumps = stop.instruction.always_jumps() && stretch[0].instruction.always_jumps();
    let is_of_jumps = starts_with_jumps || (ends.len() == stretch.len() && jumps > 1);
    let is_regular = ends.len() > 1 && ends.windows(2).all(|pair| pair[1] - pair[0] == ends[0] - stop.end());
    is_of_jumps || is_regular
}
