//! Between the instruction encoder and the object.

use super::Assembler;
use super::counters::Counter;
use super::directive::DIRECTIVES;
use super::symbols::Scope;
use super::values::Bounds;
use crate::machines::z80::isa::{self, Class, Emitter, Operand, Searches};
use crate::machines::z80::lexer::Lexer;
use crate::object::Content;
use crate::source::{Diagnostic, Result, Span, near_name_hint};
use crate::syntax::{Cursor, Kind, Token, span_of};

const FORWARD: Bounds = Bounds {
    proper: 0..=255,
    tolerated: -128..=255,
    is_binding: false,
    meaning: "the CPU reads this offset as 0 to 255",
};
const SIGNED: Bounds = Bounds {
    proper: -128..=127,
    tolerated: -128..=255,
    is_binding: false,
    meaning: "this offset is read as -128 to 127",
};

struct Sink<'r, 'a, 's> {
    assembler: &'r mut Assembler<'a, 's>,
    span: Span,
    end_label: &'s [u8],
}

impl<'s> Assembler<'_, 's> {
    #[inline]
    pub fn instruction(&mut self, statement: &[Token<'s>], has_label: bool) -> Result<Content> {
        let (mode, span) = (self.mode, statement[0].span);
        let cycles = isa::encode(mode, statement, has_label, &mut Sink { assembler: self, span, end_label: b"" })
            .map_err(|error| self.with_wider_hint(error, statement))?;
        let section = &self.object.module.sections[self.sections.current];
        self.known_lines.learn(statement, &section.bytes[self.sections.statement_start as usize..]);
        Ok(Content::Code(cycles))
    }

    /// The encoder knows only mnemonics, and the word may be meant for something else.
    #[cold]
    fn with_wider_hint(&self, error: Diagnostic, statement: &[Token]) -> Diagnostic {
        let word = &statement[0];
        if word.kind != Kind::Name || isa::is_mnemonic(word.keyword()) || !self.diagnostics.wants_hints() {
            return error;
        } else if statement
            .get(1)
            .is_some_and(|it| isa::is_mnemonic(it.keyword()) || DIRECTIVES.get(it.keyword()).is_some())
        {
            return error.help("a label needs a `:` after it or a `.` before it");
        }
        let words = isa::mnemonics(self.mode.cpu).chain(DIRECTIVES.iter().map(|(name, _)| name));
        let known =
            words.map(|word| word.to_string().into_bytes()).chain(self.macros.iter().map(|(name, _)| name.to_vec()));
        error.maybe_help(near_name_hint(word.text, known))
    }

    fn bounded_field(&mut self, class: Class, tokens: &[Token<'s>], bounds: &'static Bounds) -> Result<()> {
        self.parse_bounded(&mut Cursor::over(tokens), bounds)?;
        self.field_of(class, tokens)
    }

    /// A field whose expression is `template`, with each `{` replaced by the next of `parts`.
    pub fn field_from_template(&mut self, class: Class, template: &'static str, parts: &[&[Token<'s>]]) -> Result<()> {
        let (mut outline, mut tokens, mut parts_left) = (Vec::new(), Vec::new(), parts.iter());
        Lexer::tokens_of(template.as_bytes(), span_of(parts[0]), &mut outline);
        for token in outline {
            match token.kind {
                Kind::OpenBrace => tokens.extend(parts_left.next().copied().into_iter().flatten()),
                _ => tokens.push(token),
            }
        }
        self.field_of(class, &tokens)
    }
}

impl<'s> Emitter<'s> for Sink<'_, '_, 's> {
    #[inline(always)]
    fn searches(&mut self) -> &mut Searches {
        &mut self.assembler.searches
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        self.assembler.emit(bytes);
    }

    #[inline]
    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()> {
        let assembler = &mut *self.assembler;
        match operand {
            Operand::Written(tokens) => assembler.field_of(class, tokens),
            Operand::Forward(tokens) => assembler.bounded_field(class, tokens, &FORWARD),
            Operand::Signed(tokens) => assembler.bounded_field(class, tokens, &SIGNED),
            Operand::NextDisplacement(tokens) => assembler.field_from_template(class, "1+({)", &[tokens]),
            Operand::NextAddress(tokens) => assembler.field_from_template(class, "({)+1", &[tokens]),
            Operand::Routine(name) => {
                let name = Token::name(name.as_bytes(), self.span);
                assembler.declare(&name, Scope::Extern)?;
                assembler.field_of(class, &[name])
            }
            Operand::End { back } => {
                let (label, back) =
                    (Token::name(self.end_label, self.span), Token::new(Kind::Number, b"", self.span, back.into()));
                assembler.field_from_template(class, "{-{", &[&[label], &[back]])
            }
        }
    }

    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64> {
        if let &[Token { kind: Kind::Number, value: value @ 0..=0xff, .. }] = tokens {
            return Ok(value);
        }
        let mut cursor = Cursor::over(tokens);
        let value = self.assembler.known_value(&mut cursor)?;
        cursor.finish().map(|()| value)
    }

    fn label_end(&mut self, size: usize) {
        let name = format!("__autolabel_{:04}", self.assembler.counters.step(Counter::AutomaticLabel));
        self.end_label = self.assembler.add_own_label(name, self.span, size as u32);
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.assembler.report(warning);
    }

    fn wants_hints(&self) -> bool {
        self.assembler.diagnostics.wants_hints()
    }
}
