//! Why an expression has no value, and the message that says so.

use super::{Module, ModuleId, Modules, Symbol, SymbolId, SymbolRef, Value, Visibility, resolve};
use crate::source::{Diagnostic, Diagnostics, Span, near_name_fix, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Undefined(SymbolRef),
    /// A label, or else `$`, has no address yet.
    Unplaced(Option<SymbolRef>),
    Cycle(SymbolRef),
    Arithmetic(&'static str),
    AlreadyReported,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// The definition of the constant in which the fault lies, if it is in one.
    pub(super) inside: Option<Span>,
}

impl Fault {
    /// The message for the expression at `span`. A fault inside a constant is reported there, and so only once.
    pub fn diagnose(&self, modules: &Modules, span: Span, diagnostics: &Diagnostics) -> Diagnostic {
        let sources = diagnostics.sources();
        let symbol = |at| resolve(modules, at).1;
        let place = self.inside.unwrap_or(span);
        match self.kind {
            FaultKind::Undefined(at) => {
                let name = symbol(at).name;
                let error = Diagnostic::error(sources.narrow(place, name), format!("{} is not defined", quoted(name)))
                    .of_undefined_name();
                if diagnostics.wants_hints() { explain_undefined(error, modules, at) } else { error }
            }
            FaultKind::Unplaced(None) => Diagnostic::error(span, "the current address is not known at this point"),
            FaultKind::Unplaced(Some(at)) => {
                let Symbol { name, span: definition, .. } = *symbol(at);
                let message = format!("the address of {} is not known at this point", quoted(name));
                Diagnostic::error(sources.narrow(span, name), message).note(definition, "it is defined here")
            }
            FaultKind::Cycle(at) => Diagnostic::error(place, format!("{} depends on itself", quoted(symbol(at).name))),
            FaultKind::Arithmetic(reason) => Diagnostic::error(place, reason),
            FaultKind::AlreadyReported => Diagnostic::already_reported(),
        }
    }
}

impl Module<'_> {
    /// Reports each of these undefined names at the place that goes with it, and silences its other uses.
    pub fn fail_undefined(&mut self, uses: Vec<(SymbolId, Span)>, diagnostics: &mut Diagnostics) {
        let modules = self.alone();
        for &(symbol, span) in &uses {
            let kind = FaultKind::Undefined(SymbolRef { module: ModuleId::new(0), symbol });
            diagnostics.push(Fault { kind, inside: None }.diagnose(modules, span, diagnostics));
        }
        uses.into_iter().for_each(|(symbol, _)| self.symbols[symbol].value = Value::Failed);
    }
}

fn explain_undefined(error: Diagnostic, modules: &Modules, at: SymbolRef) -> Diagnostic {
    // Each explanation passes over every symbol.
    const MOST_SEARCHED: usize = 500_000;
    if modules.iter().map(|module| module.symbols.len()).sum::<usize>() > MOST_SEARCHED {
        return error;
    }
    let name = resolve(modules, at).1.name;
    let definitions = || {
        let symbols =
            modules.iter_enumerated().flat_map(|(id, module)| module.symbols.iter().map(move |symbol| (id, symbol)));
        symbols.filter(|(_, symbol)| symbol.is_defined_here())
    };
    if let Some((_, namesake)) = definitions().find(|(_, symbol)| symbol.name == name) {
        return error.note(namesake.span, "this definition is not visible from there");
    }
    let visible = definitions().filter(|&(id, symbol)| id == at.module || symbol.visibility == Visibility::Public);
    error.hint(near_name_fix(name, visible.map(|(_, symbol)| symbol.name)))
}
