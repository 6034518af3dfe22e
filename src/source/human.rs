//! A diagnostic laid out for a person: the source line, a caret, the way there and a hint.
//!
//! A successful build of an old program may print a hundred warnings, and a general layout engine takes longer over
//! those than we take over the program. One caret under one line needs no engine.

use std::fmt::{Display, Result, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::render::describe_link;
use super::wording::printable;
use super::{Diagnostic, Place, Severity, Sources, Span, Via, shown};

/// How many links of a long chain are shown before the outermost macro call, and how many after.
const LINKS_SHOWN: usize = 5;
/// How many bytes of a line are shown on each side of a span's start.
const EXCERPT_REACH: usize = 200;

const BOLD: Style = Style::new().bold();
const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();

pub struct Page<'a> {
    pub text: &'a mut String,
    pub sources: &'a Sources,
    pub is_coloured: bool,
}

impl Page<'_> {
    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Result {
        let style = style_of(diagnostic.severity);
        match diagnostic.check {
            Some(check) => self.styled(style, &[diagnostic.severity.name(), "[", check.name, "]"])?,
            None => self.styled(style, &[diagnostic.severity.name()])?,
        }
        self.styled(BOLD, &[": ", &diagnostic.message, "\n"])?;
        let margin = match diagnostic.place {
            Place::Nowhere => " ".to_owned(),
            Place::File(ref path) => self.origin(" ", shown(path)).map(|()| " ".to_owned())?,
            Place::Span(span) => self.located(span, style)?,
        };
        if let Some(help) = &diagnostic.help {
            self.remark(&margin, "help", help)?;
        }
        for (span, text) in &diagnostic.notes {
            self.styled(style_of(Severity::Note), &["note"])?;
            writeln!(self.text, ": {text}")?;
            self.located(*span, style_of(Severity::Note))?;
        }
        Ok(())
    }

    /// A place, its line with a caret, and the way there. Gives the blanks that stand under the line's number.
    fn located(&mut self, span: Span, style: Style) -> std::result::Result<String, std::fmt::Error> {
        let position = self.sources.position(span);
        let mut digits = itoa::Buffer::new();
        let number = digits.format(position.line);
        let margin = " ".repeat(number.len());
        self.origin(&margin, position)?;
        if position.column.is_some() {
            let [before, marked, after] = excerpt(span, self.sources).map(printable);
            self.styled(MARGIN, &[&margin, " |\n", number, " | "])?;
            self.text.extend([&*before, &marked, &after, "\n"]);
            self.styled(MARGIN, &[&margin, " | ", &" ".repeat(before.width())])?;
            self.styled(style, &[&"^".repeat(marked.width().max(1))])?;
            self.text.push('\n');
        }
        for link in chain_lines(span, self.sources) {
            self.remark(&margin, "note", &link)?;
        }
        Ok(margin)
    }

    fn origin(&mut self, margin: &str, place: impl Display) -> Result {
        self.styled(MARGIN, &[margin, "--> "])?;
        writeln!(self.text, "{place}")
    }

    fn remark(&mut self, margin: &str, kind: &str, text: &str) -> Result {
        self.styled(MARGIN, &[margin, " = "])?;
        self.styled(BOLD, &[kind])?;
        writeln!(self.text, ": {text}")
    }

    fn styled(&mut self, style: Style, parts: &[&str]) -> Result {
        if self.is_coloured {
            write!(self.text, "{style}")?;
        }
        self.text.extend(parts.iter().copied());
        if self.is_coloured { write!(self.text, "{style:#}") } else { Ok(()) }
    }
}

fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::BrightRed,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::BrightGreen,
    };
    colour.on_default().bold()
}

/// The line around a span: before it, in it and after it.
fn excerpt(span: Span, sources: &Sources) -> [&[u8]; 3] {
    let text = sources.text(span.file);
    let (_, line) = sources.line_around(span);
    let start = span.start as usize;
    let before = &text[line.start.max(start.saturating_sub(EXCERPT_REACH))..start];
    let rest = text[start..line.end.min(start + EXCERPT_REACH)].trim_ascii_end();
    let (marked, after) = rest.split_at(span.range().len().min(rest.len()));
    [before, marked, after]
}

/// A long chain is cut short, but never loses its outermost macro call.
fn chain_lines(span: Span, sources: &Sources) -> Vec<String> {
    let stretch = |from: Span, length: u32| {
        let length = length as usize;
        let shown = sources.chains.of(from).take(length.min(LINKS_SHOWN)).map(|via| describe_link(via, sources));
        shown.chain((length > LINKS_SHOWN).then(|| format!("... through {} more", length - LINKS_SHOWN)))
    };
    let Some(call) = sources.chains.outermost_call(span) else {
        return stretch(span, sources.chains.depth(span)).collect();
    };
    let inside = stretch(span, sources.chains.depth(span) - sources.chains.depth(call) - 1);
    inside.chain([describe_link(Via::Macro(call), sources)]).chain(stretch(call, sources.chains.depth(call))).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{ChainId, MessageFormat, render};
    use super::*;

    #[test]
    fn the_caret_stands_under_its_token_after_tabs_wide_text_and_latin_1() {
        let sources = Sources::default();
        let file = Span::start_of(sources.add_text("a.s", b"x\r\n\t\xe6\x97\xa5 \xe9 bad \x1b\r\n"), ChainId::ROOT);
        let error = Diagnostic::error(file.at(10..13), "no").help("try").note(file.at(0..1), "see");
        let expected = "\
error: no
 --> a.s:2:6
  |
2 |     日 \u{fffd} bad \u{fffd}
  |          ^^^
  = help: try
note: see
 --> a.s:1:1
  |
1 | x
  | ^

";
        assert_eq!(render(&error, &sources, MessageFormat::Human, false), expected);
        let coloured = render(&error, &sources, MessageFormat::Human, true);
        assert!(coloured != expected && anstream::adapter::strip_str(&coloured).to_string() == expected);
    }
}
