//! Tuples, structs, enums and the fields of objects.

use super::Checker;
use crate::sil::{Imm, InstId, Op, ValueId};
use crate::types::{DeclId, DeclKind, SilType, TypeId, TypeKind};

impl Checker<'_> {
    pub(super) fn check_aggregate(&mut self, inst: InstId) {
        let body = self.body;
        match (body.op(inst), body.operands(inst)) {
            (Op::Tuple, _) => self.check_construction(inst, None),
            (Op::Struct, _) => self.check_construction(inst, Some(DeclKind::Struct)),
            (Op::Enum, payload) => self.check_enum(inst, payload),
            (Op::DestructureTuple, &[whole]) => _ = self.expect_kind(inst, whole, None),
            (Op::DestructureStruct, &[whole]) => _ = self.expect_kind(inst, whole, Some(DeclKind::Struct)),
            (Op::TupleExtract | Op::TupleElementAddr, &[tuple]) => self.check_tuple_index(inst, tuple),
            (Op::StructExtract | Op::StructElementAddr, &[base]) => {
                self.expect_members(inst, base, DeclKind::Struct);
            }
            (Op::RefElementAddr, &[base]) => self.check_class_field(inst, base),
            (Op::UncheckedEnumData | Op::InitEnumDataAddr | Op::UncheckedTakeEnumDataAddr, &[base]) => {
                if let Some(case) = body.decl_imm(inst)
                    && self.expect_members(inst, base, DeclKind::Enum)
                    && self.types.payload_type(body.ty(base).ty, case).is_none()
                {
                    self.report(inst, format!("case '{}' has no payload", self.types.decl(case).name));
                }
            }
            (Op::InjectEnumAddr, &[base]) => _ = self.expect_members(inst, base, DeclKind::Enum),
            (Op::SelectEnum | Op::SelectEnumAddr, &[base, ref choices @ ..]) => {
                self.check_cases(inst, base, choices.len());
                for &choice in choices {
                    self.expect_type(inst, format_args!("each choice"), body.ty(body.result(inst)), choice);
                }
            }
            _ => {}
        }
    }

    /// Whether the value is known to be of the kind of nominal type, or with no kind, a tuple.
    fn expect_kind(&mut self, inst: InstId, value: ValueId, kind: Option<DeclKind>) -> bool {
        let ty = self.body.ty(value).ty;
        let is_right =
            if kind.is_some() { self.types.nominal_kind(ty) == kind } else { self.types.as_tuple(ty).is_some() };
        let wanted = match kind {
            Some(DeclKind::Enum) => "an enum",
            Some(_) => "a struct",
            None => "a tuple",
        };
        self.expect_form(inst, value, wanted, |_: &TypeKind| is_right);
        is_right
    }

    fn check_construction(&mut self, inst: InstId, kind: Option<DeclKind>) {
        let result = self.body.result(inst);
        let ty = self.body.ty(result).ty;
        if self.expect_kind(inst, result, kind)
            && self.has_known_layout(ty)
            && let Some(elements) = self.types.element_types(ty)
        {
            let expected: Vec<_> = elements.into_iter().map(SilType::object).collect();
            // Swift lets a struct have surplus operands, and its own tests pass `undef`.
            let is_surplus = |&operand: &ValueId| expected.is_empty() && self.body.defining_block(operand).is_none();
            let operands = self.body.operands(inst);
            self.expect_types(inst, "element", &expected, if operands.iter().all(is_surplus) { &[] } else { operands });
        }
    }

    fn check_enum(&mut self, inst: InstId, payload: &[ValueId]) {
        let result = self.body.result(inst);
        if let Some(case) = self.body.decl_imm(inst)
            && self.expect_members(inst, result, DeclKind::Enum)
        {
            let expected = self.types.payload_type(self.body.ty(result).ty, case).map(SilType::object);
            self.expect_types(inst, "payload", expected.as_slice(), payload);
        }
    }

    fn check_tuple_index(&mut self, inst: InstId, tuple: ValueId) {
        let (ty, index) = (self.body.ty(tuple), self.body.int_imm(inst).unwrap_or(0));
        let count = self.types.as_tuple(ty.ty).map_or(0, <[_]>::len);
        if self.expect_kind(inst, tuple, None) && !(0..count as i64).contains(&index) {
            self.report(inst, format!("'{}' has no element {index}", self.show(ty)));
        }
    }

    fn named_members(&self, inst: InstId) -> impl Iterator<Item = DeclId> + use<'_> {
        self.body.imms(inst).iter().filter_map(|imm| if let Imm::Decl(member) = *imm { Some(member) } else { None })
    }

    /// Whether each field or case that the instruction names is known to belong to the value's type.
    fn expect_members(&mut self, inst: InstId, base: ValueId, kind: DeclKind) -> bool {
        let ty = self.body.ty(base).ty;
        let names_own_member = |this: &Self| this.named_members(inst).any(|member| this.is_own(member));
        self.expect_kind(inst, base, Some(kind))
            && (self.has_known_layout(ty) || (self.is_strict() && names_own_member(self)))
            && self.has_members(inst, ty)
    }

    fn has_members(&mut self, inst: InstId, ty: TypeId) -> bool {
        let types = self.types;
        let owner = types.as_nominal(ty).map(|(decl, _)| decl);
        let belongs = |member: DeclId| {
            let member = types.decl(member);
            member.parent == owner && (member.kind == DeclKind::Case || member.modifiers.is_stored)
        };
        let Some(stranger) = self.named_members(inst).find(|&member| !belongs(member)) else { return true };
        let stranger = types.decl(stranger);
        let parent = stranger.parent.map(|parent| format!("{}.", types.decl(parent).name)).unwrap_or_default();
        let noun = if types.nominal_kind(ty) == Some(DeclKind::Enum) { "case" } else { "stored property" };
        self.report(
            inst,
            format!("'{parent}{}' is not a {noun} of '{}'", stranger.name, self.show(SilType::object(ty))),
        );
        false
    }

    fn check_class_field(&mut self, inst: InstId, base: ValueId) {
        let (types, ty) = (self.types, self.body.ty(base).ty);
        let parent = self.body.decl_imm(inst).and_then(|field| types.decl(field).parent);
        let is_owner = |class: &TypeId| types.as_nominal(*class).is_none_or(|(decl, _)| Some(decl) == parent);
        let owner = types.class_chain(ty).find(is_owner).unwrap_or(ty);
        if types.nominal_kind(owner) == Some(DeclKind::Class) && self.has_known_layout(owner) {
            self.has_members(inst, owner);
        }
    }

    /// Whether the cases are known to be right: none twice, and all there unless one of the `choices` is a default.
    pub(super) fn check_cases(&mut self, inst: InstId, subject: ValueId, choices: usize) -> bool {
        if !self.expect_members(inst, subject, DeclKind::Enum) {
            return false;
        }
        let types = self.types;
        let mut named = rustc_hash::FxHashSet::default();
        let repeated = self.named_members(inst).find(|&case| !named.insert(case));
        let missing = types.fields(self.body.ty(subject).ty).iter().find(|case| !named.contains(case));
        let complaint = match (repeated, missing) {
            (Some(case), _) => format!("case '{}' is listed twice", types.decl(case).name),
            (_, Some(&case)) if choices == named.len() => {
                format!("case '{}' is not covered, and there is no default", types.decl(case).name)
            }
            _ => return true,
        };
        self.report(inst, complaint);
        false
    }
}
