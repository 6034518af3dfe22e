//! The pager at work, and the examples.

use crate::support::case::read_cases;
use crate::support::dcpu16::*;
use crate::support::{Sandbox, in_checkout};

const PATIENCE: u64 = 30 * CYCLES_PER_SECOND;

/// With `;` for a line's end. The first source is resident, and each other is an overlay.
fn link(flags: &str, sources: &[&str]) -> (Computer, Disk) {
    let sandbox = Sandbox::new();
    let mut command = format!("nos_link {flags}");
    for (index, source) in sources.iter().enumerate() {
        sandbox.write(format!("{index}.s"), source.replace(';', "\n"));
        command += &format!(" {} {index}.s", if index == 0 { "" } else { "--overlay" });
    }
    sandbox.succeed(&command);
    (Computer::new(&sandbox.read("out.dcpu16")), Disk::new(&sandbox.read("out.disk")))
}

#[track_caller]
fn result(computer: &mut Computer) -> u16 {
    assert_eq!(computer.run(PATIENCE), Stop::Halted);
    computer.cpu.registers[A]
}

/// Leaves 0x121 in A. The second overlay has two sectors.
const NESTED: &[&str] = &[
    ":main set a, 0; jsr outer; set pc, pop",
    ":outer bor a, 0x100; jsr inner; bor a, 1; set pc, pop",
    ":inner bor a, [.far]; set pc, pop; .fill 509; :.far .word 0x20",
];

#[test]
fn each_case_ends_as_its_run_line_says() {
    let mut count = 0;
    for file in std::fs::read_dir(in_checkout("tests/cases/dcpu16")).unwrap() {
        for case in read_cases(&file.unwrap().path()) {
            for line in case.header_lines("# run: ") {
                let sandbox = case.run();
                let (disk, wanted) = line.split_once(", halts with A = ").unwrap();
                let drive =
                    if disk == "no disk" { Drive::default() } else { Drive::holding(Disk::new(&sandbox.read(disk))) };
                let mut computer = Computer::new(&sandbox.read("out.dcpu16")).with(drive);
                assert_eq!(format!("{:#06x}", result(&mut computer)), wanted, "{}", case.name);
                count += 1;
            }
        }
    }
    assert!(count >= 10);
}

#[test]
fn the_disk_is_found_among_other_devices_and_disks() {
    let (computer, disk) = link("", NESTED);
    let other = || link("", &[NESTED[0], NESTED[1], &NESTED[2].replace("0x20", "0x40")]).1;
    let mut computer = computer
        .with(Clock::default())
        .with(Drive::holding(other()))
        .with(Drive::default())
        .with(Drive::holding(Disk { is_protected: true, ..disk }))
        .with(Drive::holding(Disk { bad_sectors: vec![0], ..other() }))
        .with(Drive::holding(other()));
    assert_eq!(result(&mut computer), 0x121);
    assert_eq!(computer.device::<Drive>(1).reads, [0]);
    assert_eq!(computer.device::<Drive>(3).reads, [0, 1, 2, 3, 1]);
}

#[test]
fn a_missing_or_wrong_disk_is_fault_1() {
    assert_eq!(result(&mut link("", NESTED).0), 1);
    for word in 0..6 {
        let (computer, mut disk) = link("", NESTED);
        disk.words[word] ^= 1;
        assert_eq!(result(&mut computer.with(Drive::holding(disk))), 1);
    }
}

#[test]
fn a_failed_read_is_fault_2() {
    let (computer, disk) = link("", NESTED);
    assert_eq!(result(&mut computer.with(Drive::holding(Disk { bad_sectors: vec![3], ..disk }))), 2);

    let (computer, disk) =
        link("--gc", &[&format!("{}; :overlay_fault shl a, 8; :.on jmp .on", NESTED[0]), NESTED[1], NESTED[2]]);
    let mut computer = computer.with(Drive::holding(disk));
    while computer.device::<Drive>(0).reads.len() < 3 {
        assert_eq!(computer.step(), None);
    }
    computer.device::<Drive>(0).eject();
    assert_eq!(result(&mut computer), 0x200);
}

#[test]
fn exactly_the_depth_of_calls_may_be_open() {
    for (depth, wanted) in [(2, 0x121), (1, 3)] {
        let (computer, disk) = link(&format!("--overlay-depth {depth}"), NESTED);
        assert_eq!(result(&mut computer.with(Drive::holding(disk))), wanted);
    }
}

#[test]
fn an_overlay_is_read_only_when_another_is_in_the_window() {
    let (computer, disk) = link(
        "--overlay-depth 2",
        &[
            ":main jsr one; jsr one; jsr two; jsr two; jsr one; set pc, pop; :relay jsr leaf; set pc, pop",
            ":one jsr relay; set pc, pop; :leaf add a, 1; set pc, pop; .fill 506",
            "; ",
            ":two add a, 16; set pc, pop",
        ],
    );
    let mut computer = computer.with(Drive::holding(disk));
    assert_eq!(result(&mut computer), 0x23);
    assert_eq!(computer.device::<Drive>(0).reads, [0, 1, 2, 1]);
}

#[test]
fn an_old_error_of_the_drive_is_not_the_pagers() {
    let main = ":main set a, 2; set x, 5000; hwi 0; set a, 0; jsr outer; set pc, pop";
    let (computer, disk) = link("", &[main, NESTED[1], NESTED[2]]);
    assert_eq!(result(&mut computer.with(Drive::holding(disk))), 0x121);
}

#[test]
fn the_clock_and_the_drive_interrupt_while_paging() {
    let main = ":main ias count; set a, 0; set b, 1; hwi 0; set a, 2; hwi 0; set a, 1; set x, 2; hwi 1; \
                set a, 0; jsr outer; set x, [counts + 1]; set y, [counts + 2]; set pc, pop; \
                :count set push, ex; add [counts + a], 1; set ex, pop; rfi; :counts .fill 3";
    let (computer, disk) = link("", &[main, NESTED[1], NESTED[2]]);
    let mut computer = computer.with(Clock::default()).with(Drive::holding(disk));
    assert_eq!(result(&mut computer), 0x121);
    let cpu = computer.cpu;
    assert_eq!((u64::from(cpu.registers[X]), cpu.registers[Y]), (cpu.cycles * 60 / CYCLES_PER_SECOND, 2 * 5));
}

#[test]
fn the_pager_keeps_every_register_and_stays_within_16_words_of_stack() {
    let main = "jsr outer; :halt set pc, halt";
    for flags in ["-l none", "-l none --short-literals"] {
        let (computer, disk) = link(flags, &[main, ":outer jsr inner; set pc, pop", ":inner set pc, pop"]);
        let mut computer = computer.with(Drive::holding(disk));
        let registers = [11, 12, 13, 14, 15, 16, 17, 18];
        computer.cpu.registers = registers;
        computer.cpu.ex = 19;
        while computer.step().is_none() {
            // An interrupt may overwrite anything below SP at any time.
            let sp = computer.cpu.sp;
            computer.cpu.store(sp.wrapping_sub(4), &[0xdead; 4]);
            assert!(sp.wrapping_neg() <= 1 + 16 && computer.cpu.cycles < PATIENCE);
        }
        assert_eq!((computer.cpu.registers, computer.cpu.ex, computer.cpu.sp), (registers, 19, 0));
    }
}

#[test]
fn the_most_overlays_and_frames_fit_the_pagers_allowance() {
    let link_in_chain =
        |n| format!(":f{n} add a, 1; {} set pc, pop", if n < 253 { format!("jsr f{};", n + 1) } else { "".into() });
    let sources: Vec<_> =
        ["jsr f1; :halt set pc, halt".into()].into_iter().chain((1..=253).map(link_in_chain)).collect();
    let (computer, disk) =
        link("-l none --overlay-depth 4096", &sources.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(disk.words[3] <= 4 + 4 * 253 + (512 + 2 * 4096 + 2 * 253));
    assert_eq!(result(&mut computer.with(Drive::holding(disk))), 253);
}

#[test]
fn the_greeting_example_greets() {
    let sandbox = Sandbox::with_example("dcpu16");
    sandbox.succeed("polyasm build --short-literals hello.dasm");
    let mut computer = Computer::new(&sandbox.read("hello.bin")).with(Display::default()).with(Clock::default());
    result(&mut computer);
    assert_eq!(computer.screen(0)[..2], ["Hello, DCPU-16!", ""]);
}

#[test]
fn the_paging_example_is_larger_than_memory_and_runs() {
    let sandbox = Sandbox::with_example("dcpu16");
    let modules = "paged.dasm console.dasm sums.dasm squares.dasm noise.dasm";
    assert!(sandbox.fail(&format!("polyasm build --short-literals {modules}"), 1).contains("past the last address"));
    let source = sandbox.read_text("paged.dasm");
    let command = &source[source.find("polyasm build").unwrap()..];
    let removed = sandbox.succeed(&command[..command.find("\n\n").unwrap()].replace("\\\n;", ""));
    assert!(removed.starts_with("removed clear_screen console.dasm:"));

    let drive = Drive::holding(Disk::new(&sandbox.read("paged.disk")));
    let mut computer = Computer::new(&sandbox.read("paged.bin")).with(Display::default()).with(drive);
    result(&mut computer);
    let sum = (1..=12_000u32).sum::<u32>() as u16;
    let squares = (1..=8000u64).map(|n| n * n).sum::<u64>() as u16;
    let noise = (0..7000).fold(sum, |x, _| x.wrapping_mul(25_173).wrapping_add(13_849));
    let lines = [format!("sum     {sum:04x}"), format!("squares {squares:04x}"), format!("noise   {noise:04x}")];
    assert_eq!(computer.screen(0)[..3], lines);
}

#[test]
fn the_map_gives_an_overlay_one_section_and_each_label_its_own() {
    let sandbox = Sandbox::with_example("dcpu16");
    let overlays = "--overlay sums.dasm,squares.dasm --overlay noise.dasm";
    sandbox.succeed(&format!("polyasm build --short-literals paged.dasm console.dasm {overlays} --map out.map"));
    let map = sandbox.read_text("out.map");
    let rows = |name| map.lines().filter(|row| row.split_whitespace().last() == Some(name)).collect::<Vec<_>>();
    assert_eq!(rows("overlay1").len(), 1, "{map}");
    assert!(rows("main")[0].contains(" text "), "{map}");
}
