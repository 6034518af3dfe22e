//! The statements that start with `#` and are neither conditions nor definitions.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::DIRECTIVES;
use crate::machines::z80::asm::z88dk::input::refuse_invisible;
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Edit, Hint, Result, escaped, near_name_fix, quoted};
use crate::syntax::{Kind, Token, span_of, spell};

const WORDS: [&str; 15] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif", "error",
    "warning", "pragma", "line",
];

/// What a C preprocessor leaves behind, and a remark after `# `, say nothing about the bytes and are dropped.
pub fn hash_line(statement: &[Token], cx: &mut Context) -> Result<()> {
    let [_, word, text @ ..] = statement else { return Ok(()) };
    refuse_invisible(std::slice::from_ref(word))?;
    if word.kind != Kind::Name || word.is_spaced || word.is_word("pragma") || word.is_word("line") {
        return Ok(());
    }
    let message = || match text {
        [] => format!("#{}", escaped(word.text)),
        [string] if string.kind == Kind::String => escaped(string.between_quotes()).into_owned(),
        _ => escaped(&spell(text)).into_owned(),
    };
    if word.is_word("error") {
        return Err(Diagnostic::error(span_of(statement), message()));
    }
    if word.is_word("warning") {
        cx.report(Diagnostic::named(&checks::USER, span_of(statement), message()));
        return Ok(());
    }
    let name = [b"#", word.text].concat();
    let span = span_of(&statement[..2]);
    let hint = match DIRECTIVES.get(word.keyword()) {
        Some(_) => Some(Hint::new(format!("{} takes no `#`", quoted(word.text)), Edit::replace(span, word.text))),
        None => near_name_fix(&name, WORDS.map(|word| format!("#{word}"))),
    };
    let error = Diagnostic::error(span, format!("{} is not a directive", quoted(&name)));
    Err(error.help("a comment starts with `;`").hint(hint))
}
