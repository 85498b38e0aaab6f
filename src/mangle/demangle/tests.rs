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

proptest! {
    #[test]
    fn a_damaged_name_gives_some_text_or_none(at in 2..70_usize, noise in "[a-zA-Z0-9_]{0,6}") {
        let mut name = String::from("$s4main5PointV13TangentVectorV16_Differentiation14DifferentiableAafGP4move2byyADQz_tFTW");
        name.replace_range(at..at + 2, &noise);
        prop_assert_ne!(demangle(&name, Style::Full), Some(String::new()));
    }
}
