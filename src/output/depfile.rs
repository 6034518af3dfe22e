//! The files that a build read, as a rule for Make and Ninja.

use std::path::Path;

use crate::source::{Diagnostic, Result, Sources, quoted};

pub fn depfile(target: &Path, sources: &Sources) -> Result<Vec<u8>> {
    // Threads read in any order.
    let mut paths: Vec<&Path> = sources.files_read().map(|(path, _)| path).collect();
    paths.sort_unstable();
    let mut rule = escaped(target, b"%")?;
    rule.push(b':');
    for path in paths {
        rule.push(b' ');
        rule.extend(escaped(path, b"|")?);
    }
    rule.push(b'\n');
    Ok(rule)
}

/// `also_special` is what Make gives a meaning on one side of the colon only.
fn escaped(path: &Path, also_special: &[u8]) -> Result<Vec<u8>> {
    let name = path.as_os_str().as_encoded_bytes();
    let unwritable = name.iter().find(|&&byte| byte.is_ascii_control() || b";=".contains(&byte));
    if let Some(&byte) = unwritable.or(name.last().filter(|&&last| last == b'\\')) {
        return Err(Diagnostic::error(path, format!("a rule for Make cannot hold this name's {}", quoted([byte]))));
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
