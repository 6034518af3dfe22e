//! The lines by which the C preprocessor says where the lines after them came from.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::lexer::escape;
use crate::source::limits::Limit;
use crate::source::{FileId, LineMark, Result, Sources, Span};
use crate::syntax::lexing::unquote;
use crate::syntax::{Flaw, Kind, Token, digits_value};

const LINE_MARKERS: Limit = Limit { max: 1_000_000, unit: "line markers in a module" };

#[derive(Default)]
pub struct LineMarkers {
    /// What the last marker calls each file that is being read.
    marked: HashMap<Span, FileId>,
    count: u64,
}

impl LineMarkers {
    /// A span in the file as messages are to show it.
    #[inline]
    pub fn shown(&self, file: Span) -> Span {
        self.marked.get(&file).map_or(file, |&marked| Span { file: marked, ..file })
    }

    /// Empties a line of `file`, if it is a marker. The line after it starts at `next`.
    #[inline(never)]
    pub fn take(&mut self, line: &mut Vec<Token>, file: Span, next: usize, sources: &Sources) {
        let Some(mark) = line_mark(line) else { return };
        // Lexing cannot fail, so one marker too many is left in, to be refused as a statement.
        if LINE_MARKERS.spend(&mut self.count, 1, file).is_ok() {
            self.marked.insert(file, sources.renumbered(file.file, next, mark));
            line.clear();
        }
    }

    /// Gives the true error for a statement that is one marker too many.
    pub fn check_count(&self, span: Span) -> Result<()> {
        LINE_MARKERS.check(self.count, span)
    }
}

/// What a line `# LINE "FILE" FLAG...` of the C preprocessor says.
fn line_mark(line: &[Token]) -> Option<LineMark> {
    let [Token { kind: Kind::Hash, text: b"#", .. }, number, path, flags @ ..] = line else { return None };
    let is_number = |flag: &Token| flag.kind == Kind::Number || flag.text.iter().all(u8::is_ascii_digit);
    let is_path = path.text[0] == b'"' && matches!(path.kind, Kind::String | Kind::Invalid(Flaw::BadEscape));
    if !is_path || !flags.iter().all(is_number) {
        return None;
    }
    let inside = path.between_quotes();
    let name = if path.kind == Kind::String { unquote(inside, escape).collect() } else { inside.to_vec() };
    let line = digits_value(number.text, 10).ok()?;
    Some(LineMark { path: name.to_path_lossy().into_owned(), line, advances: true })
}
