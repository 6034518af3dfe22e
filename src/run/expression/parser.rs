//! From text to an expression. The core's parser knows the operators, and this knows the names and the functions.

use super::{ARITHMETIC, Access, Expression, lexer};
use crate::object::{Node, SymbolId, Unit};
use crate::run::source_map::SourceMap;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, counted, near_name_fix, quoted};
use crate::syntax::lexing::{check_tokens, double_quoted};
use crate::syntax::{Cursor, ExprParser, Grammar, Kind, Token, closing_bracket, span_of, split_at_commas};
use crate::target::system::{Properties, System};

const GRAMMAR: Grammar = Grammar { has_choice: true, arithmetic: ARITHMETIC, ..Grammar::like_c(-1) };
/// It bounds the depth of the tree too.
const TOKENS: Limit = Limit { max: 500, unit: "tokens in an expression" };
const FUNCTIONS: [&str; 8] = ["byte", "word", "long", "signed", "old", "sym", "wst", "rst"];

pub struct Parser<'a> {
    map: &'a SourceMap,
    properties: Properties,
    has_stacks: bool,
    pub variables: Vec<String>,
    /// The operand of each `old(...)` so far. Present for what a test expects, since only that follows a call.
    pub olds: Option<Vec<Expression>>,
}

impl<'a> Parser<'a> {
    pub fn new(map: &'a SourceMap, system: &dyn System) -> Self {
        let has_stacks = system.stacks().is_some();
        Self { map, properties: system.properties(), has_stacks, variables: Vec::new(), olds: None }
    }

    /// `text` stands at `place`.
    pub fn expression(&mut self, text: &str, place: Span) -> Result<Expression> {
        let tokens = lexer::tokens(text.as_bytes(), place);
        TOKENS.check(tokens.len() as u64, place)?;
        check_tokens(&tokens)?;
        self.parse(&tokens, place)
    }

    /// A symbol's exact name, or else an expression.
    pub fn place(&mut self, text: &str, place: Span) -> Result<Expression> {
        if let Some(address) = self.map.value_of(text.as_bytes()) {
            return Ok(Expression::Number(address));
        }
        // A name such as `draw/pixel` is more likely mistyped than meant as a division.
        let hint = near_name_fix(text.as_bytes(), self.map.names());
        self.expression(text, place).map_err(|error| error.hint(hint))
    }

    /// The index of a register.
    pub fn register(&self, name: &str, place: Span) -> Result<usize> {
        self.register_named(name.as_bytes()).ok_or_else(|| {
            let names = || self.properties.registers.iter().map(|register| register.name);
            let all = || format!("it has {}", Vec::from_iter(names()).join(", "));
            let error = Diagnostic::error(place, format!("this CPU has no register {}", quoted(name)));
            error.hint(near_name_fix(name.as_bytes(), names()).or_else(|| Some(all().into())))
        })
    }

    fn register_named(&self, name: &[u8]) -> Option<usize> {
        self.properties.registers.iter().position(|register| register.name.as_bytes() == name)
    }

    fn parse(&mut self, tokens: &[Token], place: Span) -> Result<Expression> {
        if tokens.is_empty() {
            return Err(Diagnostic::error(place, "an expression is missing here"));
        }
        // Each name and each call of a function becomes one token, whose value is its index among the terms.
        let mut terms = Vec::new();
        let mut outer = Vec::new();
        let mut rest = tokens;
        while let [first, after @ ..] = rest {
            rest = after;
            if first.kind != Kind::Name {
                outer.push(*first);
                continue;
            }
            outer.push(Token { value: terms.len() as i64, ..*first });
            if after.first().is_some_and(|next| next.kind == Kind::OpenParen) {
                let close =
                    closing_bracket(after).ok_or_else(|| Diagnostic::error(after[0].span, "this `(` is not closed"))?;
                terms.push(self.call(first, &after[1..close])?);
                rest = &after[close + 1..];
            } else {
                terms.push(self.name(first)?);
            }
        }
        let term = |token: &Token| match token.kind {
            Kind::Number => Ok(Node::Number(token.value)),
            Kind::Name => Ok(Node::Symbol(SymbolId::new(token.value as usize))),
            _ => Err(token.unexpected("a value")),
        };
        let mut cursor = Cursor::over(&outer);
        let tree = tree_of(ExprParser::default().parse(&GRAMMAR, &mut cursor, term)?, &terms);
        cursor.finish().map(|()| tree)
    }

    fn name(&self, token: &Token) -> Result<Expression> {
        let name = token.text;
        let variable = || self.variables.iter().position(|known| known.as_bytes() == name).map(Expression::Variable);
        let register = || self.register_named(name).map(Expression::Register);
        let measure = || match name {
            b"cycles" => Some(Expression::Cycles),
            b"skipped" if self.olds.is_some() && self.properties.return_places > 1 => Some(Expression::Skipped),
            _ => None,
        };
        let symbol = || self.map.value_of(name).map(Expression::Number);
        variable().or_else(register).or_else(measure).or_else(symbol).ok_or_else(|| {
            let variables = self.variables.iter().map(String::as_bytes);
            let registers = self.properties.registers.iter().map(|register| register.name.as_bytes());
            let hint = near_name_fix(name, variables.chain(registers).chain([&b"cycles"[..]]).chain(self.map.names()));
            let message = format!("{} is no variable, register or symbol", quoted(name));
            Diagnostic::error(token.span, message).hint(hint)
        })
    }

    fn call(&mut self, function: &Token, inside: &[Token]) -> Result<Expression> {
        let refuse = |why: &str| Diagnostic::error(function.span, format!("{} {why}", quoted(function.text)));
        let arguments = Vec::from_iter(split_at_commas(inside));
        let wanted = if function.text == b"signed" { 2 } else { 1 };
        if !FUNCTIONS.iter().any(|known| known.as_bytes() == function.text) {
            return Err(refuse("is no function").hint(near_name_fix(function.text, FUNCTIONS)));
        } else if inside.is_empty() || arguments.len() != wanted {
            return Err(refuse(&format!("takes {}", counted(wanted as u64, "argument"))));
        }
        let argument = |parser: &mut Self, index: usize| parser.parse(arguments[index], function.span);
        match (function.text, self.properties.unit) {
            (b"sym", _) => self.symbol(inside),
            (b"signed", _) => Ok(Expression::Signed(Box::new([argument(self, 0)?, argument(self, 1)?]))),
            (b"old", _) => {
                let mut olds = self
                    .olds
                    .take()
                    .ok_or_else(|| refuse("can stand only in what a test expects, and not in itself"))?;
                let index = olds.len();
                let parsed = argument(self, 0).map(|operand| olds.push(operand));
                self.olds = Some(olds);
                parsed.map(|()| Expression::Old(index))
            }
            (name @ (b"wst" | b"rst"), _) if self.has_stacks => {
                Ok(Expression::Stack { is_return_stack: name == b"rst", depth: Box::new(argument(self, 0)?) })
            }
            (b"wst" | b"rst", _) => Err(refuse("is for Uxn; this machine's stack is in memory")),
            (b"byte" | b"long", Unit::Word) => {
                Err(refuse("means nothing here, since addresses count words").help("write `word`"))
            }
            (name, unit) => {
                let bytes = match name {
                    b"byte" => 1,
                    b"word" => 2,
                    _ => 4,
                };
                Ok(Expression::Memory(Access::new(argument(self, 0)?, unit.count(bytes) as u32, self.properties)))
            }
        }
    }

    fn symbol(&self, argument: &[Token]) -> Result<Expression> {
        let name = double_quoted(Cursor::over(argument), lexer::escape)?;
        self.map.value_of(&name).map(Expression::Number).ok_or_else(|| {
            let error = Diagnostic::error(span_of(argument), format!("the program has no symbol {}", quoted(&name)));
            error.hint(near_name_fix(&name, self.map.names()))
        })
    }
}

fn tree_of(postfix: &[Node], terms: &[Expression]) -> Expression {
    fn take<const COUNT: usize>(stack: &mut Vec<Expression>) -> Box<[Expression; COUNT]> {
        stack.split_off(stack.len() - COUNT).try_into().expect("so many have been split off")
    }

    let mut stack = Vec::new();
    for &node in postfix {
        let tree = match node {
            Node::Number(value) => Expression::Number(value),
            Node::Symbol(index) => terms[index.index()].clone(),
            Node::Unary(op) => Expression::Unary(op, Box::new(stack.pop().expect("it has an operand"))),
            Node::Binary(op) => Expression::Binary(op, take(&mut stack)),
            Node::Choose => Expression::Choice(take(&mut stack)),
            Node::Here(_) => unreachable!("no term is that"),
        };
        stack.push(tree);
    }
    stack.pop().expect("an expression has a value")
}
