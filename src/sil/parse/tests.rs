//! Printing what was parsed gives the same text, for each instruction and for random types and modules.

use proptest::prelude::*;

use super::{ParseOptions, outline, read_module};
use crate::base::{Diagnostics, SourceMap};
use crate::sema::Sema;
use crate::sil::Op;
use crate::sil::print::{PrintOptions, print_module};
use crate::sil::syntax::{Hole, Piece};
use crate::types::Types;

/// The printed module, or the errors. There is no library, so each name is an external type.
fn reprint(text: &str) -> Result<String, Vec<String>> {
    let (types, sources, diagnostics) = (Types::default(), SourceMap::default(), Diagnostics::default());
    let sema = Sema::new(&types, &sources, &diagnostics);
    let options = ParseOptions { module_name: "main".into(), opaque_values: false };
    let module = read_module(outline(sources.add("test.sil", text.into())), &sema, &options);
    let printed = print_module(&module, &types, &sources, &PrintOptions { debug_info: true, ..Default::default() });
    if diagnostics.has_errors() {
        Err(diagnostics.take().into_iter().map(|it| it.message).collect())
    } else {
        Ok(printed)
    }
}

fn example(pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text, _) => (*text).to_owned(),
        Piece::Group { pieces, repeats } => example(pieces).repeat(1 + usize::from(*repeats)),
        Piece::Hole(hole) => example_for(*hole).to_owned(),
    };
    pieces.iter().map(text).collect()
}

fn example_for(hole: Hole) -> &'static str {
    match hole {
        Hole::Typed | Hole::Annotated | Hole::Yielded => "%0 : $A",
        Hole::Bare => "%0",
        Hole::TypedList => "%0 : $A, undef : $B",
        Hole::BareList => "%0, undef",
        Hole::ResultType => "$@convention(thin) () -> ()",
        Hole::AllocatedType | Hole::CalleeType | Hole::Type | Hole::SigilFormal => "$A",
        Hole::Formal => "B",
        Hole::Source => "A in ",
        Hole::Flags => "[strict] [align=8] ",
        Hole::Take => "[take] ",
        Hole::Word => "take_always",
        Hole::Int | Hole::Integer => "7",
        Hole::Float => "0x3FF",
        Hole::String => r#""a\n\"b\u{01}""#,
        Hole::Block => "bb1",
        Hole::Arguments | Hole::Tuple => "(%0 : $A)",
        Hole::Counts => " !true_count(3)",
        Hole::Field => "#A.x",
        Hole::Case => "#A.b!enumelt",
        Hole::Method => "#A.f!getter : (A) -> () -> B",
        Hole::Selector => "#A.f!foreign",
        Hole::Function => "@callee",
        Hole::Original => "@callee : $@convention(thin) () -> ()",
        Hole::Global => "@global",
        Hole::Subs => "<B, A>",
        Hole::Signature => "<τ_0_0 where τ_0_0 : P>",
        Hole::Variable => r#", var, name "x", argno 1, type $B, expr op_deref:op_tuple_fragment:$(A, B):1"#,
        Hole::Ownership => "@owned",
        Hole::Parameters => "[parameters 0 2]",
        Hole::Results => "[results 0]",
        Hole::Explicit => " as $B",
        Hole::Object => "%0 : $A, [tail_elems] %0 : $A",
        Hole::KeyPath => "<T> (root $T; stored_property #A.x : $B; tuple_element #1 : $T) <A> (%0)",
    }
}

fn instruction(op: Op) -> String {
    format!("{} {}", op.name(), example(op.syntax()))
}

/// A module with a function for each list of instructions.
fn module(functions: &[Vec<Op>]) -> String {
    let mut text = String::from("sil_global @global : $A\nsil @callee : $@convention(thin) () -> ()\n");
    for (index, ops) in functions.iter().enumerate() {
        let lines: String = ops.iter().map(|&op| format!("  {}\n", instruction(op))).collect();
        text += &format!(
            "sil @f{index} : $@convention(thin) (A) -> () {{\nbb0(%0 : $A):\n{lines}bb1:\n  unreachable\n}}\n"
        );
    }
    text
}

#[test]
fn each_instruction_prints_as_it_was_written() {
    for &op in Op::ALL {
        let (line, module) = (instruction(op), module(&[vec![op]]));
        let printed = reprint(&module).unwrap_or_else(|errors| panic!("{line}: {errors:?}"));
        assert!(printed.contains(&line), "{line} became\n{printed}");
    }
}

/// The text of a lowered type, as sil-opt would print it.
fn lowered_type() -> impl Strategy<Value = String> {
    let leaves =
        ["A", "T", "T.Element", "Builtin.Int64", "()", "any P", "@thick T.Type", "@thick any P.Type", "G<T, A>.B"];
    prop::sample::select(leaves.to_vec()).prop_map(String::from).prop_recursive(4, 24, 3, |inner| {
        let convention = prop::sample::select(vec!["@owned ", "@in_guaranteed ", "@noDerivative @inout ", ""]);
        let parameters =
            prop::collection::vec((convention, inner.clone()).prop_map(|(how, ty)| format!("{how}{ty}")), 0..3);
        let kind = prop::sample::select(vec!["@callee_guaranteed", "@noescape @async @callee_owned", "@convention(c)"]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(left, right)| format!("({left}, second: {right})")),
            inner.clone().prop_map(|field| format!("{{ var {field} }}")),
            (kind, parameters, inner.clone())
                .prop_map(|(kind, all, result)| format!("{kind} ({}) -> @out {result}", all.join(", "))),
            inner
                .prop_map(|result| format!("@yield_once @convention(thin) () -> (@yields @in {result}, @error any E)")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn a_type_prints_as_it_was_written(ty in lowered_type()) {
        let line = format!("sil @f : $@convention(thin) <T where T : P> (@in {ty}) -> ()\n");
        let printed = reprint(&line);
        prop_assert!(printed.as_ref().is_ok_and(|printed| printed.contains(&line)), "{printed:?}");
    }

    #[test]
    fn damaged_text_is_refused_or_prints_stably(at in 0.0..1.0, length in 0..12_usize, noise in "[ -~\nτ]{0,3}") {
        let mut text = include_str!("../../../sil-tests/parse/tables.sil").to_owned();
        let start = text.floor_char_boundary((at * text.len() as f64) as usize);
        text.replace_range(start..text.floor_char_boundary(start + length), &noise);
        if let Ok(printed) = reprint(&text) {
            prop_assert_eq!(reprint(&printed), Ok(printed));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(3), ..ProptestConfig::default() })]

    /// The modules are large enough to be read and printed by several threads.
    #[test]
    fn printing_then_parsing_changes_no_module(
        functions in prop::collection::vec(prop::collection::vec(prop::sample::select(Op::ALL), 1..6), 1..300),
    ) {
        let text = module(&functions);
        let printed = reprint(&text).map_err(|errors| TestCaseError::fail(errors.join("\n")))?;
        let mut rest = printed.as_str();
        for line in functions.iter().flatten().map(|&op| instruction(op)) {
            rest = rest.split_once(&line).ok_or_else(|| TestCaseError::fail(format!("{line} is lost")))?.1;
        }
        prop_assert_eq!(&reprint(&text.replace("%0", "%first").replace("bb1", "last")), &Ok(printed.clone()));
        prop_assert_eq!(reprint(&printed), Ok(printed));
    }
}
