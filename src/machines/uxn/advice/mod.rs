//! `stack-effect`: whether a routine does what the comment after its label says.
//!
//! Routines are walked with callees first, and a call counts for what its routine really does. A routine that has been
//! reported counts for nothing, so that one slip draws one warning.

mod signature;
mod walk;

use foldhash::{HashMap, HashSet};
use tiny_sort::stable::sort_by_key;

use self::signature::Signature;
use self::walk::{Clash, Exit, Summary, Walker};
use super::checks;
use super::isa::effect::{RETURN_STACK, WORKING_STACK};
use crate::analysis::{Advice, Graph, NodeId, Order};
use crate::program::Name;
use crate::source::{Diagnostic, Diagnostics, Sources, Span, counted, quoted};

pub const STACK_EFFECT: Advice = Advice { check: &checks::STACK_EFFECT, give: advise };

/// What a label's comment says.
struct Claim<'d> {
    label: &'d Name,
    signature: Signature,
    comment: Span,
}

/// How a routine breaks its word, and where.
struct Fault {
    words: String,
    at: NodeId,
    note: &'static str,
}

fn advise(graph: &Graph, diagnostics: &mut Diagnostics) {
    let sources = diagnostics.sources();
    let order = Order::of(graph);
    let mut walker = Walker::new(graph, &order, sources);
    let calls =
        graph.nodes.iter_enumerated().filter(|&(id, node)| node.instruction.is_call() && !walker.opens_block(id));
    let called = HashSet::from_iter(calls.filter_map(|(_, call)| call.target));
    let claims = claims(graph, &called, sources);
    let mut warnings = Vec::new();
    for &start in order.nodes.iter().filter(|start| called.contains(start) || claims.contains_key(start)) {
        let claims = claims.get(&start).map_or(&[][..], Vec::as_slice);
        // A routine that calls itself is taken at its word there.
        if let Some(Claim { signature: Signature::Routine { takes, gives }, .. }) = claims.first() {
            walker.record(start, Some(Summary::routine(*takes, *gives, start)));
        }
        let summary = walker.walk(start);
        let before = warnings.len();
        for claim in claims {
            warnings.extend(fault(claim.signature, &summary).map(|fault| (start, claim.warning(fault, graph))));
        }
        let is_reliable = warnings.len() == before && summary.clash.is_none();
        walker.record(start, is_reliable.then_some(summary));
    }
    sort_by_key(&mut warnings, |&(start, _)| start);
    diagnostics.extend(warnings.into_iter().map(|(_, warning)| warning));
}

/// A sublabel that is only jumped to is a place inside a routine, whose comment seldom covers the whole stack.
fn claims<'d>(graph: &Graph<'d>, called: &HashSet<NodeId>, sources: &Sources) -> HashMap<NodeId, Vec<Claim<'d>>> {
    let mut claims: HashMap<_, Vec<_>> = HashMap::default();
    for (label, id) in graph.labels().filter(|(label, _)| graph.is_by_user(label.definition)) {
        let is_sublabel = sources.text(label.definition.file)[..label.definition.start as usize].ends_with(b"&");
        if let Some((signature, comment)) = Signature::after(label.definition, sources)
            && (!is_sublabel || called.contains(&id) || graph[id].is_mentioned)
        {
            claims.entry(id).or_default().push(Claim { label, signature, comment });
        }
    }
    claims
}

impl Claim<'_> {
    fn warning(&self, Fault { words, at, note }: Fault, graph: &Graph) -> Diagnostic {
        let message = format!("{} {words}", quoted(&self.label.name));
        let span = self.label.definition.to(self.comment);
        Diagnostic::named(&checks::STACK_EFFECT, span, message).note(graph[at].span(), note)
    }
}

fn fault(signature: Signature, summary: &Summary) -> Option<Fault> {
    let (takes, gives, exits, clash) = match signature {
        Signature::Routine { takes, gives } => (takes, gives, &summary.returns, summary.clash),
        Signature::Vector => (0, 0, &summary.breaks, summary.clash.or(summary.clash_before_break)),
    };
    if let Some((needed, at)) = summary.deepest.filter(|&(needed, _)| needed > takes) {
        let words = format!("takes {}, and its comment says {takes}", bytes(needed));
        return Some(Fault { words, at, note: "the stack runs out here" });
    }
    if let (Signature::Vector, Some(exit)) = (signature, summary.returns.first()) {
        let words = "is a vector by its comment, so it must end with `BRK`".into();
        return Some(Fault { words, at: exit.at, note: "this path returns" });
    }
    clash.map(of_clash).or_else(|| exits.iter().find_map(|&exit| of_exit(exit, takes, gives)))
}

fn of_clash(Clash { from, at, depths: [one, other] }: Clash) -> Fault {
    let stack = if one[WORKING_STACK] == other[WORKING_STACK] { RETURN_STACK } else { WORKING_STACK };
    let difference = bytes((one[stack] - other[stack]).abs());
    let words = format!("has paths that meet with {} stacks {difference} apart", ["working", "return"][stack]);
    if at <= from {
        Fault { words, at: from, note: "this goes back with another depth" }
    } else {
        Fault { words, at, note: "they meet here" }
    }
}

fn of_exit(Exit { at, depths }: Exit, takes: i32, gives: i32) -> Option<Fault> {
    let left = takes + depths[WORKING_STACK];
    let words = match depths[RETURN_STACK] {
        _ if left != gives => format!("leaves {}, and its comment says {gives}", bytes(left)),
        0 => return None,
        more @ 1.. => format!("leaves {} on the return stack", bytes(more)),
        fewer => format!("takes {} too many from the return stack", bytes(-fewer)),
    };
    Some(Fault { words, at, note: "on the path that ends here" })
}

fn bytes(count: i32) -> String {
    counted(count as u64, "byte")
}
