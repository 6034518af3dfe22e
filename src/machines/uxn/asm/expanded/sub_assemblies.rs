//! Which sub-assembly asked for which.
//!
//! A `^` inside a sub-assembly only adds an item to the one list, so a sub-assembly never runs inside another. A file
//! that named itself would make that list grow for ever, and no stack of open files would show it. This tree does.

use index_vec::IndexVec;

use crate::machines::uxn::asm::context::{Context, limits};
use crate::source::{FileId, Result, Sources};

index_vec::define_index_type! { pub struct SubAssemblyId = u32; }

/// A file that is to be assembled on its own.
#[derive(Clone, Copy)]
pub struct SubAssembly {
    pub id: SubAssemblyId,
    pub file: FileId,
    /// The address that it is assembled for, which is where its `^` stood.
    pub base: u16,
}

struct Node {
    file: FileId,
    /// None if the main file asked for it.
    parent: Option<SubAssemblyId>,
}

#[derive(Default)]
pub struct SubAssemblies {
    nodes: IndexVec<SubAssemblyId, Node>,
}

impl SubAssemblies {
    pub fn add(&mut self, file: FileId, parent: Option<SubAssemblyId>, context: &mut Context) -> Result<SubAssemblyId> {
        let mut depth = 1;
        for ancestor in std::iter::successors(parent, |&id| self.nodes[id].parent) {
            if is_same_file(file, self.nodes[ancestor].file, context.reporter.sources()) {
                return Err(context.input.fault("is a sub-assembly that leads back to itself"));
            }
            depth += 1;
        }
        context.input.check_limit(&limits::SUB_NESTING, depth)?;
        context.input.check_limit(&limits::SUB_ASSEMBLIES, self.nodes.len() as u64 + 1)?;
        Ok(self.nodes.push(Node { file, parent }))
    }
}

/// One file may have been read under two paths.
fn is_same_file(first: FileId, second: FileId, sources: &Sources) -> bool {
    first == second || sources.identity(first).is_some_and(|identity| sources.identity(second) == Some(identity))
}
