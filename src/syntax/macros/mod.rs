//! Constants, text aliases, includes, conditions, repeats and macros, for the DCPU-16, the Nova and Audr32.
//!
//! The layer stands between a machine's lexer and its statements. It pulls lines of tokens from a stack of inputs,
//! on which a file, a macro call and a repeat are all alike, acts on the lines that are its own, and hands the rest
//! to the machine, its [`MacroHost`]. Nothing here recurses.

mod aliases;
mod blocks;
mod calls;
mod inputs;
mod quotes;
mod spaces;

use foldhash::HashMap;

use self::aliases::Aliases;
use self::calls::Macro;
pub use self::calls::MacroNames;
use self::inputs::Inputs;
use super::{Cursor, ExprParser, Keyword, KeywordMap, Kind, Token, lexing, span_of, split_at_commas};
use crate::object::MacroNote;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, FileId, Includes, Result, Span, near_name_hint, quoted};

const KEPT_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in the definitions of macros and text aliases" };
/// What an entry in a table weighs beyond its text.
const TOKENS_IN_A_NAME: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Equ,
    Undefine,
    Include,
    Error,
    If,
    IfDef,
    IfNotDef,
    ElseIf,
    Else,
    EndIf,
    Repeat,
    EndRepeat,
    Macro,
    EndMacro,
    /// Closes the innermost block of any kind.
    End,
}

impl Directive {
    /// By their names without the `.` or `#`.
    pub const ALL: KeywordMap<Self, 64> = KeywordMap::new(&[
        ("equ", Self::Equ),
        ("def", Self::Equ),
        ("define", Self::Equ),
        ("undef", Self::Undefine),
        ("include", Self::Include),
        ("error", Self::Error),
        ("if", Self::If),
        ("ifdef", Self::IfDef),
        ("ifndef", Self::IfNotDef),
        ("elif", Self::ElseIf),
        ("elseif", Self::ElseIf),
        ("else", Self::Else),
        ("endif", Self::EndIf),
        ("rep", Self::Repeat),
        ("endrep", Self::EndRepeat),
        ("endr", Self::EndRepeat),
        ("macro", Self::Macro),
        ("endmacro", Self::EndMacro),
        ("endm", Self::EndMacro),
        ("end", Self::End),
    ]);

    pub fn names() -> impl Iterator<Item = Keyword> {
        Self::ALL.keys()
    }

    #[inline]
    pub fn named(word: &[u8]) -> Option<Self> {
        static DIRECTIVES: KeywordMap<Directive, 64> = Directive::ALL;
        DIRECTIVES.get(Keyword::of(word))
    }

    /// The nearest to an unknown directive, among these and a machine's own that take its mark.
    pub fn near_name_hint(word: &Token, own: impl Iterator<Item = Keyword>) -> Option<String> {
        let (shared, mark) = (Self::ALL, char::from(word.text[0]));
        near_name_hint(word.text, own.chain(shared.iter().map(|(name, _)| name)).map(|name| format!("{mark}{name}")))
    }
}

/// What the layer needs of a machine's assembler.
pub trait MacroHost<'s> {
    /// Includes count towards the limit on nesting, as macro calls do.
    const COUNTS_INCLUDES: bool;

    /// Adds the tokens of the line that starts at `start` in `text`, and gives the start of the next.
    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize;

    /// The name of the label that the tokens start with, and the tokens after it.
    #[inline]
    fn split_label<'t>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
        lexing::split_label(tokens)
    }

    /// Which of the layer's directives a statement is, if any.
    fn directive(&self, statement: &[Token<'s>]) -> Option<Directive>;

    /// The arguments or parameters of a macro, when they are not in parentheses.
    fn split_list<'t>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
        split_at_commas(tokens).collect()
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()>;

    /// Assembles at least one token.
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()>;

    /// Whether this body of a definition makes a constant, and not a text alias.
    fn is_constant(&mut self, body: &[Token<'s>]) -> bool;

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()>;

    /// Frees the name, if it is a constant's.
    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()>;

    /// Whether a label or constant of this name is defined above.
    fn is_defined(&self, name: &Token<'s>) -> bool;

    /// The value of a condition, or of a count of repeats.
    fn evaluate_now(&mut self, expression: Cursor<'_, 's>) -> Result<i64>;

    /// The path of an include, or the text of an error.
    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>>;

    fn includes(&mut self) -> &mut Includes<'s>;

    fn diagnostics(&mut self) -> &mut Diagnostics<'s>;
}

/// The macros and aliases of one module.
#[derive(Default)]
pub struct MacroLayer<'s> {
    inputs: Inputs<'s>,
    aliases: Aliases<'s>,
    macros: HashMap<&'s [u8], Macro<'s>>,
    /// Tells which arguments are expressions.
    parser: ExprParser,
    calls: u32,
    kept_tokens: u64,
    wants_debug_info: bool,
}

/// A line's statement, and which of the layer's directives that is, with its operands.
struct Parts<'t, 's> {
    statement: &'t [Token<'s>],
    directive: Option<(Directive, Cursor<'t, 's>)>,
}

impl<'t, 's> Parts<'t, 's> {
    #[inline]
    fn of<H: MacroHost<'s>>(line: &'t [Token<'s>], host: &H) -> Self {
        let mut statement = line;
        while let Some((_, rest)) = H::split_label(statement) {
            statement = rest;
        }
        let directive = if statement.is_empty() { None } else { host.directive(statement) };
        let with_operands = |directive| (directive, Cursor::after(&statement[0], &statement[1..]));
        Self { statement, directive: directive.map(with_operands) }
    }
}

impl<'s> MacroLayer<'s> {
    pub fn new(wants_debug_info: bool) -> Self {
        Self { wants_debug_info, ..Self::default() }
    }

    /// Assembles a file. Definitions carry over to the next one.
    pub fn read<H: MacroHost<'s>>(&mut self, file: FileId, host: &mut H) {
        let opened = self.inputs.push_file(file, None, host);
        host.diagnostics().report(opened);
        let (mut line, mut spare) = (Vec::new(), Vec::new());
        while !self.inputs.is_empty() {
            let outcome = match self.inputs.next_line(&mut line, host) {
                Ok(true) => self.line(&mut line, &mut spare, host),
                Ok(false) => {
                    self.inputs.end_of_input(host);
                    continue;
                }
                Err(error) => Err(error),
            };
            if let Err(fatal) = outcome.or_else(|error| self.report(error, host)) {
                self.inputs.abandon(host);
                host.diagnostics().push(fatal);
            }
        }
    }

    /// Gives back an error after which reading must stop.
    #[cold]
    fn report<H: MacroHost<'s>>(&mut self, error: Diagnostic, host: &mut H) -> Result<()> {
        if error.is_fatal {
            return Err(error);
        }
        let place = error.place.clone();
        host.diagnostics().push(error);
        host.diagnostics().check_count(place)
    }

    /// Accounts for a definition, given how many tokens it adds.
    fn keep(&mut self, tokens: usize, name: &Token) -> Result<()> {
        KEPT_TOKENS.spend(&mut self.kept_tokens, tokens as u64, name.span)
    }

    pub fn into_notes(self) -> Vec<MacroNote<'s>> {
        let mut notes: Vec<_> = self.macros.into_values().map(|it| it.note).chain(self.aliases.into_notes()).collect();
        notes.sort_by_key(|note| note.name);
        notes
    }

    #[inline(always)]
    fn line<H: MacroHost<'s>>(
        &mut self,
        line: &mut Vec<Token<'s>>,
        spare: &mut Vec<Token<'s>>,
        host: &mut H,
    ) -> Result<()> {
        line.first().map_or(Ok(()), |first| host.diagnostics().check_count(first.span))?;
        if let Some(space) = self.take_out_spaces(line) {
            let is_readable = !space.follows_hash(line);
            self.report(space.error, host)?;
            if !is_readable {
                return Ok(());
            }
        }
        if !self.aliases.is_empty() {
            let protected = names_being_defined(line, host);
            self.aliases.replace(line, protected, spare, self.wants_debug_info)?;
        }
        let mut statement = line.as_slice();
        while let Some((label, rest)) = H::split_label(statement) {
            host.define_label(label).or_else(|error| self.report(error, host))?;
            statement = rest;
        }
        let [word, operands @ ..] = statement else { return Ok(()) };
        match host.directive(statement) {
            Some(directive) => self.directive(directive, Cursor::after(word, operands), host),
            None if !self.macros.is_empty() && self.macros.contains_key(word.text) => self.call(statement, host),
            None => host.statement(statement, MacroNames(&self.macros)),
        }
    }

    #[inline(always)]
    fn take_out_spaces(&self, line: &mut Vec<Token<'s>>) -> Option<spaces::Space> {
        if self.inputs.is_beyond_ascii() { spaces::take_out(line) } else { None }
    }

    #[inline(never)]
    fn directive<H: MacroHost<'s>>(
        &mut self,
        directive: Directive,
        operands: Cursor<'_, 's>,
        host: &mut H,
    ) -> Result<()> {
        let word = operands.previous();
        match directive {
            Directive::Equ => self.define(operands, host),
            Directive::Undefine => self.undefine(operands, host),
            Directive::Include => {
                let path = host.text(operands)?;
                let span = word.span.to(span_of(operands.rest()));
                let file = host.includes().find(&path, span)?;
                self.inputs.push_file(file, Some(span), host)
            }
            Directive::Error => {
                let text = host.text(operands)?;
                Err(Diagnostic::error(word.span, format!("the source reports an error: {}", quoted(text))))
            }
            Directive::If | Directive::IfDef | Directive::IfNotDef => self.open_condition(directive, operands, host),
            Directive::ElseIf | Directive::Else => self.leave_branch(directive, operands, host),
            Directive::EndIf | Directive::End => self.close_condition(operands),
            Directive::Repeat => self.repeat(operands, host),
            Directive::Macro => self.define_macro(operands, host),
            Directive::EndRepeat | Directive::EndMacro => Err(nothing_to_close(word)),
        }
    }

    fn define<H: MacroHost<'s>>(&mut self, mut operands: Cursor<'_, 's>, host: &mut H) -> Result<()> {
        let name = operands.expect(Kind::Name, "a name")?;
        operands.eat(Kind::Comma).or_else(|| operands.eat(Kind::Equal));
        let one = [Token::new(Kind::Number, b"1", name.span, 1)];
        let body = if operands.is_at_end() { &one } else { operands.rest() };
        let clash = |what| Diagnostic::error(name.span, format!("{} is already {what}", quoted(name.text)));
        if host.is_constant(body) {
            self.inputs.read_again(body.len(), name.span)?;
            match self.aliases.definition(name.text) {
                Some(first) => Err(clash("a text alias").first_definition(first)),
                None => host.define_constant(name, body),
            }
        } else if host.is_defined(name) {
            Err(clash("a label or a constant"))
        } else {
            let freed = self.aliases.define(name, body).map_or(0, |length| length + TOKENS_IN_A_NAME);
            self.kept_tokens -= freed as u64;
            self.keep(body.len() + TOKENS_IN_A_NAME, name)
        }
    }

    /// A name that is not defined is no fault, as in C.
    fn undefine<H: MacroHost<'s>>(&mut self, mut operands: Cursor<'_, 's>, host: &mut H) -> Result<()> {
        let name = operands.expect(Kind::Name, "a name")?;
        if let Some(length) = self.aliases.forget(name, self.wants_debug_info) {
            self.kept_tokens -= (length + TOKENS_IN_A_NAME) as u64;
        } else if let Some(called) = self.macros.get(name.text).filter(|_| !host.is_defined(name)) {
            let message = format!("{} is a macro, so it cannot be forgotten", quoted(name.text));
            return Err(Diagnostic::error(name.span, message).note(called.note.definition, "it is defined here"));
        } else {
            host.forget_constant(name)?;
        }
        operands.finish()
    }

    fn is_defined<H: MacroHost<'s>>(&self, name: &Token<'s>, host: &H) -> bool {
        self.aliases.definition(name.text).is_some() || self.macros.contains_key(name.text) || host.is_defined(name)
    }
}

/// The tokens of a line that mean themselves even if they are spelt like an alias.
fn names_being_defined<'s, H: MacroHost<'s>>(line: &[Token<'s>], host: &H) -> std::ops::Range<usize> {
    let Some((directive, operands)) = Parts::of(line, host).directive else { return 0..0 };
    let first = line.len() - operands.rest().len();
    match directive {
        Directive::Equ | Directive::Undefine | Directive::IfDef | Directive::IfNotDef => first..first + 1,
        Directive::Macro => first..line.len(),
        _ => 0..0,
    }
}

fn nothing_to_close(word: &Token) -> Diagnostic {
    Diagnostic::error(word.span, format!("{} belongs to no block that is open in this file or body", quoted(word.text)))
}

fn never_closed(opener: Span) -> Diagnostic {
    Diagnostic::error(opener, "this block is not closed in the file or body that opens it")
}
