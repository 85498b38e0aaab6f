//! Calls, closures, and conversions between function types.

use smallvec::SmallVec;

use super::Checker;
use crate::sil::{Flag, Imm, InstId, Op, Ownership, ValueId};
use crate::types::{Coroutine, DeclKind, Known, SilFunctionType, SilParam, SilResult, SilType, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn expect_function(&mut self, inst: InstId, value: ValueId) -> Option<&'a SilFunctionType> {
        self.expect_form(inst, value, "a function", |kind| matches!(kind, TypeKind::SilFunction(_)));
        self.types.as_sil_function(self.body.ty(value).ty)
    }

    /// With opaque values, only an `inout` parameter is passed as an address.
    pub(super) fn argument_type(&self, param: SilParam) -> SilType {
        if self.module.opaque_values && !param.convention.is_inout() {
            SilType::object(param.ty)
        } else {
            param.sil_type()
        }
    }

    pub(super) fn argument_types(&self, function: &SilFunctionType) -> SmallVec<[SilType; 8]> {
        let results = function.indirect_results().filter(|_| !self.module.opaque_values);
        results
            .map(|result| SilType::address(result.ty))
            .chain(function.params.iter().map(|&param| self.argument_type(param)))
            .collect()
    }

    pub(super) fn return_type(&self, function: &SilFunctionType) -> SilType {
        let direct = function.results.iter().filter(|result| self.module.opaque_values || !result.is_indirect());
        SilType::object(self.types.tuple_or_single(&direct.map(|result| result.ty).collect::<Vec<_>>()))
    }

    /// The error, unless it is passed in memory.
    pub(super) fn direct_error(&self, function: &SilFunctionType) -> Option<SilType> {
        function
            .error
            .filter(|error| self.module.opaque_values || !error.is_indirect())
            .map(|error| SilType::object(error.ty))
    }

    pub(super) fn check_entry(&mut self) {
        let (entry, expected) = (self.body.entry(), self.argument_types(self.ty));
        let arguments = self.body.args(entry);
        if arguments.len() != expected.len() {
            let message =
                format!("the function takes {} arguments, but its entry block has {}", expected.len(), arguments.len());
            self.report_block(entry, message);
            return;
        }
        let first_param = arguments.len() - self.ty.params.len();
        for (index, (&argument, &expected)) in arguments.iter().zip(&expected).enumerate() {
            let found = self.body.ty(argument);
            if !self.agrees(expected, found) {
                let (expected, found) = (self.show(expected), self.show(found));
                self.report_block(
                    entry,
                    format!("entry argument {index} must have type '{expected}', but has type '{found}'"),
                );
            } else if let Some(param) = index.checked_sub(first_param) {
                self.check_entry_ownership(argument, self.ty.params[param]);
            }
        }
    }

    pub(super) fn check_call(&mut self, inst: InstId) {
        let Some(generic) = self.expect_function(inst, self.body.operand(inst, 0)) else { return };
        if !self.check_substitutions(inst, generic.signature) {
            return;
        }
        let Some(callee) = self.body.callee_type(self.types, inst) else { return };
        let (op, arguments, expected) = (self.body.op(inst), self.body.call_args(inst), self.argument_types(callee));
        if op == Op::PartialApply {
            let captured = arguments.len().min(callee.params.len());
            return self.expect_types(inst, "argument", &expected[expected.len() - captured..], arguments);
        }
        self.expect_types(inst, "argument", &expected, arguments);
        let (is_coroutine, is_nothrow) = (callee.coroutine != Coroutine::None, self.body.has_flag(inst, Flag::NoThrow));
        let complaint = match op {
            Op::BeginApply if !is_coroutine => "'begin_apply' needs a coroutine",
            Op::Apply | Op::TryApply if is_coroutine => "a coroutine must be called with 'begin_apply'",
            Op::TryApply if callee.error.is_none() => "'try_apply' needs a callee with an error result",
            _ if is_async(callee) && !is_async(self.ty) && self.awaits(inst) => {
                "an '@async' function can be called only from another"
            }
            Op::TryApply => return self.check_try_apply_destinations(inst, callee),
            _ if callee.error.is_some() && !is_nothrow => {
                "a callee with an error result needs 'try_apply' or '[nothrow]'"
            }
            _ if callee.error.is_none() && is_nothrow && self.is_strict() => {
                "'[nothrow]' needs a callee with an error result"
            }
            _ => return,
        };
        self.report(inst, complaint);
    }

    fn awaits(&self, call: InstId) -> bool {
        self.is_strict()
            && !self.body.imms(call).iter().any(|imm| matches!(imm, Imm::Verbatim(it) if *it == "[noasync]"))
    }

    fn check_try_apply_destinations(&mut self, inst: InstId, callee: &SilFunctionType) {
        let received = [Some(self.return_type(callee)), self.direct_error(callee)];
        for (block, received) in self.body.successors(self.body.block_of(inst)).zip(received) {
            self.expect_types(inst, "destination argument", received.as_slice(), self.body.args(block));
            if self.body.args(block).iter().any(|&argument| self.ownerships[argument] == Ownership::Guaranteed) {
                self.report(inst, "a destination of 'try_apply' cannot take its value guaranteed");
            }
        }
    }

    pub(super) fn check_function_conversion(&mut self, inst: InstId, function: ValueId) {
        let result = self.body.result(inst);
        let (Some(from), Some(to)) = (self.expect_function(inst, function), self.expect_function(inst, result)) else {
            return;
        };
        let (op, source, target) = (self.body.op(inst), self.body.ty(function), self.body.ty(result));
        let [from_context, to_context] = [from, to].map(|function| function.representation.has_context());
        let complaint = match op {
            _ if from.signature.is_empty() && !to.signature.is_empty() => {
                let param = self.types.list(self.types.identity_subs(to.signature))[0];
                Some(format!(
                    "nothing binds '{}'; the result needs '@substituted' and substitutions",
                    self.types.display(param, to.signature)
                ))
            }
            Op::ThinToThickFunction if from_context || !to_context => {
                Some("it must go from a thin function to a thick one".to_owned())
            }
            Op::ConvertEscapeToNoescape if !to.is_noescape => Some("the result must be '@noescape'".to_owned()),
            Op::ConvertFunction if from_context != to_context => Some("only one of them has a context".to_owned()),
            _ => self.abi_difference(source.ty, target.ty),
        };
        if let Some(complaint) = complaint {
            self.report(
                inst,
                format!(
                    "'{}' cannot turn '{}' into '{}': {complaint}",
                    op.name(),
                    self.show(source),
                    self.show(target)
                ),
            );
        }
    }

    /// Why a function of one type cannot be called as one of the other.
    fn abi_difference(&mut self, from: TypeId, to: TypeId) -> Option<String> {
        let types = self.types;
        let (from, to) = (types.as_sil_function(types.body_type(from))?, types.as_sil_function(types.body_type(to))?);
        if from.params.len() != to.params.len() {
            return Some("they have different numbers of parameters".to_owned());
        }
        if from.results.len() != to.results.len() {
            return Some("they have different numbers of results".to_owned());
        }
        if let Some(index) = from.params.iter().zip(&to.params).position(|(&from, &to)| !self.is_passed_alike(from, to))
        {
            return Some(format!("parameter {index} is passed in another way"));
        }
        let index = from.results.iter().zip(&to.results).position(|(&from, &to)| !self.is_returned_alike(from, to))?;
        Some(format!("result {index} is returned in another way"))
    }

    fn is_passed_alike(&mut self, from: SilParam, to: SilParam) -> bool {
        let properties = self.types.properties(from.ty, self.signature());
        let is_owned_alike = from.convention.is_consumed() == to.convention.is_consumed()
            || properties.is_trivial
            || properties.is_uncertain;
        from.convention.is_indirect() == to.convention.is_indirect()
            && is_owned_alike
            && self.is_stored_alike(from.ty, to.ty)
    }

    fn is_returned_alike(&mut self, from: SilResult, to: SilResult) -> bool {
        from.is_indirect() == to.is_indirect() && self.is_stored_alike(from.ty, to.ty)
    }

    /// References, metatypes and functions stand in for others of their kind, but a struct or number only for itself.
    fn is_stored_alike(&mut self, from: TypeId, to: TypeId) -> bool {
        let types = self.types;
        if types.as_sil_function(from).is_some() && types.as_sil_function(to).is_some() {
            return self.abi_difference(from, to).is_none();
        }
        let is_exact = |ty| {
            let is_number = types.as_builtin(ty).is_some() && types.is_trivial(ty, self.signature());
            (types.nominal_kind(ty) == Some(DeclKind::Struct)
                && types.as_nominal(ty).is_some_and(|(_, args)| args.is_empty()))
                || is_number
        };
        let is_open = |ty| {
            types.is_abstract(ty)
                || types.as_known(ty, Known::Optional).is_some()
                || types.as_known(ty, Known::Never).is_some()
        };
        !(is_exact(from) || is_exact(to)) || is_open(from) || is_open(to) || self.may_equal(from, to)
    }
}

fn is_async(function: &SilFunctionType) -> bool {
    !function.extra.is_empty() && function.extra.as_str().contains("@async")
}
