//! The notation in which the instruction table gives each instruction's syntax.
//!
//! A template is the text that follows the opcode, with holes: see `HOLES`. `(? ... ?)` is optional, and `(* ... *)`
//! repeats. The holes take an instruction's operands and immediates in order. Spaces matter only to the printer.

use std::sync::LazyLock;

use super::Op;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Hole {
    /// An operand, with its type unless the dialect leaves that out.
    Typed,
    /// An operand that never has a type.
    Bare,
    /// An operand that always has a type.
    Annotated,
    TypedList,
    BareList,
    ResultType,
    /// The type that the result is the address of.
    AllocatedType,
    /// The type of the callee, which came earlier without it.
    CalleeType,
    Type,
    /// A formal type after `$`.
    SigilFormal,
    Formal,
    /// `T in `, the source of a cast, which Swift 5 left out.
    Source,
    /// Any attributes in brackets, each followed by a space.
    Flags,
    Take,
    /// A keyword that selects a variant.
    Word,
    Int,
    /// A literal of the result's type.
    Integer,
    Float,
    String,
    Block,
    /// What a branch passes, in parentheses, if anything.
    Arguments,
    /// Profile counts, such as `!true_count(3)`.
    Counts,
    Field,
    Case,
    /// A method and its formal type.
    Method,
    /// A method without its type.
    Selector,
    Function,
    /// A function with the type that it was declared with.
    Original,
    Global,
    Subs,
    Signature,
    /// What debug information says of a variable.
    Variable,
    Ownership,
    Parameters,
    Results,
    /// ` as $R`, which lowered SIL needs.
    Explicit,
    Tuple,
    Yielded,
    Object,
    KeyPath,
}

/// A longer spelling comes before its prefixes.
const HOLES: [(&str, Hole); 40] = [
    ("%t..", Hole::TypedList),
    ("%v..", Hole::BareList),
    ("%t", Hole::Typed),
    ("%v", Hole::Bare),
    ("%f", Hole::Annotated),
    ("$R", Hole::ResultType),
    ("$*R", Hole::AllocatedType),
    ("$C", Hole::CalleeType),
    ("$T", Hole::Type),
    ("$F", Hole::SigilFormal),
    ("<formal>", Hole::Formal),
    ("<source>", Hole::Source),
    ("<flags>", Hole::Flags),
    ("<take>", Hole::Take),
    ("<word>", Hole::Word),
    ("<int>", Hole::Int),
    ("<integer>", Hole::Integer),
    ("<float>", Hole::Float),
    ("<string>", Hole::String),
    ("<block>", Hole::Block),
    ("<arguments>", Hole::Arguments),
    ("<counts>", Hole::Counts),
    ("<field>", Hole::Field),
    ("<case>", Hole::Case),
    ("<method>", Hole::Method),
    ("<selector>", Hole::Selector),
    ("<function>", Hole::Function),
    ("<original>", Hole::Original),
    ("<global>", Hole::Global),
    ("<subs>", Hole::Subs),
    ("<signature>", Hole::Signature),
    ("<variable>", Hole::Variable),
    ("<ownership>", Hole::Ownership),
    ("<parameters>", Hole::Parameters),
    ("<results>", Hole::Results),
    ("<explicit>", Hole::Explicit),
    ("<tuple>", Hole::Tuple),
    ("<yielded>", Hole::Yielded),
    ("<object>", Hole::Object),
    ("<keypath>", Hole::KeyPath),
];

pub(super) enum Piece {
    /// Fixed text, and the tokens in it.
    Text(&'static str, Vec<&'static str>),
    Hole(Hole),
    Group {
        pieces: Vec<Piece>,
        repeats: bool,
    },
}

/// Marks an instruction whose result type was written with `as`.
pub(super) const EXPLICIT_MARK: &str = "as";

impl Op {
    pub(super) fn syntax(self) -> &'static [Piece] {
        static COMPILED: LazyLock<Vec<Vec<Piece>>> =
            LazyLock::new(|| Op::ALL.iter().map(|op| compile(op.row().syntax)).collect());
        &COMPILED[self as usize]
    }
}

fn compile(mut template: &'static str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while !template.is_empty() {
        let (piece, length) = leading_piece(template).unwrap_or_else(|| {
            let length =
                (1..template.len()).find(|&at| leading_piece(&template[at..]).is_some()).unwrap_or(template.len());
            (Piece::Text(&template[..length], tokens(&template[..length])), length)
        });
        pieces.push(piece);
        template = &template[length..];
    }
    pieces
}

/// The hole or group that a template starts with, and its length.
fn leading_piece(template: &'static str) -> Option<(Piece, usize)> {
    let group = [("(?", "?)", false), ("(*", "*)", true)].into_iter().find_map(|(open, close, repeats)| {
        let (inside, _) = template.strip_prefix(open)?.split_once(close)?;
        Some((Piece::Group { pieces: compile(inside), repeats }, open.len() + inside.len() + close.len()))
    });
    group.or_else(|| {
        HOLES.iter().find(|(text, _)| template.starts_with(text)).map(|&(text, hole)| (Piece::Hole(hole), text.len()))
    })
}

fn tokens(text: &'static str) -> Vec<&'static str> {
    let words = text.split_whitespace();
    words.flat_map(|word| word.split_inclusive(|it: char| it.is_ascii_punctuation() && it != '_')).collect()
}
