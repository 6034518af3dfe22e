//! Random programs must end the same however they are linked.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Sandbox;
use crate::support::dcpu16::*;

/// How many routines a run may enter, which bounds its recursion.
const FUEL: usize = 40;
const OVERLAYS: usize = 3;

/// Each index picks a routine of the whole program, so calls recurse and cross modules.
#[derive(Clone, Debug)]
enum Action {
    Mix(u16),
    AddArgument,
    Call(Index),
    CallIfOdd(Index),
    CallThroughTable([Index; 2]),
    SetHook(Index),
    CallHook,
    CompareHook(Index),
    /// A run of data with a label in its middle, which is read from its start.
    ReadTable([u16; 4]),
    /// Adds to the variable of a routine.
    Count(Index),
}

#[derive(Clone, Debug)]
enum Ending {
    Return,
    TailJump(Index),
    FallThrough,
}

#[derive(Clone, Debug)]
struct Module {
    routines: Vec<(Vec<Action>, Ending)>,
    /// From 1, or 0 if it is resident.
    overlay: usize,
}

fn module() -> impl Strategy<Value = Module> {
    let action = prop_oneof![
        prop_oneof![0..40u16, any::<u16>()].prop_map(Action::Mix),
        Just(Action::AddArgument),
        any::<Index>().prop_map(Action::Call),
        any::<Index>().prop_map(Action::CallIfOdd),
        any::<[Index; 2]>().prop_map(Action::CallThroughTable),
        any::<Index>().prop_map(Action::SetHook),
        Just(Action::CallHook),
        any::<Index>().prop_map(Action::CompareHook),
        any::<[u16; 4]>().prop_map(Action::ReadTable),
        any::<Index>().prop_map(Action::Count),
    ];
    let ending =
        prop_oneof![Just(Ending::Return), any::<Index>().prop_map(Ending::TailJump), Just(Ending::FallThrough)];
    (vec((vec(action, 0..5), ending), 1..5), 0..=OVERLAYS).prop_map(|(routines, overlay)| Module { routines, overlay })
}

/// With `;` for a line's end. A is the result, B is scratch, C gathers EX, and J is the fuel.
struct Writer {
    routines: usize,
    next_routine: usize,
}

impl Writer {
    fn module(&mut self, module: &Module) -> String {
        let mut code = String::new();
        let mut tables = String::new();
        let mut variables = String::new();
        for (actions, ending) in &module.routines {
            let number = self.next_routine;
            self.next_routine += 1;
            code += &format!(":f{number} xor c, ex; ife j, 0; set pc, pop; sub j, 1; mul a, 31; add a, {number};");
            variables += &format!(".data; :v{number} .word {number};");
            for (index, action) in actions.iter().enumerate() {
                code += &self.action(action, &format!("t{number}_{index}"), &mut tables);
            }
            code += &match ending {
                Ending::Return => "set pc, pop;".into(),
                Ending::TailJump(target) => format!("set pc, f{};", target.index(self.routines)),
                Ending::FallThrough => String::new(),
            };
        }
        format!("{code} set pc, pop; {tables} {variables}")
    }

    fn action(&self, action: &Action, table: &str, tables: &mut String) -> String {
        let pick = |index: &Index| index.index(self.routines);
        let call = |call: String| format!("set push, a; {call}; xor c, ex; xor a, pop;");
        match action {
            Action::Mix(value) => format!("mul a, 25173; adx a, {value};"),
            Action::AddArgument => "add a, pick 1;".into(),
            Action::Call(target) => call(format!("jsr f{}", pick(target))),
            Action::CallIfOdd(target) => call(format!("ifb a, 1; jsr f{}", pick(target))),
            Action::CallThroughTable([one, other]) => {
                *tables += &format!(".text; :{table} .word f{}, f{};", pick(one), pick(other));
                call(format!("set b, a; and b, 1; jsr [{table} + b]"))
            }
            Action::SetHook(target) => format!("set [hook], f{};", pick(target)),
            Action::CallHook => call("jsr [hook]".into()),
            Action::CompareHook(target) => format!("ife [hook], f{}; add x, 1;", pick(target)),
            Action::ReadTable([a, b, c, d]) => {
                *tables += &format!(":{table} .word {a}, {b}; :{table}_rest .word {c}, {d};");
                format!("set b, a; and b, 3; add a, [{table} + b];")
            }
            Action::Count(owner) => format!("add [v{0}], a; xor y, [v{0}];", pick(owner)),
        }
    }
}

/// The registers at the halt, and the size of the binary.
fn run(sandbox: &Sandbox, arguments: &str) -> ([u16; 8], [u16; 2], usize) {
    sandbox.succeed(&format!("nos_link main.s {arguments}"));
    let image = sandbox.read("out.dcpu16");
    let mut computer = Computer::new(&image);
    if arguments.contains("--overlay") {
        computer = computer.with(Drive::holding(Disk::new(&sandbox.read("out.disk"))));
    }
    assert_eq!(computer.run(10 * CYCLES_PER_SECOND), Stop::Halted, "{arguments}");
    (computer.cpu.registers, [computer.cpu.ex, computer.cpu.sp], image.len())
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn removal_and_overlays_change_no_result(modules in vec(module(), 2..8), has_short_literals: bool) {
        let sandbox = Sandbox::new();
        let main = format!(":main set j, {FUEL}; set push, 1; jsr f0; jsr [hook]; set z, pop; set pc, pop; :hook .word f1");
        sandbox.write("main.s", main.replace(';', "\n"));
        let mut writer = Writer { routines: modules.iter().map(|module| module.routines.len()).sum(), next_routine: 0 };
        let mut parts = vec![Vec::new(); 1 + OVERLAYS];
        for (index, module) in modules.iter().enumerate() {
            sandbox.write(format!("{index}.s"), writer.module(module).replace(';', "\n"));
            parts[module.overlay].push(format!("{index}.s"));
        }
        let overlays = parts[1..].iter().filter(|files| !files.is_empty()).map(|files| format!(" --overlay {}", files.join(",")));
let whole = parts.concat().join(" ");
let split = parts[0].join(" ") + &overlays.collect::<String>();
        let flags = if has_short_literals { "--short-literals" } else { "" };

        let (registers, specials, size) = run(&sandbox, &whole);
        for arguments in [format!("{flags} {split}"), format!("{flags} --gc {split}"), format!("{flags} --gc {whole}")] {
            let outcome = run(&sandbox, &arguments);
            prop_assert_eq!((outcome.0, outcome.1), (registers, specials), "{}", arguments);
            prop_assert!(outcome.2 <= size || arguments.contains("--overlay"));
        }
    }
}
