//! The source's text.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use super::classify::{Classification, mark};
use super::names::Names;
use crate::analysis::{Instruction, Reference};
use crate::source::{Result, limits};
use crate::target::decoder::{Decoder, Holds, Part, Pointer, Style, list};

const INDENT: &str = "        ";
const STATEMENT_COLUMNS: usize = 31;
const DATA_IN_A_LINE: usize = 8;
const STRING_IN_A_LINE: i64 = 64;
/// From this many on, equal statements are written once.
const MANY: usize = 16;
/// More equal units than this are padding, and as instructions could pass the assembler's limit on repeated lines.
const PADDING: usize = 0x1_0000;
/// The source of a larger image has no comments and short indents, so that it stays small enough to assemble.
const MOST_BYTES_WITH_COMMENTS: usize = 2 << 20;

struct Printer<'p> {
    classes: &'p Classification<'p>,
    names: &'p Names<'p>,
    decoder: &'p dyn Decoder,
    style: &'static Style,
    text: String,
}

pub fn source(command: &str, classes: &Classification, names: &Names, path: &Path) -> Result<String> {
    let decoder = &*classes.image.decoder;
    let mut printer = Printer { classes, names, decoder, style: decoder.style(), text: String::new() };
    [command].into_iter().chain(classes.image.caveat).for_each(|text| printer.comment(text));
    printer.blank_line();
    for (&address, name) in &names.constants {
        _ = writeln!(printer.text, "{}", decoder.constant(name, address));
    }
    for part in &classes.image.parts {
        printer.part(part, path)?;
    }
    printer.text.truncate(printer.text.trim_end().len());
    Ok(printer.text + "\n")
}

impl Printer<'_> {
    fn comment(&mut self, text: &str) {
        let [opening, closing] = self.style.comment;
        _ = writeln!(self.text, "{opening}{text}{closing}");
    }

    fn blank_line(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn directive(&mut self, text: &str) {
        for line in text.lines() {
            _ = writeln!(self.text, "{INDENT}{line}");
        }
    }

    fn statement(&mut self, text: &str, address: i64, remark: &str) {
        if self.classes.image.bytes.len() > MOST_BYTES_WITH_COMMENTS {
            _ = writeln!(self.text, " {text}");
        } else {
            _ = write!(self.text, "{INDENT}{text:STATEMENT_COLUMNS$} ");
            self.comment(format!("{}  {remark}", (self.style.address)(address)).trim_end());
        }
    }

    fn labels(&mut self, address: i64) {
        let Some(labels) = self.names.labels.get(&address) else { return };
        if self.classes.has(address, mark::FRESH) {
            self.blank_line();
        }
        for label in labels {
            label.directives.iter().for_each(|directive| self.directive(&format!("{directive} {}", label.name)));
            let [before, after] = self.style.label;
            _ = writeln!(self.text, "{before}{}{after}", label.name);
        }
    }

    fn part(&mut self, part: &Part, path: &Path) -> Result<()> {
        let Range { start: mut at, end } = part.addresses;
        self.blank_line();
        self.directive(&part.opening);
        while at < end {
            self.labels(at);
            let next_label = self.names.labels.range(at + 1..).next().map_or(end, |(&label, _)| label.min(end));
            while at < next_label {
                at += self.next(at..next_label, part.holds) as i64;
                limits::FILE_SIZE.check(self.text.len() as u64, path).map_err(|error| {
                    error.help("that is the size of the source, which could not be assembled; cut the file up")
                })?;
            }
        }
        if !self.classes.has(end, mark::STATEMENT) {
            self.labels(end);
        }
        self.directive(part.closing);
        Ok(())
    }

    /// Prints a line or a few for the start of `within`, which has no label inside, and gives their size.
    fn next(&mut self, within: Range<i64>, holds: Holds) -> usize {
        let classes = self.classes;
        let at = within.start;
        if classes.has(at, mark::STRING) {
            return self.string(within);
        }
        if let Some(pointer) = classes.has(at, mark::POINTER).then(|| classes.pointer(within.clone())).flatten() {
            return self.pointer(at, pointer);
        }
        let instruction = classes.has(at, mark::INSTRUCTION).then(|| classes.decode(within.clone())).flatten();
        match instruction {
            Some(instruction) => self.padding(within.clone()).unwrap_or_else(|| self.instruction(within, instruction)),
            None => self.data(within, holds),
        }
    }

    fn pointer(&mut self, at: i64, Pointer { size, target }: Pointer) -> usize {
        let text = match self.names.of_reference(Reference::Code(target)) {
            Some(name) => format!("{}{name}", self.style.pointer),
            None => self.decoder.data(&Vec::from_iter(self.classes.units(at..at + size as i64))),
        };
        self.statement(&text, at, "");
        size
    }

    fn string(&mut self, within: Range<i64>) -> usize {
        let Range { start, end } = within;
        let end = (start + 1..end).find(|&unit| self.classes.has(unit, mark::STATEMENT)).unwrap_or(end);
        let mut at = start;
        while at < end {
            // The zero at the end does not get a line to itself.
            let next = if end - at <= STRING_IN_A_LINE + 1 { end } else { at + STRING_IN_A_LINE };
            self.statement(&self.decoder.string(&Vec::from_iter(self.classes.units(at..next))), at, "");
            at = next;
        }
        (end - start) as usize
    }

    fn data(&mut self, within: Range<i64>, holds: Holds) -> usize {
        let classes = self.classes;
        let at = within.start;
        let is_data = |&(_, address): &(u16, i64)| classes.has(address, mark::DATA);
        let units = || classes.units(within.clone()).zip(at..).take_while(is_data).map(|(unit, _)| unit);
        let line: Vec<_> = units().take(DATA_IN_A_LINE).collect();
        let equal = || units().take_while(|&unit| unit == line[0]);
        let is_fill = holds == Holds::Nothing || equal().nth(MANY - 1).is_some();
        if is_fill && self.decoder.fill(1, line[0]).is_some() {
            let count = equal().count();
            self.statement(&self.decoder.fill(count, line[0]).unwrap_or_default(), at, "");
            return count;
        }
        self.statement(&self.decoder.data(&line), at, "");
        line.len()
    }

    /// Prints a very long run of equal units as one fill, if `within` starts with one, and gives its size.
    fn padding(&mut self, within: Range<i64>) -> Option<usize> {
        let at = within.start;
        let mut units = self.classes.units(within.clone());
        let first = units.next().filter(|_| within.end - at > PADDING as i64)?;
        // Two probes spare a shorter run from being counted at each of its instructions.
        let is_same_at = |offset| self.classes.units(at + offset as i64..within.end).next() == Some(first);
        if !is_same_at(PADDING) || !is_same_at(PADDING / 2) {
            return None;
        }
        let length = 1 + units.take_while(|&unit| unit == first).count();
        let mut ends = at + PADDING as i64..=at + length as i64;
        let end = ends.rfind(|&end| end == within.end || self.classes.has(end, mark::STATEMENT))?;
        self.statement(&self.decoder.fill((end - at) as usize, first)?, at, "");
        Some((end - at) as usize)
    }

    fn instruction(&mut self, within: Range<i64>, instruction: Instruction) -> usize {
        let classes = self.classes;
        let at = within.start;
        let size = instruction.size;
        let own = at..at + size as i64;
        let labels = instruction.references.map(|reference| self.names.of_reference(reference?));
        let text = self.decoder.instruction(classes.bytes(own.clone()), at, labels).expect("it has been decoded");
        let units = Vec::from_iter(classes.units(own));
        if !instruction.is_exact {
            self.statement(&self.decoder.data(&units), at, &text);
            return size;
        }
        let mut remark = list(&units, " ", self.style.content);
        for (reference, label) in instruction.references.into_iter().zip(labels) {
            if let (Some(Reference::Code(_)), Some(label)) = (reference, label)
                && !text.contains(label)
            {
                _ = write!(remark, "  to {label}");
            }
        }
        let count = self.copies(within, instruction);
        if count < MANY {
            self.statement(&text, at, &remark);
            return size;
        }
        match self.style.repetition {
            Some([opening, closing]) => {
                self.directive(&format!("{opening} {count}"));
                self.statement(&text, at, &remark);
                self.directive(closing);
            }
            None => self.statement(&vec![text; count].join(" "), at, ""),
        }
        count * size
    }

    /// How often `within` starts with its first instruction, up to as many as can be written at once.
    fn copies(&self, within: Range<i64>, instruction: Instruction) -> usize {
        let classes = self.classes;
        let own = |start: i64| start..start + instruction.size as i64;
        let is_a_copy = |&start: &i64| {
            own(start).end <= within.end
                && classes.has(start, mark::INSTRUCTION)
                && classes.bytes(own(start)) == classes.bytes(own(within.start))
                && classes.decode(start..within.end) == Some(instruction)
        };
        let most = if self.style.repetition.is_some() { usize::MAX } else { MANY };
        (within.start..).step_by(instruction.size).take_while(is_a_copy).take(most).count()
    }
}
