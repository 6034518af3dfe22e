//! The two files that list a program's labels.

use crate::machines::uxn::asm::{LabelName, Labels};
use crate::program::ProgramSymbol;

#[derive(Clone, Copy)]
pub enum SymbolForm {
    /// The `.sym` that emulators read: a short, the name and a zero byte.
    Emulator,
    /// Uxntal that defines each label, a line each.
    NameFile,
}

impl SymbolForm {
    /// The labels in order of definition. The two forms give different names to those of lambdas.
    pub(in crate::machines::uxn) fn symbols(self, labels: &Labels) -> Vec<ProgramSymbol> {
        let symbols = labels.defined().map(|(_, name, definition)| {
            let name = match (self, name) {
                (Self::NameFile, LabelName::Lambda(number)) => classic_lambda_name(number).collect(),
                _ => name.text().into_owned(),
            };
            ProgramSymbol { name, value: definition.value.into() }
        });
        symbols.collect()
    }

    pub(in crate::machines::uxn) fn write(self, symbols: &[ProgramSymbol]) -> Vec<u8> {
        let mut file = Vec::new();
        for ProgramSymbol { name, value } in symbols {
            match self {
                Self::Emulator => {
                    file.extend((*value as u16).to_be_bytes());
                    file.extend_from_slice(name);
                    file.push(0);
                }
                Self::NameFile => {
                    file.extend_from_slice(format!("|{value:04x} @").as_bytes());
                    file.extend_from_slice(name);
                    file.push(b'\n');
                }
            }
        }
        file
    }
}

/// The name that uxn38 gives a lambda. Its hex digits for ten to fifteen are the characters that follow `9` in ASCII.
fn classic_lambda_name(number: u32) -> impl Iterator<Item = u8> {
    let digits = format!("{number:02x}").into_bytes().into_iter();
    "lambda".bytes().chain(digits.map(|digit| if digit >= b'a' { digit - b'a' + b':' } else { digit }))
}
