//! What a statement is, and who handles it.

use super::Assembler;
use super::advice::check_hidden_directive;
use super::directive::{DIRECTIVES, Directive, Early, Late};
use crate::object::Content;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

/// The tokens of the name at the start: one, or several that `##` joins. 0 if there is none.
#[inline]
pub fn name_length(tokens: &[Token]) -> usize {
    let mut length = usize::from(tokens.first().is_some_and(|first| first.kind == Kind::Name));
    while length > 0 && length + 1 < tokens.len() && tokens[length].kind == Kind::HashHash {
        length += 2;
    }
    length
}

/// A statement, taken apart. Each slice may be empty.
pub struct Parts<'t, 's> {
    pub label: &'t [Token<'s>],
    /// All after the label.
    pub body: &'t [Token<'s>],
    pub directive: Option<Directive>,
    /// What `EQU`, `DEFL` or `MACRO` defines, if that stands before the word.
    pub name: &'t [Token<'s>],
    /// After the directive's word.
    pub operands: Cursor<'t, 's>,
}

impl<'t, 's> Parts<'t, 's> {
    /// `tokens` is not empty.
    #[inline(always)]
    pub fn of(tokens: &'t [Token<'s>], is_in_group: bool) -> Self {
        let (first, rest) = (&tokens[0], &tokens[1..]);
        let may_follow_name = |second: &Token| match second.kind {
            Kind::Name => second.text.len() > 2 && DIRECTIVES.get(second.keyword()).is_some(),
            kind => matches!(kind, Kind::Colon | Kind::Equal | Kind::HashHash),
        };
        if first.kind != Kind::Name || is_in_group || rest.first().is_some_and(may_follow_name) {
            return Self::of_any(tokens, is_in_group);
        }
        Self {
            label: &[],
            body: tokens,
            directive: DIRECTIVES.get(first.keyword()),
            name: &[],
            operands: Cursor::after(first, rest),
        }
    }

    /// The same where the first word may be something other than an instruction's or a directive's.
    fn of_any(tokens: &'t [Token<'s>], is_in_group: bool) -> Self {
        let (label, body) = split_label(tokens);
        let mut parts = Self { label, body, directive: None, name: &[], operands: Cursor::after(&tokens[0], &[]) };
        let length = name_length(body);
        let (word, directive) = match (body, body.get(length)) {
            ([], _) => return parts,
            ([hash, rest @ ..], _) if hash.kind == Kind::Hash => {
                (rest.len().min(1), Some(hash_directive(rest.first())))
            }
            (_, Some(second)) if let Some(directive) = naming_directive(second, body.len() > length + 1) => {
                (parts.name, parts.label) = if length > 0 { (&body[..length], label) } else { (label, &[][..]) };
                (length, Some(directive))
            }
            (_, second) if length != 1 || (is_in_group && is_member(second)) => return parts,
            ([first, ..], _) => (0, DIRECTIVES.get(first.keyword())),
        };
        if let (Some(Directive::Early(Early::Macro | Early::AssignText) | Directive::Late(Late::Equate)), 0) =
            (directive, word)
        {
            // `name: macro` names the macro, but `label: defl name = 1` has both.
            let has_own_name = directive == Some(Directive::Early(Early::AssignText)) && label.is_empty();
            if !has_own_name && parts.name.is_empty() {
                (parts.name, parts.label) = (label, &[]);
            }
        }
        Self { directive, operands: Cursor::after(&body[word], &body[word + 1..]), ..parts }
    }
}

#[inline]
fn split_label<'t, 's>(tokens: &'t [Token<'s>]) -> (&'t [Token<'s>], &'t [Token<'s>]) {
    match tokens {
        [dot, assume, adl, ..] if dot.kind == Kind::Dot && assume.is_word("assume") && adl.is_word("adl") => {
            (&[], &tokens[1..])
        }
        [dot, rest @ ..] if dot.kind == Kind::Dot && name_length(rest) > 0 => rest.split_at(name_length(rest)),
        _ => match tokens.split_at(name_length(tokens)) {
            (label @ [_, ..], [colon, body @ ..]) if colon.kind == Kind::Colon => (label, body),
            _ => (&[], tokens),
        },
    }
}

/// The directives that are recognised after a name, which may then be spelt like any other.
#[inline]
fn naming_directive(word: &Token, has_operands: bool) -> Option<Directive> {
    if word.kind == Kind::Equal {
        return Some(Directive::Late(Late::Equate));
    }
    DIRECTIVES.get(word.keyword()).filter(|directive| match directive {
        Directive::Late(Late::Equate) => has_operands,
        Directive::Early(early) => {
            matches!(early, Early::Macro | Early::AssignText | Early::EndMacro | Early::EndRepeat)
        }
        _ => false,
    })
}

/// Whether the word before `second` can only be a member of a group.
fn is_member(second: Option<&Token>) -> bool {
    second.is_some_and(|second| matches!(second.kind, Kind::Comma | Kind::CloseBrace) || second.is_word("ds"))
}

fn hash_directive(word: Option<&Token>) -> Directive {
    match word.and_then(|word| DIRECTIVES.get(word.keyword())) {
        Some(known @ (Directive::Condition(_) | Directive::Early(Early::Include))) => known,
        Some(Directive::Late(Late::Define)) => Directive::Early(Early::DefineText),
        _ if word.is_some_and(|word| word.is_word("undef")) => Directive::Early(Early::UndefineText),
        _ => Directive::Early(Early::Hash),
    }
}

impl<'s> Assembler<'_, 's> {
    #[inline(always)]
    pub fn statement(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<()> {
        let parts = Parts::of(tokens, self.group.is_some());
        let is_live = self.conditions.is_live() && !self.reader.is_exiting();
        match parts.directive {
            Some(Directive::Condition(branch)) => {
                if is_live {
                    self.label_before_expansion(parts.label, tokens);
                }
                return self.branch(branch, parts.operands);
            }
            _ if !is_live => return self.skip(&parts, tokens),
            Some(Directive::Early(directive)) if self.is_usable(directive, &parts) => {
                self.label_before_expansion(parts.label, tokens);
                return self.early_directive(directive, &parts);
            }
            _ => {}
        }
        if let Some(first) = parts.body.first().filter(|_| parts.name.is_empty()) {
            if self.macros.contains(first.text) {
                self.label_before_expansion(parts.label, tokens);
                return self.call_macro(parts.body);
            } else if self.text_macros.is_due(first) {
                self.label_before_expansion(parts.label, tokens);
                return self.expand_first_word(parts.body);
            }
        }
        if parts.directive == Some(Directive::Late(Late::Dma)) {
            self.join_continued_list(tokens)?;
        } else if !self.needs_expansion(tokens) {
            return self.assemble(&parts, tokens);
        }
        self.expand(tokens)?;
        if tokens.is_empty() { Ok(()) } else { self.assemble(&Parts::of(tokens, self.group.is_some()), tokens) }
    }

    /// Only a word that would end the skipping matters here.
    fn skip(&mut self, parts: &Parts<'_, 's>, statement: &[Token<'s>]) -> Result<()> {
        if let [label] = parts.label
            && matches!(DIRECTIVES.get(label.keyword()), Some(Directive::Condition(_)))
            && statement[1].is_spaced
        {
            self.note_label(label, statement);
        }
        check_hidden_directive(statement)
    }

    /// In a group, a lone `line` or `binary` is a member.
    fn is_usable(&self, directive: Early, parts: &Parts) -> bool {
        let needs_operands = matches!(directive, Early::Line { .. } | Early::Binary | Early::Include | Early::Local);
        !(needs_operands && self.group.is_some() && parts.operands.is_at_end())
    }

    fn label_before_expansion(&mut self, label: &[Token<'s>], statement: &[Token<'s>]) {
        if !label.is_empty() {
            let defined = self.expanded_name(label).and_then(|name| self.label(&name, statement));
            defined.unwrap_or_else(|error| self.report(error));
        }
    }

    fn label(&mut self, name: &Token<'s>, statement: &[Token<'s>]) -> Result<()> {
        if self.group.is_some() {
            return Err(Diagnostic::error(name.span, "a label cannot stand in the braces of a group"));
        }
        self.note_label(name, statement);
        self.define_label(name)
    }

    #[inline(never)]
    fn early_directive(&mut self, directive: Early, parts: &Parts<'_, 's>) -> Result<()> {
        let (mut operands, word) = (parts.operands, parts.operands.previous());
        match directive {
            Early::DefineText => self.define_text(operands),
            Early::UndefineText => self.undefine_text(operands),
            Early::AssignText => self.assign_text(parts.name, operands),
            Early::Macro => self.define_macro(parts.name, operands),
            Early::Repeat(kind) => self.repeat(kind, operands),
            Early::EndMacro | Early::EndRepeat => {
                Err(Diagnostic::error(word.span, format!("{} closes nothing", quoted(word.text))))
            }
            Early::Exit => operands.finish().and_then(|()| self.reader.exit(word)),
            Early::Local => self.for_each_name(operands, Self::make_local),
            Early::Include | Early::Binary => {
                let name = operands.expect(Kind::String, "a file name in quotes")?;
                operands.finish()?;
                let span = word.span.to(name.span);
                let file = self.reader.includes.find(name.between_quotes(), span)?;
                if directive == Early::Include {
                    return self.open_file(file, Some(span));
                }
                self.start_statement();
                self.emit(self.sources.bytes(file));
                self.end_statement(parts.body, Content::Data)
            }
            Early::Line { advances } => {
                self.mark_line(operands, advances)?;
                self.label_c_line(word.span);
                Ok(())
            }
            Early::Hash => self.hash_line(parts.body),
        }
    }

    /// A statement whose text macros are expanded.
    #[inline]
    pub fn assemble(&mut self, parts: &Parts<'_, 's>, statement: &[Token<'s>]) -> Result<()> {
        self.start_statement();
        self.listing.iter_mut().for_each(|listing| listing.add_statement(statement));
        if let Some(name) = parts.label.first() {
            self.label(name, statement).unwrap_or_else(|error| self.report(error));
        }
        let outcome = match parts.directive {
            _ if parts.body.is_empty() => Ok(Content::Data),
            _ if self.group.is_some() => self.group_line(Cursor::over(parts.body)).map(|()| Content::Data),
            Some(Directive::Late(directive)) => self.late_directive(directive, parts).map(|()| directive.content()),
            _ => self.instruction(parts.body, !parts.label.is_empty()),
        };
        self.symbols.end_statement();
        let content = outcome.unwrap_or_else(|error| {
            self.report_in(statement, error);
            Content::Data
        });
        self.end_statement(parts.body, content)
    }

    #[inline(never)]
    fn late_directive(&mut self, directive: Late, parts: &Parts<'_, 's>) -> Result<()> {
        let operands = parts.operands;
        match directive {
            Late::Data(class) => self.data(class, operands),
            Late::Space => self.space(operands),
            Late::Align => self.align(operands),
            Late::Assert => self.assert(operands, span_of(parts.body)),
            Late::Float => self.floats(operands),
            Late::SetFloat => self.set_float_format(operands),
            Late::Constants => self.constants(operands),
            Late::Equate => self.equate(parts.name, operands),
            Late::Define => self.for_each_name(operands, Self::define_flag),
            Late::Undefine => {
                self.for_each_name(operands, |it, name| it.usable_name(name).map(|()| it.undefine(name.text)))
            }
            Late::Declare(scope) => self.for_each_name(operands, |it, name| it.declare(name, scope)),
            Late::Module => self.name_module(operands),
            Late::Section => self.open_section(operands),
            Late::Origin => self.origin(operands),
            Late::Phase => self.phase(operands),
            Late::Dephase => operands.finish().map(|()| self.set_phase(None)),
            Late::Group => self.open_group(operands),
            Late::Variables => self.open_variables(operands),
            Late::Listing(is_on) => operands.finish().map(|()| self.listing.iter_mut().for_each(|it| it.is_on = is_on)),
            Late::Assume => self.assume(parts.label, operands),
            Late::CallOz => self.call_oz(operands),
            Late::CallPackage => self.call_package(operands),
            Late::FloatingPointCall => self.floating_point_call(operands),
            Late::Invoke => self.invoke(operands),
            Late::Copper => self.copper(operands),
            Late::Dma => self.dma(operands),
        }
    }

    /// A list with commas, which is all of the operands.
    #[inline]
    pub fn for_each_item<'t>(
        &mut self,
        mut operands: Cursor<'t, 's>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'t, 's>) -> Result<()>,
    ) -> Result<()> {
        loop {
            item(self, &mut operands)?;
            if operands.is_at_end() {
                return Ok(());
            }
            operands.expect(Kind::Comma, "`,` or the end of the statement")?;
        }
    }

    fn for_each_name(
        &mut self,
        operands: Cursor<'_, 's>,
        action: impl Fn(&mut Self, &Token<'s>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_item(operands, |assembler, operands| action(assembler, operands.expect(Kind::Name, "a name")?))
    }
}

impl Late {
    fn content(self) -> Content {
        match self {
            Self::CallOz | Self::CallPackage | Self::FloatingPointCall | Self::Invoke => Content::Code(None),
            _ => Content::Data,
        }
    }
}
