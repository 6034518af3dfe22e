//! Macros: a name for a list of tokens, which are read anew at each call.

use std::ops::Range;

use index_vec::IndexVec;

use super::assembly::Assembly;
use super::references::Form;
use super::{Dialect, limits, opcode};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::macro_defined_twice;

index_vec::define_index_type! { pub struct MacroId = u32; }

pub struct Macro<'s> {
    pub name: &'s [u8],
    pub definition: Span,
    /// Of the file that holds the body.
    pub text: &'s [u8],
    /// Indices for [`Macros::token`].
    pub body: Range<usize>,
    body_bytes: u64,
    pub is_running: bool,
    /// Empty unless the job asks for debug information.
    pub uses: Vec<Span>,
}

/// The macros of every assembly, so that one can import another's.
#[derive(Default)]
pub struct Macros<'s> {
    pub list: IndexVec<MacroId, Macro<'s>>,
    tokens: Vec<Range<u32>>,
}

impl Macros<'_> {
    /// Where a token of a body lies in its file.
    #[inline]
    pub fn token(&self, index: usize) -> Range<usize> {
        let token = &self.tokens[index];
        token.start as usize..token.end as usize
    }
}

impl<'s> Assembly<'_, 's> {
    pub fn define_macro(&mut self, name: &'s [u8]) -> Result<()> {
        let definition = self.input.span_of(name);
        self.run.count_entry(definition)?;
        if let Some(&rune) = name.first() {
            self.runes_off.add(rune);
        }
        let first = self.run.macros.tokens.len();
        self.read_body(name, definition)?;
        if let Some(objection) = opcode::objection_to_name(name) {
            return Err(Diagnostic::error(definition, format!("the macro name {} {objection}", quoted(name))));
        } else if let Some(&earlier) = self.macros.get(name) {
            return Err(macro_defined_twice(name, definition, self.run.macros.list[earlier].definition));
        }
        let Macros { list, tokens } = &mut self.run.macros;
        let id = list.push(Macro {
            name,
            definition,
            text: self.run.sources.text(definition.file),
            body: first..tokens.len(),
            body_bytes: tokens[first..].iter().map(|token| token.len() as u64).sum(),
            is_running: false,
            uses: Vec::new(),
        });
        self.macros.insert(name, id);
        Ok(())
    }

    /// Reads up to the `}` that ends the definition, even if the `{` is missing.
    fn read_body(&mut self, name: &[u8], definition: Span) -> Result<()> {
        let (mut depth, mut is_first) = (0_usize, true);
        while let Some(token) = self.next_outside_comments()? {
            if is_first && token == b"{}" && self.run.dialect == Dialect::Modern {
                return Ok(());
            }
            self.refuse_false_space(token)?;
            let complaint = match token {
                _ if std::mem::take(&mut is_first) && token != b"{" => Some("stands where `{` should open"),
                [b'%', ..] => Some("cannot be defined inside"),
                _ => None,
            };
            if let Some(complaint) = complaint {
                let error = self.fault(format!("{complaint} the macro {}", quoted(name)));
                self.run.report::<()>(Err(error.note(definition, "the macro starts here")));
            }
            let is_inside = depth > 0 && complaint.is_none();
            match token {
                b"}" if depth <= 1 => return Ok(()),
                b"}" => depth -= 1,
                _ => depth += usize::from(self.opens_lambda(token)),
            }
            if self.run.is_stopped {
                return Ok(());
            } else if is_inside {
                let spot = self.input.spot();
                limits::MACRO_TOKENS.check(self.run.macros.tokens.len() as u64, spot)?;
                self.run.macros.tokens.push(spot.start..spot.end);
            }
        }
        let error = Diagnostic::fatal(definition, format!("the macro {} is never closed", quoted(name)));
        Err(error.help("its body ends at a lone `}`, after one for each lambda in it"))
    }

    fn next_outside_comments(&mut self) -> Result<Option<&'s [u8]>> {
        loop {
            match self.input.find(&self.run.macros, |_| true) {
                Some([b'(', glued @ ..]) if !self.runes_off.has(b'(') => self.comment(glued)?,
                Some([b'\\', b'\\', ..]) if !self.runes_off.has(b'\\') => self.input.skip_line(),
                token => return Ok(token),
            }
        }
    }

    fn opens_lambda(&self, token: &[u8]) -> bool {
        match *token {
            [b'{'] => true,
            [b'{', ..] => !self.macros.contains_key(token),
            [rune, ..] if self.runes_off.has(rune) => false,
            [b'\\', b'.' | b',', b'{', ..] => true,
            [rune, b'{', ..] => Form::of_rune(rune).is_some(),
            _ => false,
        }
    }

    pub fn call_macro(&mut self, id: MacroId) -> Result<()> {
        let (called, spent) = (&mut self.run.macros.list[id], &mut self.run.spent);
        if self.run.recorder.is_some() {
            called.uses.push(self.input.span());
        }
        if called.is_running {
            return Err(self.fault("is a macro that calls itself"));
        }
        spent.macro_tokens += called.body.len() as u64;
        spent.macro_bytes += called.body_bytes;
        if !limits::MACRO_TOKENS.allows(spent.macro_tokens) || !limits::MACRO_BYTES.allows(spent.macro_bytes) {
            let span = self.input.span();
            limits::MACRO_TOKENS.check(spent.macro_tokens, span)?;
            limits::MACRO_BYTES.check(spent.macro_bytes, span)?;
        }
        called.is_running = true;
        self.input.push_macro(id, &self.run.macros);
        Ok(())
    }
}
