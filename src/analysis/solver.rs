//! The two ways to go over a graph: each node after those that it leads to, or again until nothing changes.

use index_vec::{IndexVec, index_vec};

use super::{Graph, NodeId};

/// The nodes in an order in which each comes after its successors, but for those that lead back to it.
pub struct Order {
    pub nodes: Vec<NodeId>,
    /// Each edge as its end and its start, sorted.
    reversed_edges: Vec<(NodeId, NodeId)>,
}

/// What a pass has found at a node.
#[derive(PartialEq, Eq)]
pub enum Visit {
    Same,
    Changed,
}

impl Order {
    pub fn of(graph: &Graph) -> Self {
        let mut nodes = Vec::with_capacity(graph.nodes.len());
        let mut reversed_edges = Vec::new();
        let mut is_seen: IndexVec<NodeId, bool> = index_vec![false; graph.nodes.len()];
        let mut path = Vec::new();
        for root in graph.nodes.indices() {
            let mut enter = |id: NodeId, path: &mut Vec<_>| {
                if !std::mem::replace(&mut is_seen[id], true) {
                    path.push((id, graph[id].successors()));
                }
            };
            enter(root, &mut path);
            while let Some((id, successors)) = path.last_mut() {
                let id = *id;
                if let Some(successor) = successors.next() {
                    reversed_edges.push((successor, id));
                    enter(successor, &mut path);
                } else {
                    nodes.push(id);
                    path.pop();
                }
            }
        }
        reversed_edges.sort_unstable();
        Self { nodes, reversed_edges }
    }

    /// Visits every node, and again whenever one of its successors has changed. The work is in step with the graph
    /// if a node can change only a few times.
    pub fn settle(&self, mut visit: impl FnMut(NodeId) -> Visit) {
        let mut waiting = Vec::from_iter(self.nodes.iter().rev().copied());
        let mut is_waiting: IndexVec<NodeId, bool> = index_vec![true; waiting.len()];
        while let Some(id) = waiting.pop() {
            is_waiting[id] = false;
            if visit(id) == Visit::Changed {
                let edges = &self.reversed_edges[self.reversed_edges.partition_point(|&(end, _)| end < id)..];
                for &(_, start) in edges.iter().take_while(|&&(end, _)| end == id) {
                    if !std::mem::replace(&mut is_waiting[start], true) {
                        waiting.push(start);
                    }
                }
            }
        }
    }
}
