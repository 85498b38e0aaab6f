//! Compares types of which parts may be undeclared.

use super::Checker;
use crate::base::Symbol;
use crate::sil::{InstId, Module, Op, ValueId};
use crate::types::{
    BoxField, Contents, DeclId, DeclKind, Requirement, SignatureId, SilType, SubsId, TypeId, TypeKind, Types,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Agreement {
    Same,
    Different,
    /// It depends on this type, which is not declared.
    Unknown(TypeId),
}

pub(super) fn compare(types: &Types, left: TypeId, right: TypeId, signature: SignatureId) -> Agreement {
    if types.same(left, right) {
        return Agreement::Same;
    }
    let normal = |ty| types.canonical(types.reduce(ty, signature));
    let (mut pending, mut agreement) = (vec![(normal(left), normal(right), signature)], Agreement::Same);
    while let Some((left, right, signature)) = pending.pop() {
        if left == right {
            continue;
        }
        match (types.kind(left), types.kind(right)) {
            (&TypeKind::DynamicSelf(class), _) => pending.push((class, right, signature)),
            (_, &TypeKind::DynamicSelf(class)) => pending.push((left, class, signature)),
            // A parameter that is equal to a function type has been reduced to the formal type.
            (TypeKind::Function(_), TypeKind::SilFunction(_)) => {
                pending.push((types.lower_opaque(left), right, signature))
            }
            (TypeKind::SilFunction(_), TypeKind::Function(_)) => {
                pending.push((left, types.lower_opaque(right), signature))
            }
            // Only swiftc's generated code has `(_: T)`, which reads as `T` in a Swift declaration.
            _ if let Some(element) = sole_element(types, left) => pending.push((element, right, signature)),
            _ if let Some(element) = sole_element(types, right) => pending.push((left, element, signature)),
            (TypeKind::External { parent: None, name, .. }, TypeKind::External { parent: None, name: other, .. })
                if name != other =>
            {
                return Agreement::Different;
            }
            _ if is_uncertain(types, left, signature) => agreement = Agreement::Unknown(left),
            _ if is_uncertain(types, right, signature) => agreement = Agreement::Unknown(right),
            _ => {
                let ((form, left), (other_form, right)) = (split(types, left), split(types, right));
                if form != other_form {
                    return Agreement::Different;
                }
                let inner =
                    if let TypeKind::SilFunction(function) = &form { function.signature } else { SignatureId::EMPTY };
                let signature = if inner.is_empty() { signature } else { inner };
                pending.extend(left.into_iter().zip(right).map(|(left, right)| (left, right, signature)));
            }
        }
    }
    agreement
}

fn sole_element(types: &Types, ty: TypeId) -> Option<TypeId> {
    let [only] = types.as_tuple(ty)? else { return None };
    (only.label.is_empty() && !types.is_pack_expansion(only.ty)).then_some(only.ty)
}

/// A type's form with its operands blanked out, and those operands.
///
/// The form leaves out patterns and carried attributes, as lowering a formal type does not give Swift's.
fn split(types: &Types, ty: TypeId) -> (TypeKind, Vec<TypeId>) {
    if let TypeKind::Box { fields, .. } = types.kind(ty) {
        let operands = (0..fields.len()).filter_map(|index| types.box_field_type(ty, index)).collect();
        let fields = fields.iter().map(|&field| BoxField { ty: TypeId::VOID, ..field }).collect();
        return (TypeKind::Box { signature: SignatureId::EMPTY, fields, args: SubsId::EMPTY }, operands);
    }
    let mut operands = Vec::new();
    let mut form = types.kind(types.without_pattern(ty)).map_operands(types, |operand, _| {
        operands.push(operand);
        TypeId::VOID
    });
    if let TypeKind::SilFunction(function) = &mut form {
        function.extra = Symbol::EMPTY;
    }
    (form, operands)
}

/// Whether the type may be another name for some other one.
pub(super) fn is_uncertain(types: &Types, ty: TypeId, signature: SignatureId) -> bool {
    match types.kind(ty) {
        TypeKind::External { .. }
        | TypeKind::Unknown
        | TypeKind::Error
        | TypeKind::Wrapped { .. }
        | TypeKind::Opaque { .. } => true,
        // A pack expands to any number of elements.
        TypeKind::Tuple(elements) => elements.iter().any(|it| matches!(types.kind(it.ty), TypeKind::Wrapped { .. })),
        TypeKind::Member { .. } => {
            !matches!(types.kind(types.member_root(ty)), TypeKind::Param { .. })
                || mentions_external_protocol(types, signature)
        }
        _ => false,
    }
}

pub(super) fn mentions_external_protocol(types: &Types, signature: SignatureId) -> bool {
    types.signature(signature).requirements.iter().any(|requirement| match *requirement {
        Requirement::Conforms { protocol, .. } => types.decl(protocol).modifiers.is_external,
        Requirement::Superclass { class: other, .. } | Requirement::SameType { other, .. } => {
            types.has(other, Contents::UNDECLARED)
        }
        Requirement::Layout { .. } => false,
    })
}

/// Whether the module itself declares it.
pub(super) fn is_own(types: &Types, module: &Module, decl: DeclId) -> bool {
    let home = types.ancestors(decl).last().map(|home| types.decl(home));
    home.is_some_and(|home| home.kind == DeclKind::Module && home.name == module.name)
}

impl Checker<'_> {
    /// False only if the types are known to differ.
    pub(super) fn may_equal(&mut self, left: TypeId, right: TypeId) -> bool {
        let agreement = match compare(self.types, left, right, self.signature()) {
            // Swift's own protocols relate their associated types in ways that ours do not.
            Agreement::Different if self.module.text.is_dump => {
                let dependent = [left, right].into_iter().find(|&ty| self.types.has(ty, Contents::MEMBER));
                dependent.map_or(Agreement::Different, Agreement::Unknown)
            }
            agreement => agreement,
        };
        if let Agreement::Unknown(undeclared) = agreement {
            self.findings.skip(undeclared);
        }
        agreement != Agreement::Different
    }

    pub(super) fn agrees(&mut self, expected: SilType, found: SilType) -> bool {
        let is_unknown = expected.ty == TypeId::UNKNOWN
            || found.ty == TypeId::UNKNOWN
            || (self.module.opaque_values && is_uncertain(self.types, found.ty, self.signature()));
        expected == found
            || ((expected.is_address == found.is_address || is_unknown) && self.may_equal(expected.ty, found.ty))
    }

    /// `role` says what the value is to the instruction.
    #[inline]
    pub(super) fn expect_type(&mut self, inst: InstId, role: std::fmt::Arguments, expected: SilType, value: ValueId) {
        let found = self.body.ty(value);
        if expected != found {
            self.expect_agreement(inst, role, expected, found);
        }
    }

    fn expect_agreement(&mut self, inst: InstId, role: std::fmt::Arguments, expected: SilType, found: SilType) {
        if !self.agrees(expected, found) || self.needs_conversion(inst, expected, found) {
            let (op, expected, found) = (self.body.op(inst).name(), self.show(expected), self.show(found));
            self.report(inst, format!("{role} of '{op}' must have type '{expected}', but has type '{found}'"));
        }
    }

    /// Where both types are as they were written, a function gains or loses its pattern only by `convert_function`.
    fn needs_conversion(&self, inst: InstId, expected: SilType, found: SilType) -> bool {
        let (types, body) = (self.types, self.body);
        let has_pattern = |ty: SilType| types.as_sil_function(ty.ty).map(|function| !function.pattern.is_empty());
        let is_as_written = || match body.op(inst) {
            Op::Br | Op::CondBr => true,
            op => {
                op.is_call() && body.subs(inst).is_empty() && has_pattern(body.ty(body.operand(inst, 0))) == Some(false)
            }
        };
        has_pattern(expected).zip(has_pattern(found)).is_some_and(|(expected, found)| expected != found)
            && is_as_written()
    }

    /// Checks the number of values, and then the type of each. `noun` says what one of them is.
    pub(super) fn expect_types(&mut self, inst: InstId, noun: &str, expected: &[SilType], values: &[ValueId]) {
        if expected.len() != values.len() {
            let (op, count) = (self.body.op(inst).name(), expected.len());
            let plural = if count == 1 { "" } else { "s" };
            self.report(inst, format!("'{op}' needs {count} {noun}{plural} here, but has {}", values.len()));
            return;
        }
        for (index, (&expected, &value)) in expected.iter().zip(values).enumerate() {
            self.expect_type(inst, format_args!("{noun} {index}"), expected, value);
        }
    }

    /// Whether the form of the type is known. If not, the check that asks counts as skipped.
    pub(super) fn is_declared(&mut self, ty: TypeId) -> bool {
        let is_uncertain = is_uncertain(self.types, ty, self.signature());
        if is_uncertain {
            self.findings.skip(ty);
        }
        !is_uncertain
    }

    pub(super) fn is_own(&self, decl: DeclId) -> bool {
        is_own(self.types, self.module, decl)
    }

    /// Whether the fields or cases that we know of the type are those that the module means. A module that was read
    /// may come from Swift's own library, whose layouts are not ours.
    pub(super) fn has_known_layout(&mut self, ty: TypeId) -> bool {
        let types = self.types;
        let Some((decl, _)) = types.as_nominal(ty) else { return self.is_declared(ty) };
        let name = types.decl(decl).name.as_str();
        let is_shared = matches!(name.strip_prefix('U').unwrap_or(name), "Int" | "Int8" | "Int16" | "Int32" | "Int64")
            || matches!(name, "Bool" | "Float" | "Double" | "Optional" | "Range" | "ClosedRange")
            || matches!(
                name,
                "UnsafePointer" | "UnsafeMutablePointer" | "UnsafeRawPointer" | "UnsafeMutableRawPointer"
            );
        let is_known = !self.module.text.is_parsed || is_shared || self.is_own(decl);
        if !is_known {
            self.findings.skip(ty);
        }
        is_known
    }
}
