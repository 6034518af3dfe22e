//! An object file as the same [`Object`] that its source gave.

use std::path::Path;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::codes::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, NONE, ORIGIN_SPLIT};
use super::raw::{Checked, RawObject, RawRecord, RawSection, RawSymbol};
use crate::machines::z80::asm::z88dk::{GRAMMAR, Lexer, is_name, literal};
use crate::machines::z80::isa::{Class, Cpu, Usage};
use crate::machines::z80::object::{Facts, Line, Object, Origin, Record, SymbolTable, Target, Text, UNNAMED, location};
use crate::object::{Expr, Location, Node, SectionId, SymbolId, Value, Visibility};
use crate::source::{Diagnostic, Result, Sources, Span, quoted};
use crate::syntax::{Cursor, ExprParser, Kind, Token};

/// Its index in the object, and a place in it.
type NamedFile = (u32, Span);

struct Reader<'a, 's> {
    raw: &'a RawObject<'s>,
    sources: &'s Sources,
    object: Object<'s>,
    /// The file itself, for what has no line.
    whole: Span,
    sections: HashMap<&'s [u8], SectionId>,
    symbols: SymbolTable,
    /// For each string that has been met as a section's name, or as a file's.
    meanings: Vec<(Option<SectionId>, Option<NamedFile>)>,
    tokens: Vec<Token<'s>>,
    parser: ExprParser,
}

/// `path` is that of the object, or of the library that holds it.
pub fn read_object<'s>(bytes: &'s [u8], path: &Path, sources: &'s Sources) -> Result<Object<'s>> {
    let read = RawObject::new(bytes).and_then(|raw| Reader::new(&raw, path, sources)?.read());
    read.map_err(|fault| Diagnostic::error(path, format!("cannot read the object: {fault}")))
}

/// Finds any fault that a link would.
pub fn check_object(file: &[u8]) -> Checked<()> {
    let sources = Sources::default();
    let raw = RawObject::new(file)?;
    Reader::new(&raw, Path::new(""), &sources)?.read().map(|_| ())
}

impl<'a, 's> Reader<'a, 's> {
    fn new(raw: &'a RawObject<'s>, path: &Path, sources: &'s Sources) -> Checked<Self> {
        let cpu = Cpu::numbered(raw.cpu).ok_or_else(|| format!("it is for the unknown CPU number {}", raw.cpu))?;
        let mut object = Object::new(raw.module_name()?.into(), cpu, raw.swaps_ix_iy, false);
        let whole = sources.stored_place(path, 0);
        let sections = HashMap::from_iter([(&b""[..], object.add_section(b"", whole))]);
        // A link keeps thousands of objects, so each takes no more room than it needs.
        let mut symbols = SymbolTable::default();
        symbols.reserve(raw.symbols().count() + raw.externs().count(), &mut object);
        object.details.records.reserve_exact(raw.records().count());
        object.module.exprs.reserve(object.details.records.capacity());
        let meanings = vec![(None, None); raw.strings.len()];
        Ok(Self {
            raw,
            sources,
            object,
            whole,
            sections,
            symbols,
            meanings,
            tokens: Vec::new(),
            parser: ExprParser::default(),
        })
    }

    fn read(mut self) -> Checked<Object<'s>> {
        let raw = self.raw;
        raw.sections().try_for_each(|section| self.add_section(section?))?;
        raw.symbols().try_for_each(|symbol| self.add_symbol(symbol?))?;
        for name in raw.externs() {
            let symbol = self.intern(name?);
            self.object.details.facts[symbol].is_stored = true;
        }
        raw.records().try_for_each(|record| self.add_record(record?))?;
        match self.object.module.symbols.iter().find(|symbol| symbol.value == Value::Failed) {
            Some(symbol) => Err(format!("no expression gives {} its value", quoted(symbol.name))),
            None => Ok(self.object),
        }
    }

    fn section(&mut self, string: i32) -> Checked<SectionId> {
        if let Some(&(Some(section), _)) = self.meanings.get(string as usize) {
            return Ok(section);
        }
        let name = self.raw.strings.get(string)?;
        let section = *self.sections.entry(name).or_insert_with(|| self.object.add_section(name, self.whole));
        Ok(*self.meanings[string as usize].0.insert(section))
    }

    fn intern(&mut self, name: &'s [u8]) -> SymbolId {
        let facts = || Facts { section: UNNAMED, line: Line::default(), is_stored: false };
        self.symbols.intern(name, self.whole, &mut self.object, facts)
    }

    fn place(&mut self, string: i32, number: i32) -> Checked<(Line, Span)> {
        let (file, span) = match self.meanings.get(string as usize) {
            Some(&(_, Some(known))) => known,
            _ => {
                let name = self.raw.strings.get(string)?;
                let files = &mut self.object.details.files;
                let new = (files.len() as u32, self.sources.stored_place(name.to_path_lossy(), 0));
                files.push(name.into());
                *self.meanings[string as usize].1.insert(new)
            }
        };
        Ok((Line { file, number }, span.on_line(number)))
    }

    fn add_section(&mut self, raw: RawSection<'s>) -> Checked<()> {
        let section = self.section(raw.name)?;
        if self.object.size_of(section) > 0 {
            return Err(format!("the section {} is there twice", quoted(self.object.module.sections[section].name)));
        }
        self.object.emit(section, raw.bytes);
        let placement = &mut self.object.details.placements[section];
        placement.alignment = raw.alignment.max(1) as u32;
        placement.origin = match raw.origin {
            NONE => Origin::Follows,
            ORIGIN_SPLIT => Origin::Split,
            origin => Origin::At(origin.try_into().map_err(|_| format!("a section has the origin {origin}"))?),
        };
        Ok(())
    }

    fn add_symbol(&mut self, raw: RawSymbol) -> Checked<()> {
        let id = self.intern(self.raw.strings.get(raw.name)?);
        let section = self.section(raw.section)?;
        let (line, span) = self.place(raw.file, raw.line)?;
        self.object.details.facts[id] = Facts { section, line, is_stored: true };
        let symbol = &mut self.object.module.symbols[id];
        symbol.span = span;
        symbol.visibility = if raw.is_public { Visibility::Public } else { Visibility::Private };
        symbol.value = match raw.kind {
            CONSTANT => Value::Constant(raw.value.into()),
            ADDRESS => Value::At(location(section, raw.value as u32)),
            // Until its assignment is read.
            DEFERRED => Value::Failed,
            kind => return Err(format!("a symbol has the unknown type {kind}")),
        };
        Ok(())
    }

    fn add_record(&mut self, raw: RawRecord) -> Checked<()> {
        let section = self.section(raw.section)?;
        let text = self.raw.strings.get(raw.text)?;
        let (line, span) = self.place(raw.file, raw.line)?;
        let statement = raw.statement as u32;
        let patch = raw.patch as u32;
        let (expr, text) = match self.lone_name(text) {
            Some(name) => (self.object.module.exprs.add(&[Node::Symbol(name)]), Text::Name(name)),
            None => {
                let expr = self.parse(text, location(section, statement), span);
                let expr = expr.ok_or_else(|| format!("{} is not an expression", quoted(text)))?;
                (expr, self.object.details.add_text(text))
            }
        };
        let target = match Class::numbered(raw.range) {
            Some(class) if u64::from(patch) + class.size() as u64 <= self.object.size_of(section).into() => {
                Target::Field(class)
            }
            Some(_) => return Err(format!("the patch at {} is outside its section", raw.patch)),
            None if raw.range == ASSIGNMENT => {
                let symbol = self.intern(self.raw.strings.get(raw.target)?);
                self.object.module.symbols[symbol].value = Value::Computed(expr);
                Target::Symbol(symbol)
            }
            None => return Err(format!("an expression has the unknown range {}", raw.range)),
        };
        self.object.details.records.push(Record {
            target,
            section,
            statement,
            patch,
            size: raw.size as u32,
            expr,
            text,
            line,
            span,
            usage: Usage::Value,
            follows_c_line: false,
        });
        Ok(())
    }

    /// Most expressions are a name that the object has listed.
    fn lone_name(&self, text: &[u8]) -> Option<SymbolId> {
        let is_plain_name = is_name(text) && !text.eq_ignore_ascii_case(b"asmpc");
        is_plain_name.then(|| self.symbols.get(text, &self.object.module))?
    }

    fn parse(&mut self, text: &'s [u8], here: Location, span: Span) -> Option<Expr> {
        let mut tokens = std::mem::take(&mut self.tokens);
        let mut parser = std::mem::take(&mut self.parser);
        tokens.clear();
        let is_one_line = Lexer::tokens_of(text, span, &mut tokens);
        let mut cursor = Cursor::after(tokens.first().filter(|_| is_one_line)?, &tokens);
        let term = |token: &Token<'s>| match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(literal(token))),
            Kind::Name if !token.is_word("asmpc") => Ok(Node::Symbol(self.intern(token.text))),
            Kind::Name | Kind::Dollar => Ok(Node::Here(here)),
            _ => Err(Diagnostic::already_reported()),
        };
        let nodes = parser.parse(&GRAMMAR, &mut cursor, term).ok().filter(|_| cursor.is_at_end())?;
        let expr = self.object.module.exprs.add(nodes);
        self.tokens = tokens;
        self.parser = parser;
        Some(expr)
    }
}
