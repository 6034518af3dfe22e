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
    let mut defines: Vec<Define> = Vec::new();
    for TextDefine { name, text } in given {
        let value = parse_flag_number(text).map_err(|why| format!("-D {name}: {why}"))?;
        match defines.iter().find(|earlier| earlier.name == *name) {
            None => defines.push(Define { name: name.clone(), value }),
            Some(earlier) if earlier.value == value => {}
            Some(_) => return Err(contradiction(name)),
        }
    }
    Ok(defines)
}

/// Each name once, for a dialect in which it stands for text.
pub fn as_texts(given: &[TextDefine]) -> Result<Vec<TextDefine>, String> {
    let mut defines: Vec<TextDefine> = Vec::new();
    for define in given {
        match defines.iter().find(|earlier| earlier.name == define.name) {
            None => defines.push(define.clone()),
            Some(earlier) if earlier.text == define.text => {}
            Some(_) => return Err(contradiction(&define.name)),
        }
    }
    Ok(defines)
}

fn contradiction(name: &str) -> String {
    format!("-D gives `{name}` two values")
}
