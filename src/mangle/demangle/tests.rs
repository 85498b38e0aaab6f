//! Names in running text, and names that are malformed or too costly to print.

use proptest::prelude::*;

use super::{Style, demangle, demangle_text};

#[test]
fn names_in_text_are_replaced_and_the_rest_is_kept() {
    let text = demangle_text("call @$s4main1fyS2dF, $sNotAName and sin", Style::Full);
    assert_eq!(text, "call @main.f(Swift.Double) -> Swift.Double, $sNotAName and sin");
}

#[test]
fn a_name_that_doubles_at_each_step_is_refused() {
    let doubling: String = ('B'..='Z').map(|last| format!("_A{last}tSg")).collect();
    assert_eq!(demangle(&format!("$sSiSgSg{doubling}N"), Style::Full), None);
}

#[test]
fn a_builtin_type_takes_no_number_among_the_substitutions() {
    let text = demangle("$s4main1fyyBw_AA1SVADtF", Style::Full);
    assert_eq!(text.as_deref(), Some("main.f(Builtin.Word, main.S, main.S) -> ()"));
}

#[test]
fn an_index_that_is_too_large_is_refused() {
    assert_eq!(demangle("$s4main1fyyFyycfU99999999999_", Style::Full), None);
}

#[test]
fn macro_expansions_read_as_swift_demangle_prints_them() {
    let names = [
        ("$s4main1SV1x7TrackedfMp0_", "peer macro @Tracked expansion #2 of x in main.S"),
        (
            "$s4main9stringifyfMf_3tmpfMu_",
            "unique name #1 of tmp in freestanding macro expansion #1 of stringify in main",
        ),
        (
            "$s4main0017actorsswift_yEEFcfMX28_33_9isolationfMf_",
            "freestanding macro expansion #1 of isolation in module main file actors.swift line 29 column 34",
        ),
    ];
    for (name, text) in names {
        assert_eq!(demangle(name, Style::Full).as_deref(), Some(text));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_name_gives_some_text_or_none(at in 2..70_usize, noise in "[a-zA-Z0-9_]{0,6}") {
        let mut name = String::from("$s4main5PointV13TangentVectorV16_Differentiation14DifferentiableAafGP4move2byyADQz_tFTW");
        name.replace_range(at..at + 2, &noise);
        prop_assert_ne!(demangle(&name, Style::Full), Some(String::new()));
    }
}
