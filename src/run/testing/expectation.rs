//! What must be so after a run, and how to say that it is not.

use bstr::ByteSlice;

use super::test::{Block, Placed};
use crate::object::{Address, Unit};
use crate::run::expression::{Expression, Outcome, State, both_ways, cell_at, fitted};
use crate::source::{Diagnostic, Result, Span};

/// Of two outputs that differ, so many bytes are shown.
const SHOWN: usize = 200;

pub enum Expectation {
    Holds(Expression),
    Memory(Block),
    /// Uxn's whole working stack.
    Stack(Vec<Placed>),
    /// `old` is the index of its value before the call.
    Keeps {
        register: usize,
        old: usize,
    },
    Output(Vec<u8>),
}

impl Expectation {
    /// It is written at `span`.
    pub fn check(&self, span: Span, state: &State, output: &[u8]) -> Result<()> {
        let fail = |message: String| Err(Diagnostic::error(span, message));
        match self {
            Self::Holds(expression) => {
                if located(expression.value(state), span)? != 0 {
                    return Ok(());
                }
                let sides = expression.failed_sides(state).map(|sides| sides.map(both_ways));
                let help = sides.map(|[left, right]| format!("the left side is {left}, and the right side is {right}"));
                Err(Diagnostic::error(span, "this does not hold").maybe_help(help))
            }
            Self::Memory(Block { address, data }) => {
                let start = address.value(state)?;
                let bits = state.system.properties().unit_bits();
                for (offset, value) in data.iter().enumerate() {
                    let found = i64::from(state.system.peek(located(cell_at(start, offset, state.system), span)?));
                    let wanted = i64::from(located(fitted(value.value(state)?, bits), value.span)?);
                    if found != wanted {
                        let place = Address(start) + offset as u64;
                        return fail(format!(
                            "at offset {offset}, {place} holds {}, and not {}",
                            both_ways(found),
                            both_ways(wanted)
                        ));
                    }
                }
                Ok(())
            }
            Self::Stack(values) => {
                let byte_of = |value: &Placed| Ok(located(fitted(value.value(state)?, 8), value.span)? as u8);
                let wanted: Vec<u8> = values.iter().map(byte_of).collect::<Result<_>>()?;
                let [found, _] = state.system.stacks().unwrap_or_default();
                if found == wanted {
                    return Ok(());
                }
                fail(format!(
                    "the working stack holds [{}], and not [{}]",
                    Unit::Byte.hex(found),
                    Unit::Byte.hex(&wanted)
                ))
            }
            Self::Keeps { register, old } => {
                let before = located(state.olds[*old], span)?;
                let after = i64::from(state.system.register(*register));
                if before == after {
                    return Ok(());
                }
                let name = state.system.properties().registers[*register].name;
                fail(format!("`{name}` has changed from {} to {}", both_ways(before), both_ways(after)))
            }
            Self::Output(wanted) if wanted == output => Ok(()),
            Self::Output(wanted) => {
                let same = wanted.iter().zip(output).take_while(|(wanted, found)| wanted == found).count();
                let start = same.saturating_sub(SHOWN / 2);
                let message = format!("the output differs at byte {same}");
                let help = format!("it is {}, and not {}", excerpt(output, start), excerpt(wanted, start));
                Err(Diagnostic::error(span, message).help(help))
            }
        }
    }
}

#[inline]
pub fn located<T>(outcome: Outcome<T>, span: Span) -> Result<T> {
    outcome.map_err(|problem| Diagnostic::error(span, problem.to_string()))
}

/// In quotes, with escapes, and with dots where it is cut.
fn excerpt(text: &[u8], start: usize) -> String {
    let end = text.len().min(start + SHOWN);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{:?}{}", dots(start > 0), text[start..end].as_bstr(), dots(end < text.len()))
}
