//! How much some characters look like something that a person wrote.
//!
//! Being printable is not enough: on the Z80 every letter is an instruction, and `ld h,a` `ld l,b` spells `gh`. So the
//! score counts pairs of letters that are common in words, and holds rare pairs and rare marks against them.

/// For each letter, those that often follow it in English and in the words of programmers.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz", "aeijlorsuy", "acehiklortuy", "adegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortu",
    "aeghilnorsu", "aeiortuy", "abcdefgklmnoprstvxz", "aeou", "aeinsy", "adefilopstuvy", "abeimopsuy",
    "acdefgiklnopstuvy", "abcdefgiklmnoprstuvwxy", "aehiloprstuy", "u", "acdefgiklmnorstuvy", "acehiklmopstuwy",
    "acehilorstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aeipt", "eimnopst", "aeioz",
];

/// What two letters of a word are worth.
pub const PAIR: i32 = 2;
const ODDITY: i32 = -3;

pub fn is_printable(character: u8) -> bool {
    matches!(character, b' '..=b'~' | b'\t' | b'\n' | b'\r')
}

pub fn score(text: &[u8]) -> i32 {
    (0..text.len()).map(|at| worth_of_last(&text[..=at])).sum()
}

/// Whether a word starts here, rather than a few bytes further on.
pub fn starts_well(text: &[u8]) -> bool {
    text.strip_prefix(b" ").unwrap_or(text).get(..2).is_some_and(|pair| worth_of_last(pair) > 0)
}

fn worth_of_last(text: &[u8]) -> i32 {
    let worth = match *text {
        [.., b'a'..=b'z', b'A'..=b'Z'] => ODDITY,
        [.., first, second] if first.is_ascii_alphabetic() && second.is_ascii_alphabetic() => {
            let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')].as_bytes();
            if followers.contains(&second.to_ascii_lowercase()) { PAIR } else { ODDITY }
        }
        [.., letter, b' '] if letter.is_ascii_alphabetic() => PAIR,
        [.., before, last] if before == last => 0,
        [.., last] if b"#$&*+;<=>@[\\]^`{|}~".contains(&last) => ODDITY,
        _ => 0,
    };
    if is_in_step(text, 1) || is_in_step(text, 2) { worth.min(0) } else { worth }
}

/// Tables, and instructions in order, go up in equal steps.
fn is_in_step(text: &[u8], stride: usize) -> bool {
    let back = |steps| text.len().checked_sub(1 + steps * stride).map(|at| text[at]);
    matches!([2, 1, 0].map(back), [Some(a), Some(b), Some(c)] if b.wrapping_sub(a) == c.wrapping_sub(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_outscore_code_and_tables() {
        for words in ["Hello", "SYNTAX ERROR", "Out of memory\r\n", "Press any key..."] {
            assert!(score(words.as_bytes()) >= 4 * PAIR, "{words}");
        }
        for other in ["~#fo", "@ABCDEFGHIJKLMNO", "aaabacadaeafag", "xyz{|}", "T]DM`i", "eeeeeeeeeeee"] {
            assert!(score(other.as_bytes()) < 4 * PAIR, "{other}");
        }
    }
}
