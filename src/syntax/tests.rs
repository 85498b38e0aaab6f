//! The values of literals, lazy bodies, and that no input makes the parser panic.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::ast::{DeclKind, ExprKind, StmtKind};
use super::parse_file;
use crate::base::{Diagnostics, SourceMap};

const SAMPLE: &str = include_str!("../../sil-tests/syntax/accepted.swift");

fn literal(source: &str) -> &'static str {
    let (sources, diagnostics) = (SourceMap::default(), Diagnostics::default());
    let file = parse_file(sources.add("test.swift", source.to_owned()), &diagnostics);
    assert_eq!(diagnostics.take(), []);
    let StmtKind::Expr(expr) = &file.items[0].kind else { panic!("{source} is no expression") };
    let (ExprKind::String(text) | ExprKind::Integer(text) | ExprKind::Float(text)) = expr.kind else {
        panic!("{source} is no literal")
    };
    text.as_str()
}

#[test]
fn literals_have_their_values() {
    assert_eq!(literal("-0x1_F"), "-0x1F");
    assert_eq!(literal("1_0.5e-3"), "10.5e-3");
    assert_eq!(literal(r#""a\t\"\u{e9}\\""#), "a\t\"é\\");
    assert_eq!(literal(r##"#"\n"\#n"#"##), "\\n\"\n");
    assert_eq!(literal("\"\"\"\n  a \\\n   b\n\n  \"c\"\n  \"\"\""), "a  b\n\n\"c\"");
    assert_eq!(literal("\"\"\"\n\"\"\""), "");
}

#[test]
fn a_library_body_is_parsed_when_it_is_first_asked_for() {
    let (sources, diagnostics) = (SourceMap::default(), Diagnostics::default());
    let source = "func f() { g(\"}\") /* } */\n let = 1 }\nfunc g() {}";
    let file = parse_file(sources.add_library("library.swift", source.to_owned()), &diagnostics);
    assert_eq!((file.items.len(), diagnostics.error_count()), (2, 0));
    let StmtKind::Decl(decl) = &file.items[0].kind else { panic!("expected a declaration") };
    let DeclKind::Function(function) = &decl.kind else { panic!("expected a function") };
    let block = function.body.as_ref().map(|body| body.block(&sources, &diagnostics));
    assert_eq!((block.map(|block| block.statements.len()), diagnostics.error_count()), (Some(1), 1));
}

/// The start and the length of a few bytes of the sample.
fn piece() -> impl Strategy<Value = (usize, usize)> {
    (0..SAMPLE.len(), 0..12_usize)
}

fn range(text: &str, (start, length): (usize, usize)) -> std::ops::Range<usize> {
    text.floor_char_boundary(start)..text.floor_char_boundary(start + length)
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_source_gets_located_errors(edits in prop::collection::vec((piece(), piece()), 1..6)) {
        let mut text = SAMPLE.to_owned();
        for (removed, inserted) in edits {
            text.replace_range(range(&text, removed), &SAMPLE[range(SAMPLE, inserted)]);
        }
        let (sources, diagnostics) = (SourceMap::default(), Diagnostics::default());
        parse_file(sources.add("test.swift", text), &diagnostics);
        for diagnostic in diagnostics.take() {
            prop_assert!(sources.locate(diagnostic.span).is_some());
        }
    }
}
