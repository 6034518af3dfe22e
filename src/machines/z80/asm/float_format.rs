//! The floating-point formats of z88dk's libraries.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub name: &'static str,
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    /// A rounded mantissa, low byte first, whose top bit is the sign; then the exponent; all between zero bytes.
    Signed {
        zeros_before: usize,
        bits: u32,
        bias: i32,
        zeros_after: usize,
    },
    Am9511,
    Sinclair {
        has_integers: bool,
    },
    Half,
    Single,
    Double,
}

const fn format(name: &'static str, layout: Layout) -> FloatFormat {
    FloatFormat { name, layout }
}

const fn signed(bits: u32) -> Layout {
    Layout::Signed { zeros_before: 0, bits, bias: 128, zeros_after: 0 }
}

impl FloatFormat {
    pub const DEFAULT: Self = Self::ALL[0];
    pub const ALL: [Self; 13] = [
        format("genmath", signed(40)),
        format("math48", signed(40)),
        format("z80", signed(40)),
        format("mbfs", signed(24)),
        format("mbf40", Layout::Signed { zeros_before: 0, bits: 32, bias: 128, zeros_after: 1 }),
        format("mbf64", signed(56)),
        format("z88", Layout::Signed { zeros_before: 1, bits: 32, bias: 127, zeros_after: 0 }),
        format("am9511", Layout::Am9511),
        format("zx81", Layout::Sinclair { has_integers: false }),
        format("zx", Layout::Sinclair { has_integers: true }),
        format("ieee16", Layout::Half),
        format("ieee32", Layout::Single),
        format("ieee64", Layout::Double),
    ];

    /// In any case. An error lists the formats.
    pub fn named(name: &[u8]) -> Result<Self, String> {
        Self::ALL.into_iter().find(|format| format.name.as_bytes().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = Self::ALL.map(|format| format.name).join(", ");
            format!("unknown floating-point format {}; choose from: {known}", crate::source::quoted(name))
        })
    }

    pub fn symbol(self) -> Vec<u8> {
        [b"__FLOAT_", self.name.to_ascii_uppercase().as_bytes(), b"__"].concat()
    }

    /// Nothing if the exponent does not fit.
    pub fn encode(self, value: f64) -> Option<Vec<u8>> {
        let sign = u64::from(value < 0.0);
        let exponent_byte = |exponent: i32| u8::try_from(exponent).ok().filter(|&byte| byte != 0);
        let with_sign = |mantissa: u64, bits: u32| mantissa & !(1 << (bits - 1)) | sign << (bits - 1);
        Some(match self.layout {
            Layout::Single => (value as f32).to_le_bytes().to_vec(),
            Layout::Double => value.to_le_bytes().to_vec(),
            _ if value == 0.0 => vec![0; self.encode(1.0)?.len()],
            Layout::Signed { zeros_before, bits, bias, zeros_after } => {
                let (mantissa, exponent) = rounded(value, bits);
                let mantissa = &with_sign(mantissa, bits).to_le_bytes()[..bits as usize / 8];
                [&[0][..zeros_before], mantissa, &[exponent_byte(exponent + bias)?], &[0][..zeros_after]].concat()
            }
            Layout::Am9511 => {
                let (mantissa, exponent @ -64..=63) = rounded(value, 24) else { return None };
                (mantissa as u32 | (exponent as u32 & 0x7f) << 24 | (sign as u32) << 31).to_le_bytes().to_vec()
            }
            Layout::Sinclair { has_integers: true } if value.fract() == 0.0 && value.abs() <= 65535.0 => {
                let [low, high, extension, _] = (value as i32).to_le_bytes();
                vec![0, extension, low, high, 0]
            }
            Layout::Sinclair { .. } => {
                let (mantissa, exponent) = split(value);
                [&[exponent_byte(exponent + 128)?], &with_sign(mantissa >> 32, 32).to_be_bytes()[4..]].concat()
            }
            Layout::Half => {
                let (mantissa, exponent @ -13..=16) = rounded(value, 16) else { return None };
                ((sign << 15 | ((exponent + 14) as u64) << 10 | mantissa >> 5 & 0x3ff) as u16).to_le_bytes().to_vec()
            }
        })
    }
}

/// The magnitude as a fraction of 64 bits, from a half up to one, and a power of two.
/// Subnormals and infinities come out with exponents that no format but IEEE's has.
fn split(value: f64) -> (u64, i32) {
    (value.to_bits() << 11 | 1 << 63, (value.to_bits() >> 52 & 0x7ff) as i32 - 1022)
}

/// The same with a fraction of `bits`, rounded half up.
fn rounded(value: f64, bits: u32) -> (u64, i32) {
    let (fraction, exponent) = split(value);
    let mantissa = ((fraction >> (63 - bits)) + 1) >> 1;
    if mantissa >> bits == 0 { (mantissa, exponent) } else { (mantissa >> 1, exponent + 1) }
}
