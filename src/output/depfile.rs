//! The files that a build read, as a rule for Make and Ninja.

use std::collections::BTreeSet;
use std::path::Path;

use crate::host::is_descriptor;
use crate::source::{Diagnostic, ProjectFolder, Result, Sources, quoted};

/// The rule's paths count from `folder`.
pub fn depfile(target: &Path, folder: &ProjectFolder, sources: &Sources) -> Result<Vec<u8>> {
    let inputs = sources.inputs().map(|(path, _)| path).filter(|path| !is_descriptor(path));
    // Threads read in any order.
    let paths = BTreeSet::from_iter(inputs.map(|path| folder.name_of(path)));
    let mut rule = escaped(&folder.name_of(target), b"%")?;
    if rule.ends_with(b"&") {
        // `&:` would make a group of targets.
        rule.push(b' ');
    }
    rule.push(b':');
    for path in paths {
        rule.push(b' ');
        rule.extend(escaped(&path, b"|")?);
    }
    rule.push(b'\n');
    Ok(rule)
}

/// What Make would take a name for, which no escape can prevent.
fn misreading(name: &[u8]) -> Option<&'static str> {
    let is_capital = |byte: &u8| byte.is_ascii_uppercase() || *byte == b'_';
    match name {
        [.., b')'] => Some("a member of an archive"),
        [b'~', ..] | [b'.', b'/', b'~', ..] => Some("a home folder"),
        [b'.', word @ ..] if !word.is_empty() && word.iter().all(is_capital) => Some("a special target"),
        _ => None,
    }
}

/// `also_special` is what Make gives a meaning on one side of the colon only.
fn escaped(path: &Path, also_special: &[u8]) -> Result<Vec<u8>> {
    let name = path.as_os_str().as_encoded_bytes();
    let unwritable = name.iter().find(|&&byte| byte.is_ascii_control() || b";=".contains(&byte));
    if let Some(&byte) = unwritable.or(name.last().filter(|&&last| last == b'\\')) {
        return Err(Diagnostic::error(path, format!("a rule for Make cannot hold this name's {}", quoted([byte]))));
    }
    if let Some(meaning) = misreading(name) {
        return Err(Diagnostic::error(path, format!("Make would take this name for {meaning}")).help("rename the file"));
    }
    let mut text = Vec::with_capacity(name.len());
    for (index, &byte) in name.iter().enumerate() {
        if byte == b'$' {
            text.push(b'$');
        } else if b" #:*?[".contains(&byte) || also_special.contains(&byte) {
            // Backslashes before an escape are themselves escaped.
            let backslashes = name[..index].iter().rev().take_while(|&&before| before == b'\\').count();
            text.extend(std::iter::repeat_n(b'\\', backslashes + 1));
        }
        text.push(byte);
    }
    Ok(text)
}
