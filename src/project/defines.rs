//! `-D`, from its text to the constants of a job. A build script may repeat itself, but not contradict itself.

use crate::target::{Define, TextDefine, parse_flag_number};

pub fn parse_define(text: &str) -> Result<TextDefine, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(format!("`{name}` is not a name"));
    }
    Ok(TextDefine { name: name.to_owned(), text: value.to_owned() })
}

/// Each name once, with its value.
pub fn as_numbers(given: &[TextDefine]) -> Result<Vec<Define>, String> {
    let defines = each_once(given, parse_flag_number)?;
    Ok(defines.into_iter().map(|(name, value)| Define { name, value }).collect())
}

/// Each name once, for a dialect in which it stands for text.
pub fn as_texts(given: &[TextDefine]) -> Result<Vec<TextDefine>, String> {
    let defines = each_once(given, |text| Ok(text.to_owned()))?;
    Ok(defines.into_iter().map(|(name, text)| TextDefine { name, text }).collect())
}

fn each_once<T: PartialEq>(
    given: &[TextDefine],
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<(String, T)>, String> {
    let mut defines: Vec<(String, T)> = Vec::new();
    for TextDefine { name, text } in given {
        let value = read(text).map_err(|why| format!("-D {name}: {why}"))?;
        match defines.iter().find(|(known, _)| known == name) {
            None => defines.push((name.clone(), value)),
            Some((_, earlier)) if *earlier == value => {}
            Some(_) => return Err(format!("-D gives `{name}` two values")),
        }
    }
    Ok(defines)
}
