//! The listing of a minicomputer's assembler: octal, with one word to a row.

use std::io::Write;

use bstr::ByteSlice;

use crate::program::{DebugInfo, Emitted};
use crate::source::{Result, Sources, limits, text};

/// Of an address, two blanks and a word.
const WORD_WIDTH: usize = 13;

pub fn octal_listing(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    let mut all_statements = debug_info.lines.iter();
    for input in &debug_info.style.inputs {
        _ = writeln!(page, "==> {} <==", sources.name_in_outputs(input.text.file).as_bstr());
        let mut statements = all_statements.by_ref().take(input.statements).peekable();
        for (index, line) in text::lines(sources.spelling(input.text)).enumerate() {
            let statement = statements.next_if(|statement| sources.line_around(statement.span).0 == index);
            let mut words = statement.into_iter().flat_map(addressed_words);
            _ = write!(page, "{:WORD_WIDTH$}{:>7}  ", words.next().unwrap_or_default(), index + 1);
            page.extend_from_slice(line);
            page.truncate(page.trim_ascii_end().len());
            page.push(b'\n');
            for word in words {
                _ = writeln!(page, "{word}");
            }
            limits::REPORT_SIZE.check(page.len() as u64, input.text)?;
        }
    }
    Ok(page)
}

fn addressed_words(statement: &Emitted) -> impl Iterator<Item = String> {
    let words = statement.bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
    words.zip(statement.address.0..).map(|(word, address)| format!("{address:05o}  {word:06o}"))
}
