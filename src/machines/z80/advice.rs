//! `could-be-short`.

use foldhash::HashSet;

use super::checks;
use crate::analysis::{Advice, Graph, NodeId};
use crate::source::{Diagnostic, Diagnostics, Edit, Sources};

pub const COULD_BE_SHORT: Advice = Advice { check: &checks::COULD_BE_SHORT, give: advise };

/// `jp`, and `jp` with the four conditions that `jr` has too.
const JUMPS: [u8; 5] = [0xc3, 0xc2, 0xca, 0xd2, 0xda];
const SHORT_JUMP: [u8; 2] = [0x18, 0];

fn advise(graph: &Graph, diagnostics: &mut Diagnostics) {
    let cpu_has_jr = (graph.decode)(&SHORT_JUMP, 0).is_some_and(|instruction| instruction.always_jumps());
    if !cpu_has_jr {
        return;
    }
    let sources = diagnostics.sources();
    let jumps = graph.nodes.indices().filter(|&id| is_written_jp(id, graph, sources));
    let (short, long): (Vec<_>, Vec<_>) = jumps.partition(|&id| is_in_reach(id, graph) && !is_in_table(id, graph));
    // A line of a macro can change only if it can in every call.
    let mut settled = HashSet::from_iter(long.into_iter().map(|id| graph[id].span().unchained()));
    for span in short.into_iter().map(|id| graph[id].span()).filter(|span| settled.insert(span.unchained())) {
        let written = &sources.spelling(span)[..2];
        let edit = Edit::respell(written, if written == b"JP" { "JR" } else { "jr" });
        let advice = Diagnostic::named(&checks::COULD_BE_SHORT, span, "a `jr` would reach, and is shorter");
        diagnostics.push(advice.fix(edit));
    }
}

/// Otherwise the jump may be a part of a synthetic instruction, or a `jr` that the assembler has made long.
fn is_written_jp(id: NodeId, graph: &Graph, sources: &Sources) -> bool {
    let node = &graph[id];
    JUMPS.contains(&graph.bytes(id)[0])
        && node.statement.bytes.len() == node.instruction.size
        && graph.is_by_user(node.span())
        && sources.spelling(node.span()).get(..2).is_some_and(|word| word.eq_ignore_ascii_case(b"jp"))
}

/// The distance counts from the end of the jump. A target in another section does not count, since it may move away.
fn is_in_reach(id: NodeId, graph: &Graph) -> bool {
    let node = &graph[id];
    let Some(target) = node.target.map(|target| &graph[target]) else { return false };
    let end = if target.address > node.address { node.end() } else { node.address + SHORT_JUMP.len() as i64 };
    target.space == node.space && i8::try_from(target.address - end).is_ok()
}

/// Two jumps in a row are a table if there is no way to the second, and three are one in any case.
fn is_in_table(id: NodeId, graph: &Graph) -> bool {
    let is_entry = |&id: &NodeId| graph[id].instruction.always_jumps() && graph.bytes(id)[0] == JUMPS[0];
    let before = std::iter::successors(Some(id), |&id| graph.previous(id)).take(3).take_while(is_entry);
    let after = std::iter::successors(Some(id), |&id| graph[id].next).take(3).take_while(is_entry);
    match (Vec::from_iter(before).as_slice(), Vec::from_iter(after).as_slice()) {
        ([] | [_], [] | [_]) => false,
        (&[second, _], [_]) | ([_], &[_, second]) => !graph[second].is_jumped_to || graph[second].is_called,
        _ => true,
    }
}
