//! The names that tell all labels of a program apart, as reports and symbol files print them.
//!
//! A local label is joined to its owner, as in `main$$.loop`, and a hidden one to its file, as in `lib_io.s$$flush`.

use bstr::ByteSlice;
use foldhash::HashMap;
use index_vec::IndexVec;

use crate::machines::dcpu16::asm::outline::Outline;
use crate::object::{Module, ModuleId, SymbolId, Visibility};
use crate::source::Sources;
use crate::syntax::NameKey;

pub type FullNames = IndexVec<ModuleId, HashMap<SymbolId, Vec<u8>>>;

/// Between the parts of a full name.
pub const JOINT: &[u8] = b"$$";

/// What stands before the name of a hidden label.
pub fn module_prefix(outline: &Outline, sources: &Sources) -> Vec<u8> {
    let path = outline.file.map(|file| sources.name_in_outputs(file)).unwrap_or_default();
    [&path.trim_start_with(|character| character == '.').replace("/", "_"), JOINT].concat()
}

/// The full name of each label of a module.
pub fn of_module(module: &Module, outline: &Outline, sources: &Sources) -> HashMap<SymbolId, Vec<u8>> {
    let mut names = HashMap::<SymbolId, Vec<u8>>::default();
    let prefix = module_prefix(outline, sources);
    for label in &outline.labels {
        let is_public = module.symbols[label.symbol].visibility == Visibility::Public;
        let name = match label.key {
            NameKey::Global(name) if is_public => name.to_vec(),
            NameKey::Local(name, scope) if let Some(owner) = scope.owner() => [&names[&owner], JOINT, name].concat(),
            NameKey::Global(name) | NameKey::Local(name, _) => [&prefix, name].concat(),
            NameKey::OfCall(name, call) => [&prefix, name, JOINT, call.0.to_string().as_bytes()].concat(),
        };
        names.insert(label.symbol, name);
    }
    names
}
