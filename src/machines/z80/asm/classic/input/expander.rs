//! Replacing parameters and defines with their text.
//!
//! What replaces a name goes back in front of the tokens that are still to be read, and takes that name's place in
//! messages. An argument is read again for defines, but not for parameters: it has come from outside the macro.

use std::ops::Range;

use super::arguments::Arguments;
use super::defines::Define;
use super::lexer::{is_name, lex_piece};
use super::numbers::prefixed_number;
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits};
use crate::machines::z80::asm::classic::style::{Style, two_readings};
use crate::machines::z80::asm::classic::verbs::builtin_verb_of;
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Result, Span, counted, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{CallId, Cursor, Kind, Token, spell};
use crate::target::system::Calendar;

const DEPTH: Limit = Limit { max: 200, unit: "defines within defines" };
const SJASMPLUS_VERSION: i64 = 0x01_1701;

pub const PREDEFINED: [&[u8]; 10] = [
    b"__SJASMPLUS__",
    b"_SJASMPLUS",
    b"__LINE__",
    b"__COUNTER__",
    b"__DATE__",
    b"__TIME__",
    b"__ERRORS__",
    b"_ERRORS",
    b"__WARNINGS__",
    b"_WARNINGS",
];

/// What is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// For a directive that names defines, or keeps its text for later.
    Parameters,
    All,
}

/// An array whose index is being read.
struct OpenIndex<'s> {
    name: Token<'s>,
    /// Where its `[` is among the finished tokens.
    start: usize,
    depth: isize,
}

#[derive(Default)]
pub struct Expander<'s> {
    /// The next token is last. Its `call` says through how many defines it has come.
    waiting: Vec<Token<'s>>,
    indices: Vec<OpenIndex<'s>>,
    counter: i64,
    /// `OPT --syntax=s`.
    pub takes_whole_names_only: bool,
    /// One moment serves all the passes.
    pub date: Option<Calendar>,
}

impl<'s> Expander<'s> {
    /// Adds the expansion of `tokens` to `out`.
    pub fn expand(
        &mut self,
        tokens: &[Token<'s>],
        chain: ChainId,
        arguments: Option<&Arguments<'s>>,
        reach: Reach,
        out: &mut Vec<Token<'s>>,
        cx: &mut Context<'s>,
    ) -> Result<()> {
        self.waiting.clear();
        self.indices.clear();
        self.waiting.extend(tokens.iter().rev().map(|&token| Token { span: Span { chain, ..token.span }, ..token }));
        let mut has_joint = false;
        while let Some(token) = self.waiting.pop() {
            if token.kind == Kind::Name && self.replace(token, arguments, reach, out, cx)? {
                LINE_TOKENS.check((out.len() + self.waiting.len()) as u64, token.span)?;
                continue;
            }
            has_joint |= token.kind == Kind::HashHash;
            out.push(Token { call: CallId::NONE, is_final: false, ..token });
            if let Some(index) = self.indices.last_mut() {
                index.depth += token.kind.nesting();
                if let Some(index) = self.indices.pop_if(|index| index.depth == 0) {
                    self.take_element(index, out, cx)?;
                }
            }
        }
        if let Some(index) = self.indices.last() {
            return Err(Diagnostic::error(out[index.start].span, "a `]` is missing for this `[`"));
        }
        if has_joint && reach == Reach::All { join_words(out, cx) } else { Ok(()) }
    }

    /// Says whether the name is gone.
    #[inline]
    fn replace(
        &mut self,
        name: Token<'s>,
        arguments: Option<&Arguments<'s>>,
        reach: Reach,
        out: &mut Vec<Token<'s>>,
        cx: &mut Context<'s>,
    ) -> Result<bool> {
        if is_in_number(&name, out) {
            return Ok(false);
        }
        let arguments = arguments.filter(|_| !name.is_final);
        if let Some(value) = arguments.and_then(|arguments| arguments.value_of(name.text)) {
            // An empty argument takes one `##` with it.
            if value.is_empty() && out.pop_if(|last| last.kind == Kind::HashHash).is_none() {
                self.waiting.pop_if(|next| next.kind == Kind::HashHash);
            }
            return self.put_back(value, Token { is_final: true, ..name }, cx);
        }
        let takes_defines = reach == Reach::All && !out.last().is_some_and(|last| last.is_word("defined"));
        if takes_defines && let Some(define) = cx.defines.get(name.text).cloned() {
            cx.defines.note_use(&name);
            return match define {
                Define::Text(text) => self.put_back(&text, deeper(name)?, cx),
                Define::Array(_) => {
                    let has_index = self.waiting.last().is_some_and(|next| next.kind == Kind::OpenBracket);
                    self.indices.extend(has_index.then_some(OpenIndex { name, start: out.len(), depth: 0 }));
                    Ok(has_index)
                }
            };
        }
        if takes_defines && name.text[0] == b'_' && PREDEFINED.contains(&name.text) {
            let value = self.predefined(&name, cx)?;
            return self.put_back(&[value], name, cx);
        }
        if name.text == b"_" && self.is_between_words(&name, out) {
            self.waiting.push(Token { kind: Kind::HashHash, ..name });
            return Ok(true);
        }
        let has_parts = matches!(name.text[0], b'.' | b'@') || name.text.contains(&b'_');
        if !has_parts || self.takes_whole_names_only {
            return Ok(false);
        }
        let Some(new) = with_parts_replaced(&name, arguments, takes_defines, cx)? else { return Ok(false) };
        if is_meant_whole(&name, &new, out.is_empty(), cx) {
            return Ok(false);
        }
        let new = Token::name(cx.keep(new, name.span)?, name.span);
        self.put_back(&[new], Token { is_final: true, ..deeper(name)? }, cx)
    }

    /// Between two words, an `_` that is no define is sjasmplus's way to write `##`.
    fn is_between_words(&self, joint: &Token, before: &[Token]) -> bool {
        let is_word =
            |token: &Token| matches!(token.kind, Kind::Name | Kind::Number) && builtin_verb_of(token).is_none();
        joint.is_spaced
            && before.last().is_some_and(is_word)
            && self.waiting.last().is_some_and(|next| next.is_spaced && is_word(next))
    }

    /// Has `text` read next, in the place of `name`. Gives true, as [`Self::replace`] then does.
    fn put_back(&mut self, text: &[Token<'s>], name: Token<'s>, cx: &mut Context<'s>) -> Result<bool> {
        cx.spend(1 + text.len(), name.span).map_err(|error| error.note(name.span, "while this name is replaced"))?;
        let placed = text.iter().enumerate().map(|(index, &token)| Token {
            span: name.span,
            call: name.call,
            is_final: name.is_final,
            is_spaced: if index == 0 { name.is_spaced } else { token.is_spaced },
            ..token
        });
        self.waiting.extend(placed.rev());
        Ok(true)
    }

    /// The index and its brackets are the last of `out`.
    fn take_element(&mut self, index: OpenIndex<'s>, out: &mut Vec<Token<'s>>, cx: &mut Context<'s>) -> Result<()> {
        let OpenIndex { name, start, .. } = index;
        let Some(Define::Array(elements)) = cx.defines.get(name.text).cloned() else { unreachable!("it is an array") };
        let bracketed = out.split_off(start);
        let mut cursor = Cursor::after(&bracketed[0], &bracketed[1..]);
        if cursor.eat(Kind::Hash).is_some() {
            cursor.expect(Kind::CloseBracket, "`]`")?;
            let count = number(elements.len() as i64, name.span, cx)?;
            return self.put_back(&[count], name, cx).map(drop);
        }
        let value = expression::read(&mut cursor, Bits::Word, cx)?;
        cursor.expect(Kind::CloseBracket, "`]`")?;
        let Some(element) = usize::try_from(value.number).ok().and_then(|index| elements.get(index)) else {
            let size = counted(elements.len() as u64, "element");
            let message = format!("{} has {size}, and the index is {}", quoted(name.text), value.number);
            return Err(value.blame(Diagnostic::error(name.span, message).help("the first has the index 0")));
        };
        self.put_back(element, deeper(name)?, cx).map(drop)
    }

    #[cold]
    fn predefined(&mut self, name: &Token<'s>, cx: &mut Context<'s>) -> Result<Token<'s>> {
        let value = match name.text {
            b"__SJASMPLUS__" => SJASMPLUS_VERSION,
            b"_SJASMPLUS" => 1,
            b"__LINE__" => cx.sources.marked_line(name.span).1,
            b"__COUNTER__" => {
                self.counter += 1;
                self.counter - 1
            }
            b"__DATE__" | b"__TIME__" => {
                let Calendar { year, month, day, hour, minute, second, .. } = self.date(cx)?;
                let text = match name.text {
                    b"__DATE__" => format!("\"{year:04}-{month:02}-{day:02}\""),
                    _ => format!("\"{hour:02}:{minute:02}:{second:02}\""),
                };
                return Ok(Token::new(Kind::String, cx.keep(text.into(), name.span)?, name.span, 0));
            }
            _ => 0,
        };
        number(value, name.span, cx)
    }

    fn date(&mut self, cx: &Context) -> Result<Calendar> {
        let environment = cx.sources.host().environment;
        let pinned = Calendar::pinned_time(environment)?;
        Ok(*self.date.get_or_insert_with(|| Calendar::at(pinned.unwrap_or_else(|| environment.now()), 0)))
    }
}

fn number<'s>(value: i64, span: Span, cx: &mut Context<'s>) -> Result<Token<'s>> {
    Ok(Token::new(Kind::Number, cx.keep(value.to_string().into(), span)?, span, value))
}

fn deeper(name: Token) -> Result<Token> {
    let depth = name.call.0 + 1;
    if !DEPTH.allows(depth.into()) {
        let message = format!("the text of {} has no end: it is {DEPTH}", quoted(name.text));
        return Err(Diagnostic::error(name.span, message).help("a define cannot name itself; for a counter, use `=`"));
    }
    Ok(Token { call: CallId(depth), ..name })
}

/// The `c000` of `&c000` is no name.
fn is_in_number(name: &Token, before: &[Token]) -> bool {
    let [.., operand, sign] = before else { return false };
    sign.kind == Kind::Amp
        && (sign.is_spaced || !matches!(operand.kind, Kind::Name | Kind::Number | Kind::CloseParen))
        && prefixed_number(sign, name).is_some()
}

/// The name with each run of parts between underscores replaced, the shortest first. Nothing if none is, or if that
/// gives no name.
fn with_parts_replaced<'s>(
    name: &Token<'s>,
    arguments: Option<&Arguments<'s>>,
    takes_defines: bool,
    cx: &mut Context<'s>,
) -> Result<Option<Vec<u8>>> {
    const LONGEST_PARAMETER: usize = 256;
    let text = name.text;
    let longest = if arguments.is_some() { LONGEST_PARAMETER } else { 0 }.max(cx.defines.longest_name);
    let value_of = |part: Range<usize>| match arguments.and_then(|arguments| arguments.value_of(&text[part.clone()])) {
        Some(value) => Some(spell(value)),
        None => match cx.defines.get(&text[part]).filter(|_| takes_defines)? {
            Define::Text(value) => Some(spell(value)),
            Define::Array(_) => None,
        },
    };
    let ends_from =
        |start: usize| (start + 1..=text.len()).filter(|&end| text.get(end).is_none_or(|&byte| byte == b'_'));
    let mut new = Vec::new();
    let mut copied = 0;
    let mut tries = 0;
    let mut start = text.iter().take_while(|byte| matches!(byte, b'.' | b'@')).count();
    while start < text.len() {
        let mut ends = ends_from(start).take_while(|end| end - start <= longest).inspect(|_| tries += 1);
        if let Some((end, value)) = ends.find_map(|end| Some((end, value_of(start..end)?))) {
            new.extend([&text[copied..start], &value].concat());
            copied = end;
            start = end;
        }
        start += text[start..].iter().take_while(|&&byte| byte != b'_').count() + 1;
        cx.steps.check(tries + new.len(), name.span)?;
    }
    cx.spend(tries + new.len(), name.span)?;
    if copied == 0 {
        return Ok(None);
    }
    new.extend(&text[copied..]);
    Ok(Some(new).filter(|new| is_name(new) && new != text))
}

/// pasmo never looks inside a name, so outside sjasmplus's programs a name that is a symbol stays as it is.
fn is_meant_whole(name: &Token, new: &[u8], is_first_word: bool, cx: &mut Context) -> bool {
    if cx.marks.style() == Style::Sjasmplus {
        return false;
    }
    if is_first_word && !cx.names.is_in_macro() {
        return true;
    }
    if cx.names.find(name.text).is_none_or(|definition| definition.is_in_macro) {
        return false;
    }
    if cx.names.find(new).is_none() {
        return true;
    }
    let message = format!("{} is a symbol, and so is {}, which sjasmplus makes of it", quoted(name.text), quoted(new));
    cx.report(two_readings(name.span, message, "give the parameter or the define another name"));
    false
}

/// `a ## b`.
#[cold]
fn join_words<'s>(tokens: &mut Vec<Token<'s>>, cx: &mut Context<'s>) -> Result<()> {
    let mut rest = std::mem::take(tokens).into_iter();
    while let Some(token) = rest.next() {
        if token.kind != Kind::HashHash {
            tokens.push(token);
            continue;
        }
        let no_word = || Diagnostic::error(token.span, "`##` needs a word on each side");
        let (left, right) = tokens.pop().zip(rest.next()).ok_or_else(no_word)?;
        let text = [left.text, right.text].concat();
        cx.spend_on_text(text.len(), token.span)?;
        let joined = lex_piece(&text, left.span.to(right.span), cx.sources).into_iter().enumerate();
        tokens.extend(joined.map(|(index, word)| Token { is_spaced: index == 0 && left.is_spaced, ..word }));
    }
    Ok(())
}
