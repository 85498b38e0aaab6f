//! Unbound type parameters, substitutions and conformances.

use super::Checker;
use super::agreement::{is_uncertain, mentions_external_protocol};
use crate::sil::{Imm, InstId, Op};
use crate::types::{
    Contents, DeclId, DeclKind, Representation, Requirement, SignatureId, SilFunctionType, TypeId, TypeKind, Types,
};

/// A generic parameter in the type that neither the signature nor the type itself binds.
pub(super) fn unbound_parameter(types: &Types, ty: TypeId, signature: SignatureId) -> Option<TypeId> {
    let mut unbound = None;
    types.transform(ty, false, Contents::PARAM, |part| {
        if let TypeKind::Param { depth, index } = *types.kind(part)
            && types.signature(signature).position(depth, index).is_none()
        {
            unbound = unbound.or(Some(part));
        }
        None
    });
    unbound
}

impl Checker<'_> {
    pub(super) fn check_bound_parameters(&mut self, inst: InstId) {
        let (types, body) = (self.types, self.body);
        let named = body.imms(inst).iter().flat_map(|imm| match imm {
            Imm::Subs(subs) => types.list(*subs),
            Imm::Formal(ty) => std::slice::from_ref(ty),
            Imm::Type(ty) => std::slice::from_ref(&ty.ty),
            _ => &[],
        });
        let unbound_in = |ty| unbound_parameter(types, ty, body.signature);
        // One that comes from an operand was reported where that is defined.
        let is_inherited = || {
            body.operands(inst)
                .iter()
                .any(|&operand| body.defining_inst(operand).is_some() && unbound_in(body.ty(operand).ty).is_some())
        };
        let is_generic = |ty| types.has(ty, Contents::PARAM);
        let names_types = body.imms(inst).iter().any(|imm| matches!(imm, Imm::Subs(_) | Imm::Formal(_) | Imm::Type(_)));
        if !names_types && !body.results(inst).any(|result| is_generic(body.ty(result).ty)) {
            return;
        }
        let mut mentioned = body.results(inst).map(|result| body.ty(result).ty).chain(named.copied());
        if let Some(param) = mentioned.find_map(unbound_in).filter(|_| !is_inherited()) {
            let cause = if body.signature.is_empty() {
                "the function is not generic"
            } else {
                "the function has no such parameter"
            };
            self.report(
                inst,
                format!("type parameter '{}' is unbound: {cause}", types.display(param, SignatureId::EMPTY)),
            );
        }
    }

    /// Whether the call has a replacement for each parameter of its callee. They must meet the requirements too.
    pub(super) fn check_substitutions(&mut self, inst: InstId, signature: SignatureId) -> bool {
        let (types, subs) = (self.types, self.body.subs(inst));
        let (expected, found) = (types.signature(signature).params.len(), types.list(subs).len());
        if expected != found {
            self.report(
                inst,
                format!("the callee has {expected} generic parameters, but the call gives {found} substitutions"),
            );
            return false;
        }
        for requirement in &types.signature(signature).requirements {
            match requirement.map_types(|ty| types.subst(ty, signature, subs)) {
                Requirement::Conforms { subject, protocol } => self.expect_conformance(inst, subject, protocol),
                Requirement::SameType { subject, other } if !self.may_equal(subject, other) => {
                    let [subject, other] = [subject, other].map(|ty| types.display(ty, self.signature()));
                    self.report(inst, format!("the callee requires '{subject}' and '{other}' to be the same type"));
                }
                _ => {}
            }
        }
        true
    }

    pub(super) fn check_conformances(&mut self, inst: InstId) {
        let (types, body) = (self.types, self.body);
        let Some(conforming) = body.formal_imm(inst) else { return };
        let existential = match body.op(inst) {
            Op::InitExistentialAddr => body.ty(body.operand(inst, 0)).ty,
            Op::InitExistentialRef => body.ty(body.result(inst)).ty,
            _ => {
                self.expect_form(inst, body.result(inst), "a '@convention(witness_method)' function", |kind| {
                    let is_thin = |function: &SilFunctionType| function.representation == Representation::Thin;
                    !matches!(kind, TypeKind::SilFunction(function) if is_thin(function))
                });
                let is_protocol = |&decl: &DeclId| types.decl(decl).kind == DeclKind::Protocol;
                let protocol = body.method_imm(inst).and_then(|method| types.ancestors(method.decl).find(is_protocol));
                return protocol.into_iter().for_each(|protocol| self.expect_conformance(inst, conforming, protocol));
            }
        };
        if let TypeKind::Existential(existential) = types.kind(existential) {
            existential.protocols.iter().for_each(|&protocol| self.expect_conformance(inst, conforming, protocol));
        }
    }

    fn expect_conformance(&mut self, inst: InstId, ty: TypeId, protocol: DeclId) {
        let (types, signature) = (self.types, self.signature());
        if types.is_marker_protocol(protocol) || types.conforms(types.reduce(ty, signature), protocol, signature) {
            return;
        }
        if self.may_conform_elsewhere(ty, protocol) {
            return self.findings.skip(ty);
        }
        self.report(
            inst,
            format!("'{}' does not conform to '{}'", types.display(ty, signature), types.decl(protocol).name),
        );
    }

    /// Whether a declaration that the module does not show could make the type conform.
    fn may_conform_elsewhere(&self, ty: TypeId, protocol: DeclId) -> bool {
        let (types, signature) = (self.types, self.signature());
        let is_external = |decl: DeclId| types.decl(decl).modifiers.is_external;
        let adopts_external = match types.as_nominal(ty) {
            Some((decl, _)) => {
                types.conformances_of(decl).into_iter().any(|it| is_external(types.conformance(it).protocol))
            }
            None => {
                mentions_external_protocol(types, signature)
                    || types.protocols_of(ty, signature).into_iter().any(is_external)
            }
        };
        // Swift's own library has conformances, and implicit ones, that ours lacks.
        let is_library_matter =
            !self.is_own(protocol) && types.as_nominal(ty).is_none_or(|(decl, _)| !self.is_own(decl));
        // The existential of an Objective-C protocol conforms to it.
        let heading = format!("protocol {}", types.decl(protocol).name);
        let is_objc = |text: &String| text.contains("@objc") && text.contains(&heading);
        let conforms_to_itself =
            matches!(types.kind(ty), TypeKind::Existential(_)) && self.module.text.declarations.iter().any(is_objc);
        is_external(protocol)
            || conforms_to_itself
            || adopts_external
            || (self.module.text.is_parsed && is_library_matter)
            || types
                .class_chain(ty)
                .any(|class| types.has(class, Contents::UNDECLARED) || is_uncertain(types, class, signature))
    }
}
