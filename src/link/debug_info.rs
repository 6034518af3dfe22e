//! Debug information, gathered from the notes of the modules once they have their addresses.

use foldhash::HashMap;

use super::{Layout, Linker, Patched, Step};
use crate::object::{FragmentRef, Module, ModuleId, Notes, SymbolRef, Value, resolve};
use crate::program::{DebugInfo, Emitted, Extent, FILL_KEPT, Name, NameKind, Style};
use crate::source::Span;

/// Gives each run of consecutive addresses under one section name its extent.
struct Extents {
    list: Vec<Extent>,
    of_fragment: HashMap<FragmentRef, usize>,
}

impl Linker<'_, '_> {
    /// Gathers the notes of every module.
    pub(super) fn debug_info(self, plan: &[Step], layout: &Layout, patched: &Patched, memory: u64) -> DebugInfo {
        let extents = self.extents(plan, layout);
        let unit = self.unit();
        let mut lines = Vec::new();
        for (module, notes) in self.notes() {
            for statement in &notes.statements {
                let at = FragmentRef { module, fragment: statement.at.fragment };
                let placed = layout.get(at).filter(|placed| placed.size.is_some());
                let Some((placed, &section)) = placed.zip(extents.of_fragment.get(&at)) else { continue };
                let size =
                    statement.size.map(u64::from).or(placed.size).unwrap_or(0).min(memory) as usize * unit.bytes();
                let omitted =
                    if statement.size.is_none() { (size / FILL_KEPT).saturating_sub(1) * FILL_KEPT } else { 0 };
                let bytes = patched.bytes_of(at)[statement.at.offset as usize * unit.bytes()..].iter().cycle();
                lines.push(Emitted {
                    span: statement.span,
                    address: placed.address + statement.at.offset.into(),
                    bytes: bytes.take(size - omitted).copied().collect(),
                    omitted,
                    content: statement.content,
                    section,
                });
            }
        }
        lines.retain(|line| !line.bytes.is_empty());
        let names = self.names(layout, &extents);
        DebugInfo {
            unit,
            memory,
            lines,
            names,
            cycles: Default::default(),
            sections: extents.list,
            areas: Vec::new(),
            is_final: true,
            style: Style::default(),
        }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = (ModuleId, &Notes<'_>)> {
        self.modules.iter_enumerated().filter_map(|(id, module)| Some((id, module.notes.as_deref()?)))
    }

    fn extents(self, plan: &[Step], layout: &Layout) -> Extents {
        let mut extents = Extents { list: Vec::new(), of_fragment: HashMap::default() };
        for at in Step::fragments(plan) {
            let Some((address, size)) = layout.get(at).and_then(|placed| Some((placed.address, placed.size?))) else {
                continue;
            };
            // A label that names the place where moved code is loaded is in no section.
            if size == 0 && layout.origin(at).is_some_and(|origin| origin.address != address) {
                continue;
            }
            let module: &Module = &self.modules[at.module];
            let name = module.sections[module.fragments[at.fragment].section].name;
            match extents.list.last_mut() {
                Some(last) if last.name == name && last.address + last.size == address => last.size += size,
                Some(last) if last.name == name && last.size == 0 => {
                    *last = Extent { name: name.to_vec(), address, size }
                }
                _ => extents.list.push(Extent { name: name.to_vec(), address, size }),
            }
            extents.of_fragment.insert(at, extents.list.len() - 1);
        }
        // The labels of a skipped fragment name what follows it.
        for pair in plan.windows(2).rev() {
            if let [Step::Skip(skipped), Step::Put(next) | Step::Skip(next)] = *pair
                && let Some(&extent) = extents.of_fragment.get(&next)
            {
                extents.of_fragment.insert(skipped, extent);
            }
        }
        extents
    }

    fn names(self, layout: &Layout, extents: &Extents) -> Vec<Name> {
        let mut uses: HashMap<SymbolRef, Vec<Span>> = HashMap::default();
        for (module, notes) in self.notes() {
            for &(symbol, span) in &notes.uses {
                uses.entry(resolve(self.modules, SymbolRef { module, symbol }).0).or_default().push(span);
            }
        }
        let mut names = Vec::new();
        let mut evaluator = self.evaluator();
        for (module, symbols) in self.modules.iter_enumerated().map(|(id, module)| (id, &module.symbols)) {
            for (id, symbol) in symbols.iter_enumerated().filter(|(_, symbol)| symbol.is_defined_here()) {
                let at = SymbolRef { module, symbol: id };
                let place = symbol.value.location();
                let uses = uses.remove(&at).unwrap_or_default();
                // A name that turned out to be undefined has only its first use for a place.
                if symbol.value == Value::Failed && uses.contains(&symbol.span) {
                    continue;
                }
                names.push(Name {
                    name: symbol.name.to_vec(),
                    kind: if place.is_some() { NameKind::Label } else { NameKind::Constant },
                    value: layout.value_of(&mut evaluator, at).ok(),
                    section: place.and_then(|place| {
                        extents.of_fragment.get(&FragmentRef { module, fragment: place.fragment }).copied()
                    }),
                    definition: symbol.span,
                    uses,
                });
            }
        }
        names.extend(
            self.notes()
                .flat_map(|(_, notes)| &notes.macros)
                .map(|note| Name::of_macro(note.name, note.definition, note.uses.clone())),
        );
        names
    }
}
