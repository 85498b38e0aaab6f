//! Runs the verifier, and reports a defect as the input's fault or as adc's.

use super::compilation::Compilation;
use super::process::{Outcome, Stop};
use crate::base::{OrderedMap, Severity, Span};
use crate::mangle::demangle::display_name;
use crate::sil::print::print_instructions;
use crate::sil::{FuncId, Module, Stage};
use crate::types::SignatureId;
use crate::verify::{self, Defect};

#[derive(Clone, Copy)]
pub(super) struct Verifier<'a> {
    compilation: &'a Compilation,
    /// The input had wrong derivative types, which passes cannot be blamed for.
    excuses_derivative_types: bool,
}

impl<'a> Verifier<'a> {
    pub(super) fn new(compilation: &'a Compilation) -> Self {
        Self { compilation, excuses_derivative_types: false }
    }

    /// Reports the defects of a module that was read. Gives the number of checks skipped for each undeclared type.
    pub(super) fn check_input(&mut self, module: &Module, derivative_types: Severity) -> OrderedMap<String, usize> {
        let Compilation { types, diagnostics, .. } = self.compilation;
        let findings = self.compilation.stage("verifying", || verify::module(types, module));
        // swiftc's own specializer changes the conventions of a function and leaves those of its derivatives.
        let is_swiftcs_doing = module.text.is_dump && module.stage != Stage::Raw;
        for Defect { mut diagnostic, is_derivative_type, .. } in findings.defects {
            if is_derivative_type {
                diagnostic.severity = if is_swiftcs_doing { Severity::Warning } else { derivative_types };
                self.excuses_derivative_types = true;
            }
            diagnostics.report(diagnostic);
        }
        let mut skipped = OrderedMap::default();
        for (ty, count) in findings.skipped {
            *skipped.entry(types.display(ty, SignatureId::EMPTY)).or_default() += count;
        }
        skipped
    }

    /// Checks what a stage of adc has made.
    pub(super) fn check_output(&self, stage: &str, module: &Module) -> Outcome {
        let culprit = self.compilation.stage("verifying", || self.invalid_part(module, None));
        culprit.map_or(Ok(()), |culprit| Err(Stop::Internal(format!("{stage} left invalid SIL in {culprit}"))))
    }

    /// Checks one function or the whole module. Reports each defect with its SIL, and names the place of the first.
    pub(super) fn invalid_part(&self, module: &Module, function: Option<FuncId>) -> Option<String> {
        let types = &self.compilation.types;
        let mut defects = match function {
            Some(id) => verify::function(types, module, id, module[id].body()?).defects,
            None => verify::module(types, module).defects,
        };
        defects.retain(|defect| !(defect.is_derivative_type && self.excuses_derivative_types));
        let culprit = defects.first()?.function;
        for defect in defects.into_iter().filter(|defect| defect.function == culprit) {
            self.report_with_sil(module, defect);
        }
        Some(culprit.map_or("a table".to_owned(), |id| {
            format!("@{} ({})", module[id].name, display_name(module[id].name.as_str()))
        }))
    }

    /// The source line says little once passes have run, so the instructions are shown too.
    fn report_with_sil(&self, module: &Module, Defect { mut diagnostic, function, instructions, .. }: Defect) {
        let Compilation { types, diagnostics, .. } = self.compilation;
        if let Some(id) = function
            && let Some(body) = module[id].body()
        {
            let lines = print_instructions(module, body, types);
            for line in instructions.iter().filter_map(|inst| lines.get(inst)) {
                diagnostic = diagnostic.with_note(Span::NONE, format!("in SIL: {}", line.trim()));
            }
        }
        diagnostics.report(diagnostic);
    }
}
