//! One module's text to its fragments and symbols.

use foldhash::{HashMap, HashSet};

use super::faults::foreign;
use super::faults::skips::Skipping;
use super::isa::{Instruction, Register};
use super::lexer::{self, Escapes};
use super::namesakes::{MaskedName, Namesakes, always_masks};
use super::operand::{Word, ends_value, split_operands};
use super::outline::{AssertionPlace, Form, Grain, Label, Outline, Redefinition, Statement, TEXT};
use super::{Dcpu16, GRAMMAR, WORD, checks, directive};
use crate::object::{Expr, Fixup, FragmentId, Location, Module, Node, SectionId, Shape, Unit, Value, Visibility};
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Folder, Includes, Result, Span, quoted};
use crate::syntax::{
    self, Cursor, ExprParser, Kind, MacroHost, MacroLayer, MacroNames, NameKey, Names, ScopeId, Token, read_assertion,
    span_of, spell,
};
use crate::target::{Define, Job};

const INCLUDE_ORDER: &[Folder] = &[Folder::Includer, Folder::IncludePath, Folder::Current];
const MODULE_SIZE: Limit = Limit { max: 4_000_000, unit: "statements and words in a module" };
const LABELS: Limit = Limit { max: 2_000_000, unit: "labels in a module" };
const SCOPED_BYTES: Limit = Limit { max: 128 << 20, unit: "bytes of local names that are joined to their owner's" };
const TERMS: Limit = Limit { max: 16_000_000, unit: "terms that wait for an address in a module" };

/// The address after the program, which the linker defines.
pub const END_SYMBOL: &[u8] = b"_end";

pub struct Assembler<'s> {
    pub settings: &'s Dcpu16,
    pub module: Module<'s>,
    pub outline: Outline<'s>,
    pub diagnostics: Diagnostics<'s>,
    /// Known only at a second reading.
    pub namesakes: Namesakes<'s>,
    pub skipping: Skipping,
    /// The format has no addresses, so each word is loaded just after the one before.
    pub is_raw: bool,
    /// A directive above is one that compilers write. They count alignment in bytes.
    pub is_from_compiler: bool,
    /// The names that are to be hidden, once the module has defined its labels.
    pub hidden: Vec<Token<'s>>,
    /// The fragment of the statement that is being read, or else of the next one.
    pub next_fragment: FragmentId,
    grain: Grain,
    /// The fragment that the next statement may join.
    open_run: Option<FragmentId>,
    section: SectionId,
    /// What counts towards the module's size beside its fragments and the words of this section: the sections, the
    /// words of earlier ones, the assertions, and the names to hide or keep.
    pub other_parts: usize,
    pub terms: u64,
    scoped_bytes: u64,
    /// Under `--relaxed`, the spellings of the constants so far, by their lower case.
    spellings: HashMap<Vec<u8>, HashSet<&'s [u8]>>,
    includes: Includes<'s>,
    parser: ExprParser,
}

impl<'s> Assembler<'s> {
    pub fn new(
        settings: &'s Dcpu16,
        job: &'s Job,
        grain: Grain,
        namesakes: Namesakes<'s>,
        diagnostics: Diagnostics<'s>,
    ) -> Self {
        let (mut module, outline) = (Module::new(Unit::Word, job.wanted.debug_info), Outline::default());
        Self {
            section: module.add_section(TEXT),
            includes: Includes::new(diagnostics.sources(), INCLUDE_ORDER, &job.include_path),
            settings,
            module,
            outline,
            diagnostics,
            namesakes,
            skipping: Skipping::None,
            is_raw: !job.format.is_records(),
            is_from_compiler: false,
            hidden: Vec::new(),
            other_parts: 1,
            terms: 0,
            scoped_bytes: 0,
            grain,
            open_run: None,
            spellings: HashMap::default(),
            next_fragment: FragmentId::new(0),
            parser: ExprParser::default(),
        }
    }

    pub fn with_defines(mut self, defines: &'s [Define]) -> Self {
        for define in defines {
            self.outline.names.predefine(&mut self.module, &define.name, define.value, &mut self.diagnostics);
            let symbol = self.outline.names.get(NameKey::Global(define.name.as_bytes()));
            if let Some(span) = symbol.map(|symbol| self.module.symbols[symbol].span) {
                self.note_constant(&Token::name(define.name.as_bytes(), span));
            }
        }
        self
    }

    pub fn assemble(mut self, file: FileId) -> (Module<'s>, Outline<'s>, Diagnostics<'s>) {
        let mut macros = MacroLayer::new(self.module.notes.is_some());
        self.outline.names.expect_text(self.diagnostics.sources().bytes(file).len());
        macros.read(file, &mut self);
        if let Some(notes) = &mut self.module.notes {
            notes.macros = macros.into_notes();
        }
        self.start_statement(Form::End, Shape::Fixed, Span::start_of(file, ChainId::ROOT));
        self.outline.file = Some(file);
        self.outline.names.finish(&mut self.module);
        if !self.diagnostics.has_fatal_error() {
            self.hide_labels();
        }
        (self.module, self.outline, self.diagnostics)
    }

    fn hide_labels(&mut self) {
        for name in std::mem::take(&mut self.hidden) {
            let label = self.outline.names.get(NameKey::Global(name.text));
            let Some(label) = label.filter(|&label| self.module.symbols[label].value.location().is_some()) else {
                let message = format!("this module has no global label {} to hide", quoted(name.text));
                self.diagnostics.push(Diagnostic::named(&checks::NOTHING_TO_HIDE, name.span, message));
                continue;
            };
            self.module.note_use(label, name.span);
            if std::mem::replace(&mut self.module.symbols[label].visibility, Visibility::Private) == Visibility::Public
            {
                self.outline.hidden.push(label);
            }
        }
    }

    pub fn start_section(&mut self, name: &'static [u8]) {
        self.other_parts += self.words_in_section() + 1;
        self.section = self.module.add_section(name);
        self.open_run = None;
    }

    fn words_in_section(&self) -> usize {
        Unit::Word.count(self.module.sections[self.section].bytes.len())
    }

    #[inline(always)]
    fn check_size(&self, span: Span) -> Result<()> {
        MODULE_SIZE.check((self.module.fragments.len() + self.words_in_section() + self.other_parts) as u64, span)?;
        self.module.check_names(span)?;
        TERMS.check(self.terms, span)?;
        self.module.check_notes(span)
    }

    #[inline(always)]
    pub fn start_statement(&mut self, form: Form, shape: Shape, span: Span) -> FragmentId {
        let may_join = self.grain == Grain::Runs
            && matches!((form, shape), (Form::Instruction | Form::Data | Form::TerminatedData, Shape::Fixed));
        let fragment = self.open_run.filter(|_| may_join).unwrap_or_else(|| {
            let fragment = self.start_fragment(shape, span);
            self.outline.statements.push(Statement { fragment, form });
            fragment
        });
        self.open_run = may_join.then_some(fragment);
        fragment
    }

    /// The start of the statement that is being read, or else of the next one. That one can join no other.
    pub fn here(&mut self) -> Location {
        self.open_run = None;
        self.next_fragment.into()
    }

    pub fn start_fragment(&mut self, shape: Shape, span: Span) -> FragmentId {
        self.module.add_fragment(self.section, shape, span)
    }

    /// A value out of range is reported, and the statement keeps its size.
    #[inline(always)]
    pub fn emit(&mut self, fragment: FragmentId, (word, span): (Word, Span)) {
        let mut bytes = [0; 2];
        match word {
            Word::Later(expr) => {
                self.module.fixups.push(Fixup { at: self.module.end_of(fragment), expr, field: &WORD, span })
            }
            Word::Known(value) => {
                if let Err(miss) = WORD.store(value, Default::default(), &mut bytes) {
                    self.diagnostics.push(miss.diagnose_at(span, self.diagnostics.sources()));
                }
            }
        }
        self.module.emit(fragment, &bytes);
    }

    pub fn expr_of(&mut self, word: Word) -> Expr {
        match word {
            Word::Known(value) => self.module.exprs.add(&[Node::Number(value)]),
            Word::Later(expr) => expr,
        }
    }

    /// The expression that is all of `cursor`, with 0 in place of the register `zeroed`.
    #[inline]
    pub fn word(&mut self, cursor: Cursor<'_, 's>, zeroed: Option<&Token<'s>>) -> Result<Word> {
        if let [term @ Token { kind: Kind::Number | Kind::Name, .. }] = cursor.rest() {
            return self.term(term).map(|node| self.module.exprs.keep(&[node]));
        }
        self.parse(cursor, zeroed)?;
        Ok(self.module.exprs.keep(self.parser.nodes()))
    }

    fn parse(&mut self, mut cursor: Cursor<'_, 's>, zeroed: Option<&Token<'s>>) -> Result<()> {
        let (tokens, mut parser) = (cursor.rest(), std::mem::take(&mut self.parser));
        let is_zeroed = |token| zeroed.is_some_and(|register| std::ptr::eq(register, token));
        let parsed = parser.parse_both_ways(&GRAMMAR, &mut cursor, |token| {
            if is_zeroed(token) { Ok(Node::Number(0)) } else { self.term(token) }
        });
        let parsed = parsed.and_then(|second_reading| {
            if let Some(reading) = second_reading {
                reading.compare(parser.nodes(), &mut self.module, &mut self.diagnostics)?;
            }
            cursor.peek().map_or(Ok(()), |extra| Err(extra.unexpected("an operator or `,`")))
        });
        self.parser = parser;
        self.terms += self.parser.nodes().len().saturating_sub(1) as u64;
        for (index, pair) in tokens.windows(2).enumerate() {
            if pair[0].kind == Kind::Minus
                && pair[1].kind == Kind::Name
                && (index == 0 || !ends_value(&tokens[index - 1]))
            {
                let symbol = self.outline.names.get(self.outline.names.key(&pair[1]));
                self.outline.negated.extend(symbol.map(|symbol| (symbol, span_of(pair))));
            }
        }
        parsed
    }

    #[inline(always)]
    fn term(&mut self, token: &Token<'s>) -> Result<Node> {
        match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dollar => Ok(Node::Here(self.here())),
            Kind::String => string_as_character(token).map(Node::Number).ok_or_else(|| {
                Diagnostic::error(
                    token.span,
                    format!("the string {} is not one character, so it has no value", quoted(token.text)),
                )
            }),
            Kind::Name if self.register(token).is_some() => Err(Diagnostic::error(
                token.span,
                format!("the register {} cannot be part of this value", quoted(token.text)),
            )),
            Kind::Name if token.text[0] != b'#' => Ok(self.outline.names.term(&mut self.module, token)),
            _ => Err(token.unexpected("a value")),
        }
    }

    pub fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let negated = self.outline.negated.len();
        let assertion = read_assertion(operands, |operands| {
            let start = *operands;
            operands.skip_to(Kind::Comma);
            let condition = self.word(Cursor::after(start.previous(), operands.since(start)), None)?;
            Ok(self.expr_of(condition))
        });
        // An assertion may negate a label.
        self.outline.negated.truncate(negated);
        self.module.assertions.push(assertion?);
        self.other_parts += 1;
        let is_in_section = |statement: &Statement| self.module.fragments[statement.fragment].section == self.section;
        let after = self.outline.statements.last().copied().filter(is_in_section);
        self.outline.assertion_places.push(AssertionPlace { after });
        Ok(())
    }

    fn note_constant(&mut self, name: &Token<'s>) {
        self.note_if_masked(name);
        if self.settings.is_relaxed {
            self.spellings.entry(name.text.to_ascii_lowercase()).or_default().insert(name.text);
        }
    }

    /// `name` has just been defined.
    #[inline]
    fn note_if_masked(&mut self, name: &Token<'s>) {
        let Some(register) = Register::named(name.keyword()) else { return };
        if always_masks(register, name) {
            let key = self.outline.names.key(name);
            let symbol = self.outline.names.intern(&mut self.module, name);
            self.outline.masked_names.push(MaskedName { key, symbol, definition: name.span });
        }
    }

    /// For a statement whose first word is no instruction, directive or macro.
    #[cold]
    fn unknown(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let word = &statement[0];
        if let [b'.' | b'#', ..] = word.text {
            self.diagnostics.push(directive::unknown(word, &self.diagnostics));
            return Ok(());
        }
        // The uses of a constant that is defined in another assembler's way need no message of their own.
        if foreign::body_of_definition(statement).is_some() && !self.is_defined(word) {
            self.outline.names.define_constant(&mut self.module, word, &[], None)?;
        }
        Err(macros.unknown(word, directive::bare_words(), &self.diagnostics).maybe_help(foreign::hint(statement)))
    }

    /// Under `--relaxed`, a condition may spell a constant in another case.
    fn constant_in_any_case(&self, node: Node) -> Node {
        let (symbols, names) = (&self.module.symbols, &self.outline.names);
        let Node::Symbol(wanted) = node else { return node };
        let wanted = Some(&symbols[wanted]).filter(|it| !it.is_defined_here());
        let Some((wanted, spellings)) =
            wanted.and_then(|it| Some((it, self.spellings.get(&it.name.to_ascii_lowercase())?)))
        else {
            return node;
        };
        let visible = spellings.iter().filter_map(|spelling| names.get(names.key(&Token::name(spelling, wanted.span))));
        let mut namesakes = visible.filter(|&it| symbols[it].is_defined_here());
        if let (Some(only), None) = (namesakes.next(), namesakes.next()) { Node::Symbol(only) } else { node }
    }
}

fn string_as_character(string: &Token) -> Option<i64> {
    let mut bytes = lexer::string_bytes(string, Escapes::C);
    bytes.next().filter(|_| bytes.next().is_none()).map(i64::from)
}

impl<'s> MacroHost<'s> for Assembler<'s> {
    const COUNTS_INCLUDES: bool = true;

    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        lexer::lex_line(text, start, file, tokens)
    }

    #[inline]
    fn split_label<'t>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
        lexer::split_label(tokens)
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        let [b'.' | b'#', name @ ..] = statement[0].text else { return None };
        syntax::Directive::named(name)
    }

    fn split_list<'t>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
        split_operands(tokens).collect()
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        if name.text == END_SYMBOL {
            let here = self.here();
            self.outline.end_labels.push((here.fragment, name.span));
            return LABELS.check(self.outline.end_labels.len() as u64, name.span);
        }
        let (key, id) = (self.outline.names.key(name), self.outline.names.intern(&mut self.module, name));
        let (here, symbol) = (self.here(), &mut self.module.symbols[id]);
        let label = Label { symbol: id, key, fragment: here.fragment, span: name.span };
        if let Some(earlier) = symbol.value.location() {
            self.outline.redefinitions.push(Redefinition {
                label,
                earlier: earlier.fragment,
                earlier_span: symbol.span,
            });
        } else if symbol.is_defined_here() {
            return Err(symbol.defined_again(name.span));
        }
        (symbol.value, symbol.span) = (Value::At(here), name.span);
        if let NameKey::Global(_) = key {
            symbol.visibility = Visibility::Public;
            self.outline.names.open_scope(ScopeId::under(id));
        }
        self.outline.labels.push(label);
        self.note_if_masked(name);
        if let NameKey::Local(local, scope) = key
            && let Some(owner) = scope.owner()
        {
            let length = self.module.symbols[owner].name.len() + local.len();
            SCOPED_BYTES.spend(&mut self.scoped_bytes, length as u64, name.span)?;
        }
        LABELS.check(self.outline.labels.len() as u64, name.span)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let mut operands = Cursor::over(statement);
        let word = operands.expect(Kind::Name, "an instruction or a directive")?;
        operands.eat(Kind::Comma);
        let mut outcome = match Instruction::named(word.keyword()) {
            Some(instruction) => self.instruction(instruction, statement, operands.rest()),
            None if let Some(directive) = directive::named(word) => self.own_directive(directive, statement, operands),
            None => return self.unknown(statement, macros),
        };
        if let Err(error) = &mut outcome {
            if let Some(comment) = foreign::slash_comment(statement) {
                *error = comment.unexpected("");
            }
            // The fault may be a symbol that was taken for a register, and there may be more of those.
            statement.iter().for_each(|token| _ = self.register(token));
        }
        self.next_fragment = self.module.fragments.next_idx();
        self.check_size(word.span).and(outcome)
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        // As a text alias, `5 // five` would fail at each use, far from the comment.
        let body = foreign::before_slash_comment(body);
        let starts_with_mnemonic = Instruction::named(body[0].keyword()).is_some();
        let term = |token: &Token<'s>| match token.kind {
            Kind::Number | Kind::Character | Kind::Name | Kind::Dollar | Kind::Invalid(_) => true,
            Kind::String => string_as_character(token).is_some(),
            _ => false,
        };
        !starts_with_mnemonic
            && self.parser.recognizes(&GRAMMAR, body, term)
            && !body.iter().any(|it| self.register(it).is_some())
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        let parsed = self.parse(Cursor::over(body), None);
        let nodes = self.diagnostics.report(parsed).map(|()| self.parser.nodes());
        self.outline.names.define_constant(&mut self.module, name, body, nodes)?;
        self.note_constant(name);
        self.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        self.outline.names.forget(&mut self.module, name).map(|_| ())
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.outline.names.is_defined(&self.module, name)
    }

    fn evaluate_now(&mut self, expression: Cursor<'_, 's>) -> Result<i64> {
        self.parse(expression, None)?;
        self.module.check_notes(span_of(expression.rest()))?;
        let nodes: Vec<Node> = self.parser.nodes().iter().map(|&node| self.constant_in_any_case(node)).collect();
        Names::evaluate_now(
            &mut self.module,
            &nodes,
            span_of(expression.rest()),
            &GRAMMAR.arithmetic,
            &self.diagnostics,
        )
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        Ok(match operand.rest() {
            [] => return Err(operand.expected("some text")),
            [string] if string.kind == Kind::String => lexer::string_bytes(string, Escapes::Plain).collect(),
            [open, path @ .., close] if open.kind == Kind::Less && close.kind == Kind::Greater => spell(path),
            bare => spell(bare),
        })
    }

    fn includes(&mut self) -> &mut Includes<'s> {
        &mut self.includes
    }

    fn diagnostics(&mut self) -> &mut Diagnostics<'s> {
        &mut self.diagnostics
    }
}
