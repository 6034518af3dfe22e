//! Z80 programs on an emulator that we did not write, and the files and tools round them.

use ez80::{Cpu, Machine, Reg8, Reg16};

use crate::support::{Sandbox, in_checkout};

struct Memory(Vec<u8>);

impl Machine for Memory {
    fn peek(&self, address: u32) -> u8 {
        self.0[address as usize]
    }

    fn poke(&mut self, address: u32, value: u8) {
        self.0[address as usize] = value;
    }

    fn use_cycles(&self, _: i32) {}

    fn port_in(&mut self, port: u16) -> u8 {
        panic!("a read of port {port:#x}")
    }

    fn port_out(&mut self, port: u16, _: u8) {
        panic!("a write to port {port:#x}")
    }
}

fn loaded(image: &[u8], address: u16) -> (Cpu, Memory) {
    let mut cpu = Cpu::new_z80();
    let mut machine = Memory(vec![0; 0x1_0000]);
    image.iter().zip(address..).for_each(|(&byte, address)| machine.poke(address.into(), byte));
    cpu.state.set_pc(address.into());
    cpu.registers().set16(Reg16::SP, 0xff00);
    (cpu, machine)
}

fn run_to(cpu: &mut Cpu, machine: &mut Memory, address: u16) {
    let arrives = (0..1_000_000).any(|_| {
        cpu.execute_instruction(machine);
        cpu.state.pc() == u32::from(address)
    });
    assert!(arrives, "the program never comes to {address:#x}");
}

#[test]
fn the_example_greets_under_cp_m() {
    const BDOS: u16 = 5;
    let sandbox = Sandbox::with_example("z80");
    sandbox.succeed("polyasm build hello.z80 -o hello.com");
    let (mut cpu, mut machine) = loaded(&sandbox.read("hello.com"), 0x100);
    let mut printed = Vec::new();
    machine.poke(BDOS.into(), 0xc9);
    loop {
        run_to(&mut cpu, &mut machine, BDOS);
        let registers = cpu.registers();
        match registers.get8(Reg8::C) {
            2 => printed.push(registers.get8(Reg8::E)),
            9 => printed.extend(
                (registers.get16(Reg16::DE)..).map(|at| machine.peek(at.into())).take_while(|&byte| byte != b'$'),
            ),
            _ => break,
        }
    }
    assert_eq!(printed, b"Hello, Z80!\r\n321");
}

#[test]
fn a_relocatable_binary_runs_at_any_address() {
    // More than 255 relocations, one far from the last, and one in a section that lies further on.
    let source = "
start:  jp walk
        defs 300
        section data
cell:   defw 0
first:  defw start
        section code
walk:   ld (cell),hl
        rept 300
        call step
        endr
        ld hl,(first)
        ld (0),hl
        ld hl,(cell)
        jp 2
step:   inc de
        ret";
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", source).succeed("z80asm -b -R a.asm");
    let image = sandbox.read("a.bin");
    let header = 77 + u16::from_le_bytes([image[75], image[76]]);
    for address in [0x1234, 0x80ff] {
        let (mut cpu, mut machine) = loaded(&image, address);
        // The second entry must not relocate again.
        for _ in 0..2 {
            let given = [
                (Reg16::AF, 0x1100),
                (Reg16::BC, 0x2233),
                (Reg16::HL, 0x4455),
                (Reg16::IX, 0x6677),
                (Reg16::IY, address),
                (Reg16::SP, 0xff00),
            ];
            given.iter().chain(&[(Reg16::DE, 7)]).for_each(|&(pair, value)| cpu.registers().set16(pair, value));
            cpu.state.set_pc(address.into());
            run_to(&mut cpu, &mut machine, 2);
            assert_eq!(given.map(|(pair, _)| (pair, cpu.registers().get16(pair))), given);
            assert_eq!(
                (cpu.registers().get16(Reg16::DE), u16::from_le_bytes([machine.peek(0), machine.peek(1)])),
                (307, address + header)
            );
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_output() {
    let build = |jobs| {
        let sandbox = Sandbox::new();
        for index in 0..40 {
            let counters = ["", "local x\nx: call gtu,x", "defvars -1 { v ds.w 3 }\ndefw v", "defvars 9 { w ds.b 1 }"];
            sandbox.write(
                format!("m{index:02}.asm"),
                format!("section s{}\ncpi ({})\nld b,(5)\n{}", index % 3, 200 + index, counters[index % 4]),
            );
        }
        let output = sandbox.run(&format!("POLYASM_JOBS={jobs} z80asm -m8080 -b -m -oall.bin *.asm"));
        assert!(output.status.success() && !output.stderr.is_empty());
        (output.stderr, ["all.bin", "all.map", "m37.o", "m38.o"].map(|name| sandbox.read(name)))
    };
    assert!(build(1) == build(4));
}

#[test]
fn stored_objects_and_libraries_still_link() {
    let sandbox = Sandbox::new();
    for name in ["z80-main.o", "z80-parts.lib"] {
        sandbox.write(name, std::fs::read(in_checkout("tests/samples").join(name)).unwrap());
    }
    sandbox.succeed("polyasm build --target z80 z80-main.o z80-parts.lib -o out.bin");
    assert_eq!(sandbox.read("out_code.bin"), [0xcd, 0x05, 0x80, 0x18, 0xfb, 0x3e, 0x2a, 0xc9]);
}

#[test]
fn no_damage_to_an_object_or_a_library_crashes_the_link() {
    let sandbox = Sandbox::new();
    let sample = |name| std::fs::read(in_checkout("tests/samples").join(name)).unwrap();
    let files = [("a.o", sample("z80-main.o")), ("b.lib", sample("z80-parts.lib"))];
    for (name, bytes) in &files {
        files.iter().for_each(|(name, bytes)| _ = sandbox.write(name, bytes));
        for (at, word) in (8..bytes.len()).step_by(4).zip([i32::MAX, -2, 1, i32::MIN, 3].into_iter().cycle()) {
            sandbox.write(name, [&bytes[..at], &word.to_le_bytes(), &bytes[at + 4..]].concat());
            let output = sandbox.run("z80asm -b -m -reloc-info -lb a.o");
            assert!(matches!(output.status.code(), Some(0 | 1)), "{name}, {word} at {at}: {output:?}");
        }
        sandbox.write(name, &bytes[..bytes.len() - 5]);
        assert!(sandbox.fail("z80asm -b -lb a.o", 1).contains(&format!("{name}: error: cannot read")));
    }
}

#[test]
fn a_missing_outside_program_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", "nop").write("b.asm.m4", "nop");
    assert!(sandbox.fail("PATH=nowhere z80asm b.asm.m4", 1).contains("cannot run m4"));
    assert!(sandbox.fail("PATH=nowhere z80asm +zx a.asm", 1).contains("cannot run z88dk-appmake"));
}

#[test]
fn the_banner_names_the_version_of_z88dk_that_makefiles_look_for() {
    let banner = Sandbox::new().succeed("z80asm");
    let version = banner.lines().find_map(|line| line.strip_prefix("Z80 Macro Assembler ")).expect(&banner);
    assert!(version.starts_with("25679-"), "{version}");
}

#[test]
fn an_object_that_is_up_to_date_is_not_written_again() {
    let sandbox = Sandbox::new();
    let written_at = || std::fs::metadata(sandbox.path("a.o")).unwrap().modified().unwrap();
    sandbox.write("a.asm", "defb SPEED").succeed("z80asm -d -DSPEED=1 a.asm");
    let later = written_at() + std::time::Duration::from_secs(3600);
    std::fs::File::options().write(true).open(sandbox.path("a.o")).unwrap().set_modified(later).unwrap();
    sandbox.succeed("z80asm -d -DSPEED=1 a.asm");
    assert_eq!(written_at(), later);
    sandbox.succeed("z80asm -d -b -DSPEED=2 a.asm");
    assert_eq!(sandbox.read("a.bin"), [2]);
}
