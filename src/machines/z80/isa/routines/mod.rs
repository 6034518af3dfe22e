//! The support routines that synthetic instructions call.
//!
//! Routines that differ only in a register or a direction share a file in this folder, and are told apart by text
//! macros, which the list below puts in front of it. `NAME` is always the routine's public name.

use super::text::Text;

const PREFIX: &[u8] = b"__z80asm__";

macro_rules! routines {
    ($($name:ident: $($file:literal)+ $(, $key:ident $(= $text:ident)?)*;)*) => {
        &[$((
            concat!("__z80asm__", stringify!($name)),
            concat!(
                "#define NAME __z80asm__", stringify!($name), "\n",
                $("#define ", stringify!($key), " ", $(stringify!($text),)? "\n",)*
                $(include_str!(concat!($file, ".asm")),)+
            ),
        )),*]
    };
}

/// Each name and source. Those for one instruction follow each other in the order of their operands' codes.
const ROUTINES: &[(&str, &str)] = routines! {
    adc_hl_bc: "sum", FIRST = adc, SECOND = adc, HIGH = b, LOW = c;
    adc_hl_de: "sum", FIRST = adc, SECOND = adc, HIGH = d, LOW = e;
    adc_hl_hl: "sum", FIRST = adc, SECOND = adc, HIGH = h, LOW = l;
    adc_hl_sp: "sum", FIRST = adc, SECOND = adc, HIGH = b, LOW = c, COPY_SP;
    sbc_hl_bc: "sum", FIRST = sbc, SECOND = sbc, HIGH = b, LOW = c;
    sbc_hl_de: "sum", FIRST = sbc, SECOND = sbc, HIGH = d, LOW = e;
    sbc_hl_hl: "sum", FIRST = sbc, SECOND = sbc, HIGH = h, LOW = l;
    sbc_hl_sp: "sum", FIRST = sbc, SECOND = sbc, HIGH = b, LOW = c, COPY_SP;
    sub_hl_bc: "sum", FIRST = sub, SECOND = sbc, HIGH = b, LOW = c, PAIR = bc, PLAIN_SUB;
    sub_hl_de: "sum", FIRST = sub, SECOND = sbc, HIGH = d, LOW = e, PAIR = de, PLAIN_SUB;
    sub_hl_hl: "sum", FIRST = sub, SECOND = sbc, HIGH = h, LOW = l, PAIR = hl, PLAIN_SUB;
    sub_hl_sp: "sum", FIRST = sub, SECOND = sbc, HIGH = b, LOW = c, COPY_SP;
    add_bc_a: "add_a", HIGH = b, LOW = c;
    add_de_a: "add_a", HIGH = d, LOW = e;
    add_hl_a: "add_a", HIGH = h, LOW = l;
    add_sp_d: "add_sp";
    call_hl: "call", PAIR = hl, SWAPPED = hl;
    call_ix: "call", PAIR = ix, SWAPPED = iy;
    call_iy: "call", PAIR = iy, SWAPPED = ix;
    ex_sp_hl: "exchange";
    ldi: "copy", STEP = inc;
    ldd: "copy", STEP = dec;
    ldir: "copy", STEP = inc, REPEAT;
    lddr: "copy", STEP = dec, REPEAT;
    cpi: "search", STEP = inc;
    cpd: "search", STEP = dec;
    cpir: "search", STEP = inc, REPEAT;
    cpdr: "search", STEP = dec, REPEAT;
    rl_bc: "shift", SHIFT = rla, FIRST = c, SECOND = b;
    rl_de: "shift", SHIFT = rla, FIRST = e, SECOND = d;
    rl_hl: "shift", SHIFT = rla, FIRST = l, SECOND = h;
    rr_bc: "shift", SHIFT = rra, FIRST = b, SECOND = c;
    rr_de: "shift", SHIFT = rra, FIRST = d, SECOND = e;
    rr_hl: "shift", SHIFT = rra, FIRST = h, SECOND = l;
    sra_bc: "shift", SHIFT = rra, FIRST = b, SECOND = c, SIGNED;
    sra_de: "shift", SHIFT = rra, FIRST = d, SECOND = e, SIGNED;
    sra_hl: "shift", SHIFT = rra, FIRST = h, SECOND = l, SIGNED;
    rrd: "digits" "result", RIGHT;
    rld: "digits" "result", LEFT;
    daa: "decimal" "result";
};

/// The source of the support routine whose one public name is `name`, such as `__z80asm__ldir`. It needs no other
/// routine, and is assembled for the lenient form of the CPU in the default [`Mode`](super::Mode), but for
/// `swaps_ix_iy`.
pub fn support_routine(name: &[u8]) -> Option<&'static str> {
    ROUTINES.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, source)| source)
}

pub(super) fn name(index: u8) -> &'static str {
    ROUTINES[usize::from(index)].0
}

/// The place in the list of a routine, by its name without the prefix.
pub(super) const fn index(short_name: Text) -> u8 {
    let mut index = 0;
    while index < ROUTINES.len() {
        let mut name = Text::new(ROUTINES[index].0);
        if name.strip_prefix(PREFIX) && name.is(short_name) {
            return index as u8;
        }
        index += 1;
    }
    short_name.reject()
}
