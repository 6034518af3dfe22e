//! What a mnemonic does with the letters after its name, for an editor.

use super::{MNEMONICS, Operand};
use crate::syntax::Keyword;
use crate::target::Summary;

pub fn summarize(word: &[u8]) -> Option<Summary> {
    let instruction = MNEMONICS.get(Keyword::of(word))?.instruction();
    let mut summary = Summary::find(include_str!("summaries.txt"), instruction.name.as_bytes())?;
    let letters = word[instruction.name.len()..].to_ascii_uppercase();
    let is_arithmetic = instruction.operands.contains(&Operand::Skip);
    let has_device = instruction.operands.contains(&Operand::Device);
    for &letter in &letters {
        let effect = if is_arithmetic { of_arithmetic(letter) } else { of_pulse(letter, has_device) };
        summary.add(&format!("`{}` {effect}.", char::from(letter)));
    }
    if letters.contains(&b'#') {
        summary.flags = "none".into();
    } else if is_arithmetic && letters.iter().any(|&letter| letter != b'S') {
        summary.flags = "the carry".into();
    }
    Some(summary)
}

fn of_arithmetic(letter: u8) -> &'static str {
    match letter {
        b'Z' => "clears the carry first",
        b'O' => "sets the carry first",
        b'C' => "flips the carry first",
        b'L' => "rotates the result left through the carry",
        b'R' => "rotates the result right through the carry",
        b'S' => "swaps the bytes of the result",
        _ => "stores nothing, so that only the skip counts",
    }
}

/// An instruction that names no device speaks to the CPU.
fn of_pulse(letter: u8, has_device: bool) -> &'static str {
    match (letter, has_device) {
        (b'S', true) => "then starts the device, which is busy and not done",
        (b'C', true) => "then makes the device idle, neither busy nor done",
        (b'S', false) => "then turns interrupts on",
        (b'C', false) => "then turns interrupts off",
        _ => "then sends a pulse, whose meaning is the device's own",
    }
}
