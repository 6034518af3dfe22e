//! A browser's names for keys.

use crate::target::system::Key;

/// From the property `key` of a keyboard event. Nothing for a key that no machine has.
pub fn key_named(name: &str) -> Option<Key> {
    Some(match name {
        "Enter" => Key::Enter,
        "Backspace" => Key::Backspace,
        "Escape" => Key::Escape,
        "Insert" => Key::Insert,
        "Delete" => Key::Delete,
        "Home" => Key::Home,
        "ArrowUp" => Key::Up,
        "ArrowDown" => Key::Down,
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "Shift" => Key::Shift,
        "Control" => Key::Control,
        "Alt" => Key::Alt,
        _ => match *name.as_bytes() {
            [character @ b' '..=b'~'] => Key::Character(character),
            _ => return None,
        },
    })
}
