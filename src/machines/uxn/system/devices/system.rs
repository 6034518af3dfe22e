//! The System device: expanded memory, the stack pointers, the colours, and the program's status.

use super::{Bus, Ports};
use crate::machines::uxn::isa::effect::{RETURN_STACK, WORKING_STACK};
use crate::machines::uxn::system::cpu::Cpu;
use crate::machines::uxn::system::memory::Expansion;
use crate::target::system::Colour;

pub const DEVICE: u8 = 0x00;
const EXPANSION: u8 = 0x02;
const WORKING_DEPTH: u8 = 0x04;
const RETURN_DEPTH: u8 = 0x05;
const RED: u8 = 0x08;
const GREEN: u8 = 0x0a;
const BLUE: u8 = 0x0c;
const DEBUG: u8 = 0x0e;
pub const STATE: u8 = 0x0f;

pub fn read(port: u8, cpu: &Cpu) -> Option<u8> {
    match port {
        WORKING_DEPTH => Some(cpu.depths[WORKING_STACK]),
        RETURN_DEPTH => Some(cpu.depths[RETURN_STACK]),
        _ => None,
    }
}

pub fn write(port: u8, ports: &Ports, expansion: &mut Expansion, bus: &mut Bus) -> usize {
    match port {
        _ if port == EXPANSION + 1 => return expansion.run_command(ports.short(EXPANSION), &mut bus.ram),
        WORKING_DEPTH => bus.cpu.set_depth(WORKING_STACK, ports[port]),
        RETURN_DEPTH => bus.cpu.set_depth(RETURN_STACK, ports[port]),
        DEBUG => {
            let text = format!("WST {}\nRST {}\n", top_of(bus.cpu, WORKING_STACK), top_of(bus.cpu, RETURN_STACK));
            text.bytes().for_each(|byte| bus.world.print_error(byte));
            return text.len();
        }
        _ => {}
    }
    0
}

/// The top eight bytes, with a bar at the stack's bottom, and then its depth.
fn top_of(cpu: &Cpu, stack: usize) -> String {
    let depth = cpu.depths[stack];
    let bytes = (1..=8).rev().map(|below| {
        let index = depth.wrapping_sub(below);
        format!("{:02x}{}", cpu.stacks[stack][usize::from(index)], if index == u8::MAX { '|' } else { ' ' })
    });
    format!("{}<{depth:02x}", String::from_iter(bytes))
}

/// Each channel's short has a hex digit for each of the four colours.
pub fn palette(ports: &Ports) -> [Colour; 4] {
    [12, 8, 4, 0].map(|shift| [RED, GREEN, BLUE].map(|channel| (ports.short(channel) >> shift & 0xf) as u8 * 0x11))
}
