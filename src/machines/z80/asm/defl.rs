//! `DEFL`, which gives a name a text, and may do so again and again.

use super::Assembler;
use super::advice::first_invisible;
use super::listing::ListingStyle;
use super::text_macros::Role;
use super::text_values::ValueText;
use crate::machines::z80::expression::{ends_value, is_here, loosest_power};
use crate::source::Result;
use crate::syntax::{Cursor, Kind, Token, closing_bracket, split_at_commas};

/// A longer text has its constant middle added up.
const LONGEST_KEPT_AS_WRITTEN: usize = 16;

impl<'s> Assembler<'_, 's> {
    /// `name DEFL body`, or `DEFL name = body` if `name` is empty.
    pub fn assign_text(&mut self, name: &[Token<'s>], mut operands: Cursor<'_, 's>) -> Result<()> {
        let name = if name.is_empty() {
            let name = self.name_to_define(&mut operands)?;
            operands.expect(Kind::Equal, "`=`").map(|_| name)?
        } else {
            self.name_to_define(&mut Cursor::over(name))?
        };
        first_invisible(operands.rest()).map_or(Ok(()), Err)?;
        if !self.text_macros.has_text(name.text) {
            self.text_macros.assign(&name, &[], Role::Text);
        }
        self.start_statement();
        let mut text = self.reader.buffer();
        text.extend_from_slice(operands.rest());
        self.expand(&mut text)?;
        if self.text_macros.has_marked_uses() {
            split_at_commas(&text).for_each(|item| self.check_texts(item));
            self.unmark_uses(&mut text);
        }
        // That listing shows each text where it is used.
        if text.len() > LONGEST_KEPT_AS_WRITTEN && self.options.listing != Some(ListingStyle::WithExpansions) {
            self.shorten(&mut text);
        }
        let here = text.iter().any(is_here).then(|| self.address_at(self.offset()));
        let loosest = loosest_power(&text);
        let role =
            if here.is_some() || loosest.is_some() { Role::Value(ValueText { here, loosest }) } else { Role::Text };
        self.text_macros.assign(&name, &text, role);
        self.reader.recycle(text);
        Ok(())
    }

    /// What stands round the name can bind only to the first and last terms of its text. So all between those, or in
    /// the parentheses at its start, can be [one number](super::sums).
    fn shorten(&mut self, text: &mut Vec<Token<'s>>) {
        if text[0].kind == Kind::OpenParen
            && let Some(close @ 3..) = closing_bracket(text)
            && let Some(value) = self.value_of_constants(&text[1..close])
        {
            self.text_macros.sums.replace_group(text, 1..close, value);
        }
        let mut signs = Vec::new();
        let mut depth = 0;
        for (index, pair) in text.windows(2).enumerate() {
            depth += pair[0].kind.nesting();
            match pair[1].kind {
                _ if depth != 0 || !ends_value(pair[0].kind) => {}
                Kind::Plus | Kind::Minus => signs.push(index + 1),
                Kind::Star | Kind::Slash | Kind::Percent | Kind::StarStar => {}
                _ => return,
            }
        }
        let [first, _, .., last] = signs[..] else { return };
        // Without a term before it, the sign of `-2**2` would bind first.
        let zero = Token::new(Kind::Number, b"0", text[first].span, 0);
        let before = std::mem::replace(&mut text[first - 1], zero);
        let value = self.value_of_constants(&text[first - 1..last]);
        text[first - 1] = before;
        if let Some(value) = value {
            self.text_macros.sums.replace_terms(text, first..last, value);
        }
    }
}
