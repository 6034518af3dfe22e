//! What each name in a record means, now that all definitions are known.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::Scope;
use crate::machines::z80::asm::z88dk::expression::{rename, store_number};
use crate::machines::z80::asm::z88dk::input::Renamings;
use crate::machines::z80::asm::z88dk::output::{Symbols, near_symbol};
use crate::machines::z80::object::Record;
use crate::object::{Node, Symbol, SymbolId, Value};
use crate::source::{Diagnostic, Edit, Sources, Span, quoted};

/// Gives each `@` name that had a stand-in its meaning.
pub fn resolve_ambiguities(records: &mut [Record], symbols: &mut Symbols, cx: &mut Context) {
    let mut meanings = HashMap::default();
    let mut names = HashMap::default();
    for (stand_in, ambiguity) in symbols.locals.take_ambiguities() {
        let own = symbols.defined(ambiguity.own);
        if own.is_some() && ambiguity.is_resolved {
            let message = format!("{} is not defined above, and its value is needed here", quoted(ambiguity.own));
            cx.report(Diagnostic::error(ambiguity.span, message));
        }
        let meaning = own.unwrap_or(ambiguity.previous);
        symbols.mark_mentioned(meaning);
        symbols.object_mut().module.note_use(meaning, ambiguity.span);
        meanings.insert(stand_in, meaning);
        names.insert(symbols.get(stand_in).name, symbols.get(meaning).name);
    }
    if meanings.is_empty() {
        return;
    }
    let object = symbols.object_mut();
    for assertion in &object.module.assertions {
        replace_stand_ins(object.module.exprs.nodes_mut(assertion.condition), &meanings);
    }
    for record in records {
        if replace_stand_ins(object.module.exprs.nodes_mut(record.expr), &meanings) {
            let text = rename(&object.text_of(record), record.span, |name| names.get(name).copied());
            record.text = object.details.add_text(&text);
        }
    }
}

/// Says whether there were any.
fn replace_stand_ins(nodes: &mut [Node], meanings: &HashMap<SymbolId, SymbolId>) -> bool {
    let mut has_changed = false;
    for node in nodes {
        if let Some(&meaning) = node.symbol().and_then(|symbol| meanings.get(&symbol)) {
            *node = Node::Symbol(meaning);
            has_changed = true;
        }
    }
    has_changed
}

/// Reports the names that are exported or used, and that nothing defines or imports.
pub fn report_undefined(records: &[Record], symbols: &Symbols, renamings: &Renamings, cx: &mut Context) {
    for (_, symbol, state) in symbols.iter() {
        if state.scope == Scope::Public && symbol.value == Value::Undefined {
            let message = format!("{} is declared public, but is not defined", quoted(symbol.name));
            cx.report(Diagnostic::error(symbol.span, message).hint(near_symbol(symbol.name, symbols, cx)));
        }
    }
    let is_undefined = |name| symbols.state(name).scope == Scope::Local && symbols.get(name).value == Value::Undefined;
    if !symbols.iter().any(|(name, ..)| is_undefined(name)) {
        return;
    }
    for record in records {
        for name in symbols.object().names_in(record).filter(|&name| is_undefined(name)) {
            cx.report(not_defined(name, record.span, symbols, renamings, cx));
        }
    }
    let module = &symbols.object().module;
    for assertion in &module.assertions {
        for name in module.exprs.nodes(assertion.condition).iter().filter_map(|node| node.symbol()) {
            if is_undefined(name) && !is_bound_of_section(symbols.get(name).name) {
                cx.report(not_defined(name, assertion.span, symbols, renamings, cx));
            }
        }
    }
}

/// The linker defines such a name, and an `ASSERT` may use it with no `EXTERN`.
fn is_bound_of_section(name: &[u8]) -> bool {
    name.starts_with(b"__") && [b"_head", b"_tail", b"_size"].iter().any(|ending| name.ends_with(*ending))
}

#[cold]
fn not_defined(symbol: SymbolId, span: Span, symbols: &Symbols, renamings: &Renamings, cx: &Context) -> Diagnostic {
    let name = symbols.get(symbol).name;
    let error = Diagnostic::error(cx.sources.narrow(span, name), format!("{} is not defined", quoted(name)));
    if cx.diagnostics().wants_hints()
        && let Some(explained) = explain_local(symbol, error.clone(), symbols, renamings)
    {
        return explained;
    }
    let import = split_local(name).is_none().then(|| Edit::Declare([b"EXTERN ", name].concat()));
    error.help("a name from another module needs `EXTERN`").hint(near_symbol(name, symbols, cx)).fix(import)
}

/// For an `@` name that is undefined because a macro's label has taken over as the owner, before or after its use.
fn explain_local(
    undefined: SymbolId,
    error: Diagnostic,
    symbols: &Symbols,
    renamings: &Renamings,
) -> Option<Diagnostic> {
    let all = &symbols.object().module.symbols;
    let (owner, local) = split_local(all[undefined].name)?;
    let is_namesake = |symbol: &&Symbol| {
        symbol.is_defined_here() && split_local(symbol.name).is_some_and(|(_, other)| other == local)
    };
    let label = if renamings.written_name(owner).is_some() {
        all.iter().find(is_namesake).map(|_| owner)?
    } else {
        let (later_owner, _) = split_local(all.raw[undefined.index()..].iter().find(is_namesake)?.name)?;
        later_owner
    };
    let written = renamings.written_name(label)?;
    let span = all[symbols.defined(label)?].span;
    let note = format!("the macro's label {} stands between {} and its use", quoted(written), quoted(local));
    let help = format!(
        "a label ends the scope of `@` names; in the macro, write `LOCAL @{0}` and `@{0}:`",
        written.to_str_lossy()
    );
    Some(error.note(span, note).help(help))
}

/// `owner` and `@name`.
fn split_local(name: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(name.split_at(name.find_byte(b'@')?))
}

/// A record is text, so a use above an `UNDEFINE` needs another spelling: the value, or a name of its own.
pub fn replace_retired_names<'s>(records: &mut [Record], symbols: &mut Symbols<'s>, sources: &'s Sources) {
    let retired = symbols.iter().filter(|(.., state)| state.is_retired);
    let old_names: HashMap<_, _> = retired.map(|(id, symbol, _)| (id, symbol.name)).collect();
    if old_names.is_empty() {
        return;
    }
    for (&id, &name) in &old_names {
        let unique = [name, format!("__before_{}", id.index()).as_bytes()].concat();
        symbols.object_mut().module.symbols[id].name = sources.keep(unique);
    }
    for record in records {
        let used: BTreeSet<_> = symbols.object().names_in(record).filter(|id| old_names.contains_key(id)).collect();
        for id in used {
            replace_retired_name(record, id, old_names[&id], symbols);
        }
    }
}

fn replace_retired_name(record: &mut Record, retired: SymbolId, old_name: &[u8], symbols: &mut Symbols) {
    let mut spelling = Vec::new();
    if let Value::Constant(value) = symbols.get(retired).value {
        store_number(value, &mut spelling);
        for node in symbols.object_mut().module.exprs.nodes_mut(record.expr) {
            if *node == Node::Symbol(retired) {
                *node = Node::Number(value);
            }
        }
    } else {
        spelling.extend_from_slice(symbols.get(retired).name);
        symbols.mark_mentioned(retired);
    }
    // A stored text has the old name, and a lone name is the symbol's own.
    let names = [old_name, symbols.get(retired).name];
    let object = symbols.object_mut();
    let text = rename(&object.text_of(record), record.span, |name| names.contains(&name).then_some(&spelling[..]));
    record.text = object.details.add_text(&text);
}
