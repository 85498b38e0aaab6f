//! Writes random Swift functions of two `Double`s. Every step is bounded, so that values stay near 1.

use std::fmt::Write;

/// The types and functions that the generated code uses, and the check that it ends with.
pub const PRELUDE: &str = include_str!("../Inputs/prelude.swift");

const DEEPEST_BLOCK: usize = 3;

pub struct Generator {
    state: u64,
    text: String,
    /// The `Double` constants and the indices in 0..<3 that are in scope.
    constants: Vec<String>,
    indices: Vec<String>,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, text: String::new(), constants: Vec::new(), indices: Vec::new(), names: 0 }
    }

    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A function named `name`, and a line that checks it.
    pub fn function(mut self, name: &str) -> String {
        self.constants = vec!["x".into(), "y".into()];
        let (x, y) = (self.literal(), self.literal());
        self.block(0, false);
        self.block(0, false);
        let (body, result) = (std::mem::take(&mut self.text), self.expression(2));
        format!(
            "func {name}(_ x: Double, _ y: Double) -> Double {{
var (u, v) = (x, 0.5 * y)
var a = [x, y, x * y]
var m = [[y, 0.3, x], [x - y, y, 0.7], [0.1, x, x]]
var p = Point(s: y, w: [x, 0.2, y])
var e = Figure.circle(x)
{body}return {result} + u + 0.7 * v + total(a) + 0.3 * total(m[1]) + p.s + p.w[2] + area(e)
}}
check(\"{name}\", {x}, {y}, {name})\n"
        )
    }

    fn literal(&mut self) -> String {
        format!("{}.{:03}", ["0", "-0", "1"][self.below(3)], 1 + self.below(999))
    }

    fn index(&mut self) -> String {
        let choice = self.below(2 + 2 * self.indices.len());
        match choice.checked_sub(2) {
            Some(at) if at % 2 == 0 => self.indices[at / 2].clone(),
            Some(at) => format!("({} + 1) % 3", self.indices[at / 2]),
            None => self.below(3).to_string(),
        }
    }

    fn variable(&mut self) -> String {
        match self.below(7) {
            0 | 1 => "u".into(),
            2 => "v".into(),
            3 => format!("a[{}]", self.index()),
            4 => format!("m[{}][{}]", self.index(), self.index()),
            5 => "p.s".into(),
            _ => format!("p.w[{}]", self.index()),
        }
    }

    fn array(&mut self) -> String {
        match self.below(3) {
            0 => "a".into(),
            1 => "p.w".into(),
            _ => format!("m[{}]", self.index()),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            let constant = self.below(self.constants.len());
            return if self.below(3) == 0 { self.constants[constant].clone() } else { self.variable() };
        }
        let (left, right, element) = (self.expression(depth - 1), self.expression(0), self.fresh("t"));
        match self.below(12) {
            0 => format!("0.5 * ({left} + {right})"),
            1 => format!("({} * {left} - 0.3 * {right})", self.literal()),
            2 | 3 => format!("sin({left} * {right})"),
            4 => format!("({left} / (2 + cos({right})))"),
            5 => format!("({} ? {left} : {right})", self.condition()),
            6 => format!("tanh(dot({}, {}))", self.array(), self.array()),
            7 => format!("sin({}.map {{ {element} in {element} * {right} }}.reduce(0, +))", self.array()),
            8 => format!("descend({left}, {right}, {})", self.index()),
            9 => format!("(positive({left}) ?? {right})"),
            10 => "tanh(area(e))".into(),
            _ => format!("p.mixed(with: {left})"),
        }
    }

    /// With an offset, so that the two sides are never equal.
    fn condition(&mut self) -> String {
        format!("{} < {} + 0.{}3707", self.variable(), self.variable(), self.below(4))
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").expect("a string can grow");
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) {
        let in_scope = self.constants.len();
        for _ in 0..=self.below(3) {
            if depth < DEEPEST_BLOCK && self.below(3) == 0 {
                self.compound_statement(depth + 1, is_in_loop);
            } else {
                let statement = self.simple_statement(is_in_loop);
                self.line(&statement);
            }
        }
        self.constants.truncate(in_scope);
    }

    fn simple_statement(&mut self, is_in_loop: bool) -> String {
        let (value, name) = (self.expression(2), self.fresh("c"));
        match self.below(14) {
            0 => format!("let {name} = {value}; {} += 0.2 * {name}", self.variable()),
            1 => format!("let {name} = {value}; nudge(&{}, by: {name})", self.variable()),
            2 => {
                self.constants.push(name.clone());
                format!("let {name} = {value}")
            }
            3 => format!("let {name} = {}; {} = {name}", self.array(), self.array()),
            4 => format!("let {name} = {value}; rotate(&{}, {name})", self.array()),
            5 => format!("{}.swapAt({}, {})", self.array(), self.index(), self.index()),
            6 => format!("e = {} ? .box({value}, u) : .circle(v)", self.condition()),
            7 => format!("let {name} = {{ (t: Double) in u = sin(u + t) }}; {name}({value}); {name}(v)"),
            8 if is_in_loop => format!("if {} {{ {} }}", self.condition(), ["break", "continue"][self.below(2)]),
            9 if is_in_loop => format!("if {} {{ return {value} }}", self.condition()),
            10 => "(u, v) = (v, u)".into(),
            _ => format!("{} = {value}", self.variable()),
        }
    }

    fn compound_statement(&mut self, depth: usize, is_in_loop: bool) {
        let (kind, name) = (self.below(5), self.fresh("i"));
        let (indices, constants) = (self.indices.len(), self.constants.len());
        let opening = match kind {
            0 | 1 => format!("if {} {{", self.condition()),
            2 => format!("for {name} in 0..<{} {{", ["3".into(), self.index()][self.below(2)]),
            3 => format!("var {name} = 3\nwhile {name} > 0 {{ {name} -= 1"),
            _ => format!("for {name} in {} {{", self.array()),
        };
        self.line(&opening);
        match kind {
            2 | 3 => self.indices.push(name),
            4 => self.constants.push(name),
            _ => {}
        }
        self.block(depth, is_in_loop || kind > 1);
        if kind == 1 {
            self.line("} else {");
            self.block(depth, is_in_loop);
        }
        self.line("}");
        self.indices.truncate(indices);
        self.constants.truncate(constants);
    }
}
