//! The customary names of Varvara's ports.

/// Each with the number of its first byte in the device.
type Ports = &'static [(u8, &'static str)];

#[rustfmt::skip]
const AUDIO: Ports = &[
    (0x0, "vector"), (0x2, "position"), (0x4, "output"), (0x8, "adsr"), (0xa, "length"), (0xc, "addr"), (0xe, "volume"),
    (0xf, "pitch"),
];

#[rustfmt::skip]
const FILE: Ports = &[
    (0x0, "vector"), (0x2, "success"), (0x4, "stat"), (0x6, "delete"), (0x7, "append"), (0x8, "name"), (0xa, "length"),
    (0xc, "read"), (0xe, "write"),
];

/// By the high digit of a port.
#[rustfmt::skip]
const DEVICES: [(&str, Ports); 13] = [
    ("System", &[
        (0x0, "vector"), (0x2, "expansion"), (0x4, "wst"), (0x5, "rst"), (0x6, "metadata"), (0x8, "r"), (0xa, "g"),
        (0xc, "b"), (0xe, "debug"), (0xf, "state"),
    ]),
    ("Console", &[(0x0, "vector"), (0x2, "read"), (0x7, "type"), (0x8, "write"), (0x9, "error")]),
    ("Screen", &[
        (0x0, "vector"), (0x2, "width"), (0x4, "height"), (0x6, "auto"), (0x8, "x"), (0xa, "y"), (0xc, "addr"),
        (0xe, "pixel"), (0xf, "sprite"),
    ]),
    ("Audio0", AUDIO), ("Audio1", AUDIO), ("Audio2", AUDIO), ("Audio3", AUDIO),
    ("", &[]),
    ("Controller", &[(0x0, "vector"), (0x2, "button"), (0x3, "key")]),
    ("Mouse", &[(0x0, "vector"), (0x2, "x"), (0x4, "y"), (0x6, "state"), (0xa, "scrollx"), (0xc, "scrolly")]),
    ("File0", FILE), ("File1", FILE),
    ("DateTime", &[
        (0x0, "year"), (0x2, "month"), (0x3, "day"), (0x4, "hour"), (0x5, "minute"), (0x6, "second"), (0x7, "dotw"),
        (0x8, "doty"), (0xa, "isdst"),
    ]),
];

pub fn name_of_port(port: u8) -> Option<String> {
    let (device, ports) = DEVICES.get(usize::from(port >> 4))?;
    ports.iter().find(|&&(number, _)| number == port & 0xf).map(|(_, name)| format!("{device}/{name}"))
}

/// By custom a device's name has a capital.
pub fn is_port_label(name: &[u8], value: i64) -> bool {
    u8::try_from(value).is_ok() && name.first().is_some_and(u8::is_ascii_uppercase)
}
