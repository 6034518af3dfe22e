//! The symbol table, and the list of labels that nothing names.

use foldhash::{HashMap, HashSet};

use super::Reporter;
use super::entry::Piece;
use crate::machines::dcpu16::bind::definitions_behind;
use crate::object::{FragmentRef, ModuleId, SymbolId, SymbolRef, resolve};
use crate::syntax::NameKey;

impl Reporter<'_, '_> {
    pub(super) fn symbol_table(&self) -> Vec<u8> {
        let (referenced, mut text) = (self.referenced(), Vec::new());
        for at in self.labels() {
            let file = self.outlines[at.module].file.unwrap_or(resolve(self.modules, at).1.span.file);
            let path = self.sources.path(file).as_os_str().as_encoded_bytes();
            let verdict = format!("] (ref'd: {})\n", referenced.contains(&at));
            text.extend([self.full_name(at.module, at.symbol), b" [", path, verdict.as_bytes()].concat());
        }
        text
    }

    pub(super) fn unreferenced(&self) -> Vec<u8> {
        let referenced = self.referenced();
        let unreferenced = self.labels().filter(|at| !referenced.contains(at) && at.module != self.end);
        let names = bstr::join(", ", unreferenced.map(|at| self.full_name(at.module, at.symbol)));
        [b"Unreferenced symbols: ", names.as_slice(), b"\n"].concat()
    }

    fn is_in_program(&self, at: FragmentRef) -> bool {
        self.linked.is_none_or(|linked| linked.layout.get(at).is_some())
    }

    fn labels(&self) -> impl Iterator<Item = SymbolRef> {
        let all = self
            .modules
            .indices()
            .filter(|&module| module <= self.end)
            .flat_map(|module| self.labels_of(module).into_iter().map(move |symbol| SymbolRef { module, symbol }));
        all.filter(|&at| {
            let location = resolve(self.modules, at).1.value.location();
            location.is_some_and(|it| self.is_in_program(FragmentRef { module: at.module, fragment: it.fragment }))
        })
    }

    /// In source order, but that the hidden ones come last, each after its locals.
    fn labels_of(&self, module: ModuleId) -> Vec<SymbolId> {
        let (outline, mut seen) = (&self.outlines[module], HashSet::default());
        let ranks: HashMap<SymbolId, usize> = outline.hidden.iter().copied().zip(0..).collect();
        let mut labels: Vec<_> = outline.labels.iter().filter(|label| seen.insert(label.symbol)).collect();
        labels.sort_by_key(|label| match label.key {
            NameKey::Local(_, scope) => scope.owner().and_then(|owner| ranks.get(&owner)).map(|rank| (rank, false)),
            _ => ranks.get(&label.symbol).map(|rank| (rank, true)),
        });
        labels.into_iter().map(|label| label.symbol).collect()
    }

    /// What operands and items name, directly or through constants.
    fn referenced(&self) -> HashSet<SymbolRef> {
        let mut pending = Vec::new();
        for (module, outline) in self.outlines.iter_enumerated() {
            let entries =
                outline.entries.iter().filter(|it| self.is_in_program(FragmentRef { module, fragment: it.fragment }));
            for piece in entries.flat_map(|entry| &entry.operands).flat_map(|operand| &operand.pieces) {
                if let &Piece::Name(symbol) = piece {
                    pending.push(SymbolRef { module, symbol });
                }
            }
        }
        definitions_behind(self.modules, pending)
    }
}
