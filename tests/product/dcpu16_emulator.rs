//! The emulator's own tests, since the others trust it.

use crate::support::Sandbox;
use crate::support::dcpu16::*;

/// With `;` for a line's end, and a halt after it.
fn computer(source: &str) -> Computer {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", source.replace(';', "\n") + "\nsub pc, 1");
    sandbox.succeed("nos_link -l none --short-literals a.s");
    Computer::new(&sandbox.read("out.dcpu16"))
}

#[track_caller]
fn halted(mut computer: Computer) -> Computer {
    assert_eq!(computer.run(1_000_000), Stop::Halted);
    computer
}

#[test]
fn arithmetic_gives_its_result_ex_and_cycles() {
    #[rustfmt::skip]
    let rows: &[(u16, [u16; 3], [u16; 2], u64)] = &[
        // opcode, [b, a, EX], [b, EX], cycles
        (0x01, [1, 2, 7], [2, 7], 1),
        (0x02, [0xffff, 2, 7], [1, 1], 2),           (0x02, [1, 2, 7], [3, 0], 2),
        (0x03, [1, 2, 7], [0xffff, 0xffff], 2),      (0x03, [2, 1, 7], [1, 0], 2),
        (0x04, [0xffff, 3, 7], [0xfffd, 2], 2),      (0x05, [0xffff, 3, 7], [0xfffd, 0xffff], 2),
        (0x06, [7, 2, 7], [3, 0x8000], 3),           (0x06, [7, 0, 7], [0, 0], 3),
        (0x07, [0xfff9, 2, 7], [0xfffd, 0x8000], 3), (0x07, [0x8000, 0xffff, 7], [0x8000, 0], 3),
        (0x08, [0xfff9, 16, 7], [9, 7], 3),          (0x08, [5, 0, 7], [0, 7], 3),
        (0x09, [0xfff9, 16, 7], [0xfff9, 7], 3),
        (0x0a, [6, 3, 7], [2, 7], 1), (0x0b, [6, 3, 7], [7, 7], 1), (0x0c, [6, 3, 7], [5, 7], 1),
        (0x0d, [0x8001, 1, 7], [0x4000, 0x8000], 1), (0x0d, [0xffff, 64, 7], [0, 0], 1),
        (0x0e, [0x8001, 1, 7], [0xc000, 0x8000], 1), (0x0e, [0x8000, 99, 7], [0xffff, 0xffff], 1),
        (0x0f, [0x8001, 1, 7], [2, 1], 1),           (0x0f, [1, 17, 7], [0, 2], 1),
        (0x1a, [0xffff, 0, 1], [0, 1], 3),           (0x1a, [1, 2, 3], [6, 0], 3),
        (0x1b, [0, 0, 0xffff], [0xffff, 0xffff], 3), (0x1b, [5, 2, 0xffff], [2, 0], 3),
    ];
    for &(opcode, before, after, cycles) in rows {
        let mut computer = Computer::new(&(0x0020 | opcode).to_be_bytes());
        [computer.cpu.registers[B], computer.cpu.registers[A], computer.cpu.ex] = before;
        assert_eq!(computer.step(), None);
        let cpu = computer.cpu;
        assert_eq!(([cpu.registers[B], cpu.ex], cpu.cycles), (after, cycles), "{opcode:#x} of {before:x?}");
    }
}

#[test]
fn each_test_skips_unless_it_holds() {
    let tests = ["ifb", "ifc", "ife", "ifn", "ifg", "ifa", "ifl", "ifu"];
    for (operands, holding) in [("-2, 1", "ifc ifn ifg ifu"), ("1, -2", "ifc ifn ifa ifl"), ("3, 3", "ifb ife")] {
        let source: String = (0..8).map(|bit| format!("{} {operands}; bor a, 1 << {bit};", tests[bit])).collect();
        let bits = halted(computer(&source)).cpu.registers[A];
        assert_eq!(
            (0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| tests[bit]).collect::<Vec<_>>().join(" "),
            holding
        );
    }
}

#[test]
fn a_failed_test_skips_a_chain_without_evaluating_it() {
    let cpu = halted(computer("ife a, 1; ife push, 1000; set [1000], pop; set b, 5")).cpu;
    assert_eq!((cpu.sp, cpu.registers[B], cpu.cycles), (0, 5, 3 + 1 + 1 + 2));
}

#[test]
fn operand_a_comes_wholly_before_b() {
    let cpu = halted(computer(
        "set push, 7; set push, 8; set peek, pop; set [100], 1000; set x, pc; set 5, 6; set y, pick 0; add ex, -1",
    ))
    .cpu;
    assert_eq!((cpu.sp, cpu.memory[100], cpu.registers[X], cpu.registers[Y], cpu.ex), (0xffff, 1000, 7, 8, 0));
}

#[test]
fn copying_steps_i_and_j() {
    let cpu = halted(computer("set i, 100; set j, 200; set [j], 9; sti [i], [j]; sti a, a; std [i + 1], 4")).cpu;
    assert_eq!((cpu.load(100, 4), cpu.registers[I], cpu.registers[J]), (vec![9, 0, 0, 4], 101, 201));
}

#[test]
fn a_call_takes_its_target_before_it_pushes() {
    let cpu = halted(computer("set push, there; jsr pop; :back set b, 1; :there set a, pop; sub a, back")).cpu;
    assert_eq!((cpu.registers[A], cpu.registers[B], cpu.sp), (0, 0, 0));
}

#[test]
fn interrupts_are_dropped_or_wait_their_turn() {
    let source = "int 9; set a, 77; ias handler; iaq 1; int 1; int 2; set y, x; iaq 0; iag z; sub z, handler; \
                  sub pc, 1; :handler shl x, 4; bor x, a; rfi";
    assert_eq!(halted(computer(source)).cpu.registers, [77, 0, 0, 0x12, 0, 0, 0, 0]);
}

#[test]
fn faults_stop_the_processor() {
    assert_eq!(computer("iaq 1; :more int 1; set pc, more").run(9999), Stop::Fault(Fault::TooManyInterrupts));
    assert_eq!(computer("set a, 1; dat 0x18").run(9999), Stop::Fault(Fault::UnknownInstruction { address: 1 }));
    assert_eq!(computer(":more set a, 1; set pc, more").run(9999), Stop::OutOfTime);
}

#[test]
fn devices_are_counted_and_named() {
    let cpu = halted(computer("hwn z; hwq 1").with(Clock::default()).with(Drive::default())).cpu;
    assert_eq!(cpu.registers[A..=Z], [0x24c5, 0x4fd5, 0x000b, 0x7e91, 0x1eb3, 2]);
}

#[test]
fn the_display_shows_mapped_memory() {
    let source = "set b, 0x8000; hwi 0; set [b + 33], 0xf080 | 'x'; set a, 5; set b, 100; hwi 0; set a, 3; hwi 0";
    let mut computer = computer(source).with(Display::default());
    assert!(computer.screen(0).is_empty());
    let mut computer = halted(computer);
    assert_eq!(computer.screen(0)[..3], ["", " x", ""]);
    assert_eq!((computer.cpu.memory[115], computer.device::<Display>(0).border), (0xfff, 4));
}

#[test]
fn the_keyboard_buffers_and_interrupts() {
    let source = "ias key; set a, 3; set b, 1; hwi 0; :wait ifl z, 3; set pc, wait; \
                  set a, 1; hwi 0; set x, c; hwi 0; set y, c; hwi 0; set i, c; set a, 2; set b, 0x90; hwi 0; \
                  sub pc, 1; :key add z, 1; rfi";
    let mut computer = computer(source).with(Keyboard::default());
    assert_eq!(computer.run(100), Stop::OutOfTime);
    computer.device::<Keyboard>(0).type_text("a\n");
    computer.device::<Keyboard>(0).press(0x90);
    assert_eq!(halted(computer).cpu.registers[C..=I], [1, 0x61, Keyboard::RETURN, 3, 0]);
}

#[test]
fn the_clock_ticks_at_its_rate() {
    let source = "ias tick; set b, 6; hwi 0; set a, 2; hwi 0; set a, 1; :wait hwi 0; set pc, wait; :tick add z, 1; rfi";
    let mut computer = computer(source).with(Clock::default());
    computer.run(CYCLES_PER_SECOND + 100);
    assert_eq!((computer.cpu.registers[C], computer.cpu.registers[Z]), (10, 10));
}

/// Starts a transfer of sector 36, and leaves its start in I and the errors of all polls in J.
fn transfer(command: u16) -> Computer {
    computer(&format!(
        "set [0x1000], 7; set a, {command}; set x, 36; set y, 0x1000; hwi 0; set i, b; \
         set a, 0; :wait hwi 0; bor j, c; ife b, 3; set pc, wait"
    ))
}

#[test]
fn the_drive_seeks_and_moves_whole_sectors() {
    let mut disk = Disk::new(&[]);
    disk.words[36 * 512..][..513].fill(5);
    let mut reader = transfer(2).with(Drive::holding(disk));
    assert_eq!((reader.run(1668 + 2 * 240), reader.cpu.memory[0x1000]), (Stop::OutOfTime, 7));
    assert_eq!((reader.run(50), reader.cpu.load(0x11ff, 2)), (Stop::Halted, vec![5, 0]));
    assert_eq!(reader.device::<Drive>(0).reads, [36]);

    let mut writer = halted(transfer(3).with(Drive::holding(Disk::new(&[]))));
    assert_eq!(writer.device::<Drive>(0).eject().unwrap().words[36 * 512], 7);
}

#[test]
fn the_drive_reports_each_error() {
    let outcome = |computer| {
        let registers = halted(computer).cpu.registers;
        (registers[I], registers[B], registers[J])
    };
    let holding = |is_protected, bad_sectors| Drive::holding(Disk { is_protected, bad_sectors, ..Disk::new(&[]) });
    assert_eq!(outcome(transfer(2).with(Drive::default())), (0, 0, 2));
    assert_eq!(outcome(transfer(3).with(holding(true, vec![]))), (0, 2, 3));
    assert_eq!(outcome(transfer(2).with(holding(true, vec![36]))), (1, 2, 5));
    let mut interrupted = transfer(2).with(holding(false, vec![]));
    interrupted.run(100);
    interrupted.device::<Drive>(0).eject();
    assert_eq!(outcome(interrupted), (1, 0, 4));
}

#[test]
fn the_drive_interrupts_at_each_change() {
    let source = "ias change; set a, 1; set x, 1; hwi 0; set a, 2; set y, 0x1000; hwi 0; \
                  :wait ifl z, 2; set pc, wait; sub pc, 1; :change add z, 1; rfi";
    let cpu = halted(computer(source).with(Drive::holding(Disk::new(&[])))).cpu;
    assert!(cpu.cycles > 1668 && cpu.registers[Z] == 2);
}
