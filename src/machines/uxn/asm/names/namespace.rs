//! What a name means at the current token: a label, a label within the scope, a macro, or nothing yet.

use super::hints;
use super::labels::{LabelId, Labels};
use super::macros::Macros;
use crate::machines::uxn::asm::context::{Context, limits};
use crate::machines::uxn::asm::dialect::Dialect;
use crate::source::{Diagnostic, Hint, Result, quoted};

pub struct Namespace<'s> {
    labels: Labels<'s>,
    macros: Macros<'s>,
    /// `&name` stands for `SCOPE/name`.
    scope: &'s [u8],
    /// The buffer in which a scope and a name are joined, so that a lookup allocates nothing.
    joined: Vec<u8>,
    is_sub_assembly: bool,
}

impl<'s> Namespace<'s> {
    /// The names of the main file.
    pub fn new(records_uses: bool) -> Self {
        Self {
            labels: Labels::new(records_uses),
            macros: Macros::default(),
            scope: b"on-reset",
            joined: Vec::new(),
            is_sub_assembly: false,
        }
    }

    /// An empty namespace for a sub-assembly. The runes that are off here are off there too.
    pub fn for_sub_assembly(&self, scope: &'s [u8]) -> Self {
        let macros = Macros::with_runes_off(self.macros.runes_off());
        Self { macros, scope, is_sub_assembly: true, ..Self::new(self.labels.records_uses()) }
    }

    pub fn labels(&self) -> &Labels<'s> {
        &self.labels
    }

    pub fn labels_mut(&mut self) -> &mut Labels<'s> {
        &mut self.labels
    }

    pub fn into_labels(self) -> Labels<'s> {
        self.labels
    }

    pub fn macros(&self) -> &Macros<'s> {
        &self.macros
    }

    pub fn macros_mut(&mut self) -> &mut Macros<'s> {
        &mut self.macros
    }

    pub fn scope(&self) -> &'s [u8] {
        self.scope
    }

    /// Opens the scope of `@name`, and gives its label.
    pub fn open_scope(&mut self, name: &'s [u8], dialect: Dialect) -> LabelId {
        self.scope = dialect.scope_of(name);
        self.labels.intern(name)
    }

    /// The label `SCOPE/name`.
    pub fn in_scope(&mut self, name: &[u8], context: &mut Context<'s>) -> Result<LabelId> {
        let total = context.budget.add_scoped_bytes(self.scope.len() + name.len());
        context.input.check_limit(&limits::SCOPED_BYTES, total)?;
        self.joined.clear();
        self.joined.extend_from_slice(self.scope);
        self.joined.push(b'/');
        self.joined.extend_from_slice(name);
        if let Some(known) = self.labels.find(&self.joined) {
            return Ok(known);
        }
        let full_name = context.reporter.sources().keep(self.joined.clone());
        Ok(self.labels.intern(full_name))
    }

    /// The label that the current token uses. `&x` and `/x` are in the scope, and any other name is in full.
    pub fn use_label(&mut self, name: &'s [u8], context: &mut Context<'s>) -> Result<LabelId> {
        let [b'&' | b'/', local @ ..] = name else { return Ok(self.labels.use_in_full(name, &mut context.input)) };
        let id = self.in_scope(local, context)?;
        self.labels.note_use(id, local, &mut context.input);
        Ok(id)
    }

    /// The value of a label, for a token that cannot wait for a later definition.
    pub fn value_now(&self, id: LabelId, context: &mut Context) -> Result<u16> {
        let label = self.labels.get(id);
        if let Some(definition) = label.definition {
            return Ok(definition.value);
        }
        if context.reporter.has_lost_source() {
            return Err(Diagnostic::already_reported());
        }
        let name = label.name.text();
        let hint = self.hint_for(&name, context);
        let error = context.input.fault(format!("needs the label {}, which is not defined yet", quoted(name)));
        Err(error.help("only a reference can look ahead").hint(hint).of_undefined_name())
    }

    /// What the writer may have meant by a name that is no label.
    pub fn hint_for(&self, name: &[u8], context: &Context) -> Option<Hint> {
        if !context.reporter.diagnostics().wants_hints() {
            return None;
        }
        if let Some(hint) = hints::not_a_label(name, &self.macros) {
            return Some(hint);
        }
        let near_name = || hints::near_name(name, &self.labels, &self.macros);
        if self.is_sub_assembly {
            return near_name().or(Some("a sub-assembly sees only what the main file shares with `\\+`".into()));
        }
        if context.dialect == Dialect::Classic
            && let Some(hint) = hints::modern_scope(name, &self.labels)
        {
            return Some(hint.into());
        }
        near_name().or_else(|| hints::bad_mode(name).map(Hint::from))
    }
}
