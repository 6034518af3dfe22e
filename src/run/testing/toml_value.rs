//! A value of a test file, with its place, and the shapes that a key may ask of it.

use tiny_sort::stable::sort_by_key;
use toml::Spanned;
use toml::de::DeValue;

use crate::source::{Diagnostic, Result, Span};

#[derive(Clone, Copy)]
pub struct Value<'t, 's> {
    value: &'t DeValue<'s>,
    pub span: Span,
}

/// A string, with the place of what stands between its quotes.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub text: &'t str,
    pub span: Span,
}

impl<'t, 's> Value<'t, 's> {
    /// `file` is any span of its file.
    pub fn new(value: &'t Spanned<DeValue<'s>>, file: Span) -> Self {
        Self { value: value.get_ref(), span: file.at(value.span()) }
    }

    pub fn is_text(self) -> bool {
        self.value.is_str()
    }

    pub fn refuse(self, wanted: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("expected {wanted}, not this {}", self.value.type_str()))
    }

    pub fn text(self) -> Result<Text<'t>> {
        Ok(Text::new(self.value.as_str().ok_or_else(|| self.refuse("a string"))?, self.span))
    }

    /// `wanted` says what may stand here.
    pub fn integer(self, wanted: &str) -> Result<i64> {
        let number = self.value.as_integer().ok_or_else(|| self.refuse(wanted))?;
        i64::from_str_radix(number.as_str(), number.radix())
            .map_err(|_| Diagnostic::error(self.span, "this number is too large"))
    }

    /// The items of a list. Any other value stands for a list of itself.
    pub fn items(self) -> Vec<Self> {
        match self.value {
            DeValue::Array(items) => items.iter().map(|item| Self::new(item, self.span)).collect(),
            _ => vec![self],
        }
    }

    /// The keys and values of a table, in the file's order.
    pub fn entries(self) -> Result<Vec<(Text<'t>, Self)>> {
        let table = self.value.as_table().ok_or_else(|| self.refuse("a table"))?;
        let entries = table
            .iter()
            .map(|(key, value)| (Text::new(key.get_ref(), self.span.at(key.span())), Self::new(value, self.span)));
        let mut entries = Vec::from_iter(entries);
        sort_by_key(&mut entries, |(key, _)| key.span.start);
        Ok(entries)
    }
}

impl<'t> Text<'t> {
    /// `spelt` is the place of the whole token, which may have quotes.
    fn new(text: &'t str, spelt: Span) -> Self {
        let range = spelt.range();
        let is_plainly_quoted = range.len() == text.len() + 2;
        Self { text, span: if is_plainly_quoted { spelt.at(range.start + 1..range.end - 1) } else { spelt } }
    }
}
