//! The module that the linker adds: the stubs, the pager, and a scaffold that gives the overlays their addresses.
//!
//! The window may follow the pager, and `_end` follows the largest overlay, and both move during
//! relaxation. So the scaffold says all that in origins and constants, which each layout works out afresh.

use std::collections::BTreeMap;
use std::ops::Range;

use super::placement::Part;
use super::references::{Redirection, Stub};
use super::settings::Settings;
use crate::link::{Layout, Plan, Step};
use crate::machines::dcpu16::asm::outline::{Form, Outline};
use crate::machines::dcpu16::format::disk::{MARK, SECTOR_WORDS};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::object::{FragmentRef, Module, ModuleId, Node, SymbolRef, Value};
use crate::syntax::NameKey;

/// The label that the pager jumps to when it cannot go on.
pub const FAULT_HANDLER: &[u8] = b"overlay_fault";

/// The text of the module.
pub fn source(settings: &Settings, stubs: &[Stub]) -> String {
    let count = settings.overlays.len();
    let window = settings.window.map_or("PAGER_END".to_owned(), |address| address.to_string());
    let mut text = format!(".equ OVERLAYS {count}\n.equ DEPTH {}\n.equ WINDOW {window}\n", settings.depth);
    text += &format!(".equ MARK_0 {}\n.equ MARK_1 {}\n", MARK[0], MARK[1]);
    for (index, stub) in stubs.iter().enumerate() {
        // The `jsr` is in numbers so that it is never shortened.
        text += &format!(":__stub_{index} .word 0x7c20, __pager_enter, {}, TARGET_{index}\n", stub.overlay);
    }
    text += include_str!("pager.s");
    text += ".equ TOP_0 WINDOW\n";
    for (below, n) in (0..count).zip(1..) {
        text += &format!(".org WINDOW\n.equ END_{n} $\n.fill 0\n");
        text += &format!(".equ TOP_{n} TOP_{below} + (END_{n} > TOP_{below}) * (END_{n} - TOP_{below})\n");
    }
    text +=
        &format!(".equ WINDOW_SIZE (TOP_{count} - WINDOW + {SECTOR_WORDS} - 1) / {SECTOR_WORDS} * {SECTOR_WORDS}\n");
    text + ".org WINDOW + WINDOW_SIZE\n"
}

pub struct Runtime {
    module: ModuleId,
    /// How many of its statements are stubs and pager. The scaffold follows.
    resident_statements: usize,
}

impl Runtime {
    /// Adds the assembled [`source`] to the program, and binds its undefined names.
    pub fn add<'s>(
        mut module: Module<'s>,
        mut outline: Outline<'s>,
        set: &mut LinkSet<'s>,
        stubs: &[Stub],
        fault_handler: Option<SymbolRef>,
    ) -> Self {
        let resident_statements =
            outline.statements.iter().take_while(|statement| !matches!(statement.form, Form::Origin)).count();
        outline.entries.truncate(resident_statements);
        outline.file = None;
        module.sections[0].name = b"pager";
        set.outlines.push(outline);
        let runtime = Self { module: set.modules.push(module), resident_statements };

        for (index, stub) in stubs.iter().enumerate() {
            runtime.define(set, format!("TARGET_{index}"), Value::Bound(stub.target));
        }
        let fault_handler = fault_handler.unwrap_or_else(|| runtime.symbol(set, "__pager_halt"));
        runtime.define(set, FAULT_HANDLER, Value::Bound(fault_handler));
        runtime.set_checksum(set, 0);
        runtime
    }

    pub fn set_checksum(&self, set: &mut LinkSet, checksum: u16) {
        self.define(set, "CHECKSUM", Value::Constant(checksum.into()));
    }

    pub fn redirect(&self, redirections: &[Redirection], set: &mut LinkSet) {
        for &Redirection { module, name, stub } in redirections {
            let stub = self.symbol(set, format!("__stub_{stub}"));
            let label = set.modules[stub.module].symbols[stub.symbol].clone();
            let alias = set.modules[module].add_symbol(label.name, Value::Bound(stub), label.span);
            set.modules[module].exprs.nodes_mut(name)[0] = Node::Symbol(alias);
        }
    }

    /// The whole plan, and the steps in it of the resident part and of each overlay.
    pub fn arrange(&self, mut groups: BTreeMap<Part, Plan>, set: &LinkSet) -> (Plan, Vec<Range<usize>>) {
        let mut take = |part| groups.remove(&part).unwrap_or_default();
        let (resident, scaffold) = set.outlines[self.module].statements.split_at(self.resident_statements);
        let put = |index: usize| Step::Put(FragmentRef { module: self.module, fragment: scaffold[index].fragment });
        let mut plan = take(Part::Resident);
        for statement in resident {
            statement.plan(self.module, &mut plan);
        }
        let mut parts = Vec::from_iter(std::iter::once(0..plan.len()));
        // The scaffold has an origin and an empty fill for each overlay, and then a last origin and the module's end.
        let overlays = scaffold.len() / 2 - 1;
        for index in 0..overlays {
            let start = plan.len();
            // A new segment keeps an origin from taking along the labels before it.
            plan.extend([Step::Segment(None), put(2 * index)]);
            plan.extend(take(Part::Overlay(index + 1)));
            plan.push(put(2 * index + 1));
            parts.push(start..plan.len());
        }
        plan.extend([Step::Segment(None), put(2 * overlays)]);
        plan.extend(take(Part::End));
        (plan, parts)
    }

    /// The value of one of its names. One that overflows has been reported.
    pub fn value(&self, name: impl AsRef<[u8]>, set: &LinkSet, layout: &Layout) -> i64 {
        layout.value_of(&mut set.linker().evaluator(), self.symbol(set, name)).unwrap_or(i64::MAX)
    }

    fn symbol(&self, set: &LinkSet, name: impl AsRef<[u8]>) -> SymbolRef {
        let symbol = set.outlines[self.module].names.get(NameKey::Global(name.as_ref()));
        SymbolRef { module: self.module, symbol: symbol.expect("the runtime's source has the name") }
    }

    fn define(&self, set: &mut LinkSet, name: impl AsRef<[u8]>, value: Value) {
        let at = self.symbol(set, name);
        set.modules[at.module].symbols[at.symbol].value = value;
    }
}
