//! The modules of a link, and the definitions that their externs mean.

use index_vec::IndexVec;

use crate::link::{Layout, Linker, Publics};
use crate::machines::z80::isa::Class;
use crate::machines::z80::object::{
    DEBUG_RECORD, Details, Line, Object, Record, Slot, Target, WrittenOperand, fits_32_bits, location, long_number,
};
use crate::object::{BinaryOp, Fixup, Module, ModuleId, Node, SymbolRef, Value, Visibility};
use crate::source::{Diagnostic, Diagnostics, Hint, near_name_fix, quoted};

#[derive(Default)]
pub struct Bound<'s> {
    pub modules: IndexVec<ModuleId, Module<'s>>,
    pub details: IndexVec<ModuleId, Details<'s>>,
    pub publics: Publics<'s>,
}

impl<'s> Bound<'s> {
    pub fn add(&mut self, Object { mut module, mut details }: Object<'s>, diagnostics: &mut Diagnostics) {
        // Of a debugging record, the first value stands, with the last place.
        for (symbol, facts) in module.symbols.iter_mut().zip(&mut details.facts) {
            if symbol.visibility == Visibility::Public
                && symbol.name.starts_with(DEBUG_RECORD)
                && symbol.is_defined_here()
                && let Some(first) = self.publics.get(symbol.name)
            {
                let earlier = &mut self.details[first.module];
                earlier.facts[first.symbol].line = Line { file: earlier.files.len() as u32, ..facts.line };
                earlier.files.push(details.files[facts.line.file as usize].clone());
                symbol.value = Value::Bound(first);
            }
        }
        self.details.push(details);
        let id = self.modules.push(module);
        self.publics.add_module(&self.modules, id, diagnostics);
    }

    /// The externs that a module's object lists, whether or not an expression uses them.
    pub fn externs(&self, module: ModuleId) -> impl Iterator<Item = &'s [u8]> {
        let symbols = self.modules[module].symbols.iter().zip(&self.details[module].facts);
        symbols
            .filter(|(symbol, facts)| facts.is_stored && symbol.value == Value::Undefined)
            .map(|(symbol, _)| symbol.name)
    }

    /// Binds every extern, and readies the records to be [fixups](Self::fixups). `hint` may know more of an undefined name.
    pub fn resolve(&mut self, hint: impl Fn(&[u8]) -> Option<String>, diagnostics: &mut Diagnostics) {
        for id in self.modules.indices() {
            let mut has_undefined = false;
            for symbol in self.modules[id].symbols.iter_mut().filter(|symbol| symbol.value == Value::Undefined) {
                // The uses of a name that nothing defines are reported below, and need no second message.
                symbol.value = self.publics.get(symbol.name).map_or(Value::Failed, Value::Bound);
                has_undefined |= symbol.value == Value::Failed;
            }
            if has_undefined {
                self.report_undefined(id, &hint, diagnostics);
            }
            for record in &mut self.details[id].records {
                count_from_end_of_field(record, &mut self.modules[id]);
            }
        }
    }

    /// The records of a module's fields, as the core patches them.
    pub fn fixups(&self, module: ModuleId) -> impl Iterator<Item = Fixup> {
        self.details[module].records.iter().filter_map(|record| {
            let field = Slot::of(record)?.class.field();
            Some(Fixup { at: location(record.section, record.patch), expr: record.expr, field, span: record.span })
        })
    }

    #[cold]
    fn report_undefined(
        &mut self,
        id: ModuleId,
        hint: impl Fn(&[u8]) -> Option<String>,
        diagnostics: &mut Diagnostics,
    ) {
        let module = &self.modules[id];
        let details = &mut self.details[id];
        let records = details.records.iter().map(|record| (record.expr, record.span));
        let assertions = module.assertions.iter().map(|assertion| (assertion.condition, assertion.span));
        for (expr, span) in records.chain(assertions) {
            let names = module.exprs.nodes(expr).iter().filter_map(|node| Some(&module.symbols[node.symbol()?]));
            for name in names.filter(|symbol| symbol.value == Value::Failed).map(|symbol| symbol.name) {
                let span = diagnostics.sources().narrow(span, name);
                let error =
                    Diagnostic::error(span, format!("{} is not defined by any module or library", quoted(name)));
                let near = || diagnostics.wants_hints().then(|| near_name_fix(name, self.publics.names())).flatten();
                diagnostics.push(error.hint(hint(name).map(Hint::from).or_else(near)));
            }
        }
        for (symbol, facts) in module.symbols.iter().zip(&mut details.facts) {
            facts.is_stored &= symbol.value != Value::Failed;
        }
    }

    /// A byte must suit its field, and a deferred name must get a value even if nothing uses it.
    pub fn check_records(&self, linker: Linker, layout: &Layout, diagnostics: &mut Diagnostics) {
        let mut evaluator = linker.evaluator();
        for (module, details) in self.details.iter_enumerated() {
            for record in details.records.iter().filter(|record| Slot::of(record).is_none_or(Slot::is_byte)) {
                if let Target::Symbol(symbol) = record.target
                    && let Err(fault) = layout.value_of(&mut evaluator, SymbolRef { module, symbol })
                {
                    diagnostics.push(fault.diagnose(&self.modules, record.span, diagnostics));
                }
                // For a name, this is the value before it is cut to 32 bits.
                let Ok(value) = layout.evaluate(&mut evaluator, module, record.expr) else { continue };
                if let Some(slot) = Slot::of(record).filter(|slot| !slot.takes(value)) {
                    let operand = WrittenOperand::of(record, details, &self.modules, module);
                    diagnostics.extend(slot.judge(value, &operand, diagnostics.sources()));
                } else if let Target::Symbol(symbol) = record.target
                    && !fits_32_bits(value)
                {
                    let name = quoted(self.modules[module].symbols[symbol].name);
                    diagnostics.push(long_number(&name, value, record.span));
                }
            }
        }
    }

    pub fn check_paddings(&self, layout: &Layout, diagnostics: &mut Diagnostics) {
        for (module, details) in self.details.iter_enumerated() {
            for padding in &details.paddings {
                let start = layout.address_of(module, location(padding.section, 0)).expect("every part is placed");
                diagnostics.report(padding.check(start.0 as u64));
            }
        }
    }
}

/// A record counts a jump from its statement plus its size. Only under `PHASE` is that not the end of the field.
fn count_from_end_of_field(record: &mut Record, module: &mut Module) {
    let Target::Field(class @ (Class::J8 | Class::J16)) = record.target else { return };
    let gap = i64::from(record.patch) + class.size() as i64 - i64::from(record.statement) - i64::from(record.size);
    if gap != 0 {
        record.expr = module.exprs.add_with(record.expr, &[Node::Number(gap), Node::Binary(BinaryOp::Add)]);
    }
}
