//! Debug information, gathered from the notes of the modules once they have their addresses.

use foldhash::{HashMap, HashSet};

use super::place::Placed;
use super::{Layout, Linker, Patched, Step};
use crate::object::{
    Address, FragmentRef, Location, Module, ModuleId, Notes, Statement, SymbolRef, Transcript, Value, resolve,
};
use crate::program::{Claim, DebugInfo, Emitted, Extent, FILL_KEPT, Name, NameKind, Phase, Style};
use crate::source::Span;

/// Gives each run of consecutive addresses under one section name its extent.
struct Extents {
    list: Vec<Extent>,
    of_fragment: HashMap<FragmentRef, usize>,
}

impl Extents {
    fn of(&self, module: ModuleId, place: Location) -> Option<usize> {
        self.of_fragment.get(&FragmentRef { module, fragment: place.fragment }).copied()
    }
}

impl Linker<'_, '_> {
    /// Gathers the notes of every module.
    pub(super) fn debug_info(self, plan: &[Step], layout: &Layout, patched: &Patched, memory: u64) -> DebugInfo {
        let extents = self.extents(plan, layout);
        let mut lines = Vec::new();
        let mut transcript = Transcript::default();
        for (module, notes) in self.notes() {
            // How many lines come before each statement, since some give none.
            let mut counts = Vec::new();
            for statement in &notes.statements {
                counts.push(lines.len());
                let at = FragmentRef { module, fragment: statement.at.fragment };
                let placed = layout.get(at).filter(|placed| placed.size.is_some());
                let Some((placed, &section)) = placed.zip(extents.of_fragment.get(&at)) else { continue };
                lines.extend(self.emitted(statement, placed, section, patched.bytes_of(at), memory));
            }
            transcript.append(&notes.transcript, |count| counts.get(count).copied().unwrap_or(lines.len()));
        }
        DebugInfo {
            unit: self.unit(),
            memory,
            lines,
            names: self.names(layout, &extents),
            claims: self.claims(plan, layout, &extents),
            reserved: Vec::new(),
            sections: extents.list,
            areas: Vec::new(),
            is_final: true,
            style: Style::default(),
            transcript,
        }
    }

    /// Nothing if it has no bytes in the program. `bytes` are those of its fragment.
    fn emitted(
        self,
        statement: &Statement,
        placed: Placed,
        section: usize,
        bytes: &[u8],
        memory: u64,
    ) -> Option<Emitted> {
        let unit = self.unit();
        let size = statement.size.map_or(placed.size?, u64::from).min(memory) as usize * unit.bytes();
        let omitted = if statement.size.is_none() { (size / FILL_KEPT).saturating_sub(1) * FILL_KEPT } else { 0 };
        let bytes = bytes[statement.at.offset as usize * unit.bytes()..].iter().cycle();
        let bytes = Vec::from_iter(bytes.take(size - omitted).copied());
        let address = placed.address + statement.at.offset.into();
        let phase = statement.runs_at.map(|run| Phase { load: address, run });
        let Statement { span, content, .. } = *statement;
        (!bytes.is_empty()).then_some(Emitted { span, address, bytes, omitted, content, section, phase })
    }

    /// The start of each fragment that takes room, and then what the modules have noted.
    fn claims(self, plan: &[Step], layout: &Layout, extents: &Extents) -> Vec<Claim> {
        let takes_room = |at: &FragmentRef| layout.get(*at).is_some_and(|placed| placed.size > Some(0));
        let start_of =
            |FragmentRef { module, fragment }| (module, fragment.into(), self.modules[module].fragments[fragment].span);
        let noted = self.notes().flat_map(|(module, notes)| {
            let reserved = notes.reservations.iter().map(|statement| (statement.at, statement.span));
            notes.claims.iter().copied().chain(reserved).map(move |(at, span)| (module, at, span))
        });
        let claim = |(module, at, span)| {
            Some(Claim { span, section: extents.of(module, at)?, address: layout.address_of(module, at)? })
        };
        Step::fragments(plan).filter(takes_room).map(start_of).chain(noted).filter_map(claim).collect()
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
                Some(last) if last.name == name && last.end() == address => last.size += size,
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
        let mut locals = HashSet::default();
        let mut phased = HashMap::default();
        for (module, notes) in self.notes() {
            locals.extend(notes.locals.iter().map(|&symbol| SymbolRef { module, symbol }));
            phased.extend(notes.phased_labels.iter().map(|&(symbol, place)| (SymbolRef { module, symbol }, place)));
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
                let value = layout.value_of(&mut evaluator, at).ok();
                let load_place = phased.get(&at).copied();
                let load = load_place.and_then(|place| layout.address_of(module, place));
                names.push(Name {
                    name: symbol.name.to_vec(),
                    kind: if place.is_some() { NameKind::Label } else { NameKind::Constant },
                    value,
                    section: place.or(load_place).and_then(|place| extents.of(module, place)),
                    definition: symbol.span,
                    uses,
                    cycles: None,
                    is_local: locals.contains(&at),
                    phase: load.zip(value).map(|(load, run)| Phase { load, run: Address(run) }),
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
