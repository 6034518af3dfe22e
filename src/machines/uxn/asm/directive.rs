//! What each token does. Uxntal has no statements: a token's first byte, its rune, says what it is.
//!
//! [`Parser::parse_token`] is the table of the runes, and [`Parser::backslash`] that of uxn38's extensions. Each row
//! hands the token to the part that does its work.

use super::calculation::{Calculation, SpecialStack};
use super::comment::skip_comment;
use super::context::{Context, Input, Reporter};
use super::deferred::Deferred;
use super::dialect::Dialect;
use super::expanded::{Items, Piece, SubAssemblyId};
use super::instruction::{self, Form};
use super::memory::{Depth, Emitter, emit_tile_row};
use super::names::{Action, Blocks, Definition, Exports, GluedBrackets, LabelId, Namespace, Origin, in_lower_case};
use super::padding::Padding;
use crate::object::Content;
use crate::source::{Edit, Result, Span};

/// One assembly, while its source is read.
pub struct Parser<'s> {
    emitter: Emitter,
    names: Namespace<'s>,
    deferred: Deferred,
    exports: Exports<'s>,
    glued_brackets: GluedBrackets,
    blocks: Blocks,
    padding: Padding,
    /// None for the main file.
    sub_assembly: Option<SubAssemblyId>,
}

/// What reading a source leaves for the later steps.
pub struct Parsed<'s> {
    pub emitter: Emitter,
    pub names: Namespace<'s>,
    pub deferred: Deferred,
    pub exports: Exports<'s>,
    pub glued_brackets: GluedBrackets,
}

impl<'s> Parser<'s> {
    pub fn new(emitter: Emitter, names: Namespace<'s>, sub_assembly: Option<SubAssemblyId>) -> Self {
        Self {
            emitter,
            names,
            deferred: Deferred::default(),
            exports: Exports::default(),
            glued_brackets: GluedBrackets::default(),
            blocks: Blocks::default(),
            padding: Padding::default(),
            sub_assembly,
        }
    }

    pub fn seek(&mut self, address: u32) {
        self.emitter.seek(address);
    }

    pub fn reserve_labels(&mut self, count: usize) {
        self.names.labels_mut().reserve(count);
    }

    pub fn finish(self, reporter: &mut Reporter) -> Parsed<'s> {
        let Self { mut emitter, names, deferred, exports, glued_brackets, .. } = self;
        emitter.refuse_open_inline(reporter);
        Parsed { emitter, names, deferred, exports, glued_brackets }
    }

    /// Takes the fast path as far as it goes, and gives the next token for [`Self::parse_token`].
    /// There is none at the end of the innermost file or macro.
    #[inline]
    pub fn emit_plain_tokens(&mut self, input: &mut Input<'s>) -> Option<&'s [u8]> {
        instruction::emit_plain_tokens(input, &mut self.emitter, self.names.macros().runes_off())
    }

    pub fn parse_token(
        &mut self,
        token: &'s [u8],
        context: &mut Context<'s>,
        stack: &mut SpecialStack,
        items: &mut Items<'s>,
    ) -> Result<()> {
        let rune = token[0];
        let rest = &token[1..];
        let runes_off = self.names.macros().runes_off();
        if let Some(emitted) = instruction::emit_plain_token(token, &mut self.emitter, runes_off, context) {
            return emitted;
        }
        context.input.refuse_false_space(token, runes_off)?;
        if runes_off.has(rune) {
            return self.bare_word(token, context);
        }
        if let Some(form) = Form::of_rune(rune) {
            return self.reference(form, rest, context);
        }
        match rune {
            b'(' => skip_comment(rest, context),
            b'#' => {
                let error = context.input.fault("is not a literal");
                Err(error.help("write two or four hex digits, in lower case").fix(in_lower_case(rest)))
            }
            b'|' => self.padding.pad_to(rest, &mut self.names, &mut self.emitter, context),
            b'$' => self.padding.pad_by(rest, &mut self.names, &mut self.emitter, context),
            b'@' => self.label(rest, context),
            b'&' => self.sublabel(rest, context),
            b'%' => self.names.macros_mut().define(rest, context),
            b'~' => context.input.include(rest),
            b'}' => self.close_lambda(rest, context),
            b'[' | b']' => self.bracket(token, context, stack, items),
            b'\\' => self.backslash(rest, context, stack, items),
            // In the modern dialect `^` may start a name, until the source has used expanded memory.
            b'^' if context.dialect == Dialect::Classic || !items.is_empty() => {
                items.add_sub_assembly(rest, self.emitter.memory().address(), self.sub_assembly, context)
            }
            _ => self.bare_word(token, context),
        }
    }

    /// A token that is a backslash and then `text`.
    fn backslash(
        &mut self,
        text: &'s [u8],
        context: &mut Context<'s>,
        stack: &mut SpecialStack,
        items: &mut Items<'s>,
    ) -> Result<()> {
        match *text {
            [b'\\', ..] => context.input.skip_line(),
            [b'0'..=b'9' | b'a'..=b'f', ..] => stack.push_number(text, &mut context.input)?,
            [b':', ref name @ ..] => self.push_label(name, stack, context)?,
            [b'@', ref name @ ..] => self.pop_label(name, stack, context)?,
            [b'_', ref commands @ ..] => {
                Calculation::new(stack, &mut self.emitter, Some(items), context).run(commands)?
            }
            [b'`', ..] => self.deferred.add_calculation(self.emitter.memory().address(), context)?,
            [b'.', ref name @ ..] => self.reference(Form::RawZeroPage, name, context)?,
            [b',', ref name @ ..] => self.reference(Form::RawRelative, name, context)?,
            [b'-', ref row @ ..] => emit_tile_row(row, Depth::OneBit, &mut self.emitter, context)?,
            [b'=', ref row @ ..] => emit_tile_row(row, Depth::TwoBits, &mut self.emitter, context)?,
            [b'~', ref path @ ..] => self.emitter.emit(context.input.file_bytes(path)?, Content::Data, context)?,
            [b'^', ref path @ ..] => items.add(Piece::File(context.input.file_bytes(path)?), context)?,
            [b'*', ref name @ ..] => {
                items.add(Piece::Label(name), context)?;
                self.emitter.refuse_inline("a label", &mut context.input)?;
            }
            [b'+', ref name @ ..] => self.exports.add(name, self.names.labels_mut(), context)?,
            [letter @ b'A'..=b'F', ref operand @ ..] => items.add_block(letter, operand, context)?,
            _ => return Err(context.input.fault("is not one of the forms that start with a backslash")),
        }
        Ok(())
    }

    /// A token that starts with `[` or `]`.
    fn bracket(
        &mut self,
        token: &'s [u8],
        context: &mut Context<'s>,
        stack: &mut SpecialStack,
        items: &mut Items<'s>,
    ) -> Result<()> {
        match *token {
            [_] => {}
            [b'[', b'^'] => self.emitter.open_inline(&mut context.input)?,
            [b']', b'^'] => items.add(Piece::Assembled(self.emitter.close_inline(context)?), context)?,
            [b']', b'['] => self.else_branch(context)?,
            [b'[', byte] if let Some(action) = Action::of(byte) => {
                let label = self.blocks.open_anonymous(self.names.labels_mut());
                self.act(action, label, stack, context)?;
            }
            [b']', byte] if let Some(action) = Action::of(byte) => {
                let label = self.blocks.close_anonymous(&mut context.input)?;
                self.act(action, label, stack, context)?;
            }
            _ if context.dialect == Dialect::Classic => self.bare_word(token, context)?,
            _ => self.glued_brackets.add(context),
        }
        Ok(())
    }

    /// A word with no rune that is not a plain token.
    fn bare_word(&mut self, word: &'s [u8], context: &mut Context<'s>) -> Result<()> {
        match self.names.macros().find(word) {
            Some(id) => context.input.call(id),
            None if word == b"BRK" => self.emitter.emit_break(context),
            None => self.reference(Form::Call, word, context),
        }
    }

    /// A reference to the label `name`, or to the end of a lambda that opens here.
    fn reference(&mut self, form: Form, name: &'s [u8], context: &mut Context<'s>) -> Result<()> {
        match name {
            [] => Err(context.input.fault("needs the name of a label after it")),
            [b'{', glued @ ..] => {
                let label = self.blocks.open_lambda(self.names.labels_mut());
                self.refer_to(label, form, context)?;
                refuse_text_after_brace(glued, &mut context.input)
            }
            _ => {
                let label = self.names.use_label(name, context)?;
                self.refer_to(label, form, context)
            }
        }
    }

    fn refer_to(&mut self, label: LabelId, form: Form, context: &mut Context) -> Result<()> {
        self.names.labels_mut().mark_used(label);
        self.deferred.add_reference(label, form, &mut self.emitter, context)
    }

    /// `}`
    fn close_lambda(&mut self, glued: &[u8], context: &mut Context) -> Result<()> {
        let label = self.blocks.close_lambda(&mut context.input)?;
        self.define_here(label, context.input.span(), context)?;
        refuse_text_after_brace(glued, &mut context.input)
    }

    /// `][` ends one block and starts another, which the first jumps over.
    fn else_branch(&mut self, context: &mut Context) -> Result<()> {
        let earlier = self.blocks.close_anonymous(&mut context.input)?;
        let later = self.blocks.open_anonymous(self.names.labels_mut());
        let jumped = self.refer_to(later, Form::Jump, context);
        let defined = self.define_here(earlier, context.input.span(), context);
        jumped.and(defined)
    }

    /// Does the work of one end of an anonymous block.
    fn act(&mut self, action: Action, label: LabelId, stack: &mut SpecialStack, context: &mut Context) -> Result<()> {
        match action {
            Action::Define => self.define_here(label, context.input.span(), context),
            Action::Refer(form) => self.refer_to(label, form, context),
            Action::Push => {
                self.names.labels_mut().mark_used(label);
                let value = self.names.value_now(label, context);
                stack.push_or_stand_in(value.map_err(|error| error.help("the block must open with `[@`")))
            }
        }
    }

    /// `@name`
    fn label(&mut self, name: &'s [u8], context: &mut Context) -> Result<()> {
        // A name file can be included as source, and it lists anonymous labels under such names.
        if name.starts_with(b"\\") {
            return Ok(());
        }
        let label = self.names.open_scope(name, context.dialect);
        self.padding.note_label(label, self.emitter.memory().address());
        self.define_here(label, context.input.span_of(name), context)
    }

    /// `&name`
    fn sublabel(&mut self, name: &[u8], context: &mut Context<'s>) -> Result<()> {
        let label = self.names.in_scope(name, context)?;
        self.padding.note_label(label, self.emitter.memory().address());
        self.define_here(label, context.input.span_of(name), context)
    }

    fn define_here(&mut self, label: LabelId, span: Span, context: &mut Context) -> Result<()> {
        self.names.labels_mut().define_at(label, self.emitter.memory().address(), span, &mut context.budget)?;
        self.emitter.refuse_inline("a label", &mut context.input)
    }

    /// `\:name`
    fn push_label(&mut self, name: &'s [u8], stack: &mut SpecialStack, context: &mut Context) -> Result<()> {
        let label = self.names.labels_mut().use_in_full(name, &mut context.input);
        stack.push_or_stand_in(self.names.value_now(label, context))
    }

    /// `\@name`. The label is defined even if the stack is empty, so that its uses are not errors too.
    fn pop_label(&mut self, name: &'s [u8], stack: &mut SpecialStack, context: &mut Context) -> Result<()> {
        let popped = stack.pop(&mut context.input);
        let value = *popped.as_ref().unwrap_or(&0);
        let definition = Definition { value, origin: Origin::Stack, span: context.input.span_of(name) };
        let labels = self.names.labels_mut();
        let label = labels.intern(name);
        labels.define(label, definition, &mut context.budget)?;
        popped?;
        Ok(())
    }
}

fn refuse_text_after_brace(glued: &[u8], input: &mut Input) -> Result<()> {
    if glued.is_empty() {
        return Ok(());
    }
    let edit = Edit::replace(input.span_of(glued), [b" ", glued].concat());
    Err(input.fault("has text after its brace").help("put a space there").fix(edit))
}
