//! The comment by which a routine states its effect, such as `( a b* -- c )`.

use bstr::ByteSlice;

use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// In bytes.
    Routine { takes: i32, gives: i32 },
    /// `( -> )`
    Vector,
}

impl Signature {
    /// The comment that comes straight after a label, if it has one of the two forms.
    pub fn after(label: Span, sources: &Sources) -> Option<(Self, Span)> {
        let text = sources.text(label.file);
        let rest = text.get(label.end as usize..)?.trim_ascii_start();
        let inside = rest.strip_prefix(b"(")?;
        let inside = &inside[..inside.find_byteset("()")?];
        let start = text.len() - rest.len();
        let signature = Self::read(inside).filter(|_| rest[1 + inside.len()] == b')')?;
        Some((signature, label.at(start..start + inside.len() + 2)))
    }

    fn read(comment: &[u8]) -> Option<Self> {
        let words = Vec::from_iter(comment.fields_with(|character| character.is_ascii_whitespace()));
        if words == [b"->"] {
            return Some(Self::Vector);
        }
        // Such a comment is a sentence, or gives a choice.
        if words.iter().any(|word| word.eq_ignore_ascii_case(b"if") || word.eq_ignore_ascii_case(b"or")) {
            return None;
        }
        let dashes = words.iter().position(|word| word == b"--")?;
        let size = |words: &[&[u8]]| words.iter().map(|word| size_of_word(word)).sum::<Option<i32>>();
        Some(Self::Routine { takes: size(&words[..dashes])?, gives: size(&words[dashes + 1..])? })
    }
}

/// Nothing for a word that is more than a name, such as `...`, `x**`, `[a]` or the `:` before the return stack.
fn size_of_word(word: &[u8]) -> Option<i32> {
    let (name, size) = word.strip_suffix(b"*").map_or((word, 1), |name| (name, 2));
    let name = name.strip_suffix(b"^").unwrap_or(name);
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let is_name = name.iter().any(is_letter) && name.iter().all(|byte| is_letter(byte) || b"-_/+'?<>".contains(byte));
    is_name.then_some(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_a_byte_or_a_short() {
        let routine = |takes, gives| Some(Signature::Routine { takes, gives });
        assert_eq!(Signature::read(b" a b* -- c "), routine(3, 1));
        assert_eq!(Signature::read(b"\r\n\t-- x+1* flag^\n"), routine(0, 3));
        assert_eq!(Signature::read(b" -> "), Some(Signature::Vector));
    }

    #[test]
    fn any_other_form_is_not_judged() {
        for comment in
            ["", "a b", "a -> b", "a -- b -- c", "a -- : b", "x** --", "a ... --", "[a] --", "a, b --", "-- a or b"]
        {
            assert_eq!(Signature::read(comment.as_bytes()), None, "{comment}");
        }
    }
}
