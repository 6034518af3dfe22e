//! The two files that list a program's labels.

use super::labels::{LabelName, Labels};

#[derive(Clone, Copy)]
pub enum SymbolForm {
    /// The `.sym` that emulators read: a short, the name and a zero byte.
    Emulator,
    /// Uxntal that defines each label, a line each.
    NameFile,
}

impl SymbolForm {
    pub(super) fn write(self, labels: &Labels) -> Vec<u8> {
        let mut file = Vec::new();
        for (_, name, definition) in labels.defined() {
            match self {
                Self::Emulator => {
                    file.extend(definition.value.to_be_bytes());
                    file.extend_from_slice(&name.text());
                    file.push(0);
                }
                Self::NameFile => {
                    file.extend_from_slice(format!("|{:04x} @", definition.value).as_bytes());
                    match name {
                        LabelName::Lambda(number) => file.extend(classic_lambda_name(number)),
                        _ => file.extend_from_slice(&name.text()),
                    }
                    file.push(b'\n');
                }
            }
        }
        file
    }
}

/// Its digits for ten to fifteen are the characters that follow `9`.
fn classic_lambda_name(number: u32) -> impl Iterator<Item = u8> {
    let digits = format!("{number:02x}").into_bytes().into_iter();
    "lambda".bytes().chain(digits.map(|digit| if digit >= b'a' { digit - b'a' + b':' } else { digit }))
}
