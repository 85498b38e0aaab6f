//! Splits marked memory into the elements that are initialized one by one, and finds what each instruction does to them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{State, autoclosures};
use crate::mangle::demangle::display_name;
use crate::sil::{Body, Flag, InstId, Module, Op, Use, ValueId};
use crate::types::{DeclKind, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Variable,
    /// `self` in an initializer that sets it as a whole.
    Delegating,
    /// A struct in its initializer.
    Fields,
    /// An object in the initializer of a root class. The reference itself is marked.
    Object,
    /// Memory for `self` in the initializer of a subclass. Its last two elements say whether the reference is in
    /// there, and whether `super.init` has returned.
    Subclass,
}

pub(super) struct Element {
    /// The indices of the stored property, if the role has those, and of the tuple elements that lead to it.
    pub(super) path: Vec<usize>,
    pub(super) ty: TypeId,
    pub(super) name: String,
    pub(super) is_let: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Needs a value to be there.
    Read,
    /// A store that knows the memory to be empty.
    Initialize,
    /// A store that does not know.
    Assign,
    /// Takes `self` out of its memory, for `super.init`.
    LendToSuper,
    Destroy,
}

impl Kind {
    /// The state that the elements are in afterwards, if that is news.
    pub(super) fn leaves(self) -> Option<State> {
        match self {
            Self::Initialize | Self::Assign => Some(State::Set),
            Self::LendToSuper => Some(State::Unset),
            Self::Read | Self::Destroy => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Access {
    pub(super) inst: InstId,
    pub(super) kind: Kind,
    pub(super) range: Range<usize>,
    /// It names the memory itself, and not a part.
    pub(super) is_whole: bool,
}

pub(super) struct Memory {
    pub(super) mark: InstId,
    pub(super) role: Role,
    pub(super) is_box: bool,
    /// The type of the variable.
    pub(super) ty: TypeId,
    pub(super) elements: Vec<Element>,
    pub(super) accesses: FxHashMap<InstId, Vec<Access>>,
}

impl Memory {
    pub(super) fn of(module: &Module, types: &Types, body: &Body, mark: InstId) -> Self {
        let (marked, allocation) = (body.result(mark), body.defining_inst(body.operand(mark, 0)));
        let content = types.box_field_type(body.ty(marked).ty, 0).filter(|_| !body.ty(marked).is_address);
        let ty = content.unwrap_or(body.ty(marked).ty);
        let is_root = body.has_flag(mark, Flag::RootSelf) || body.has_flag(mark, Flag::CrossModuleRootSelf);
        let role = match types.nominal_kind(ty) {
            _ if body.has_flag(mark, Flag::Var) || body.has_flag(mark, Flag::Out) => Role::Variable,
            Some(DeclKind::Struct) if is_root => Role::Fields,
            Some(DeclKind::Class) if is_root => Role::Object,
            Some(DeclKind::Class) if body.has_flag(mark, Flag::DerivedSelf) => Role::Subclass,
            _ => Role::Delegating,
        };
        let mut memory =
            Self { mark, role, is_box: content.is_some(), ty, elements: Vec::new(), accesses: FxHashMap::default() };
        if memory.has_fields() {
            memory.add_fields(types);
        } else {
            let (name, is_let) = allocation.map(|allocation| variable(module, body, allocation)).unwrap_or_default();
            memory.add_elements(types, Element { path: Vec::new(), ty, name, is_let });
        }
        match role {
            _ if memory.is_box => memory.visit_box(module, types, body, marked),
            Role::Object => memory.visit_object(module, types, body, marked),
            _ => memory.visit_address(module, types, body, marked, &[]),
        }
        memory
    }

    pub(super) fn has_fields(&self) -> bool {
        !matches!(self.role, Role::Variable | Role::Delegating)
    }

    fn add_fields(&mut self, types: &Types) {
        for (index, &field) in types.fields(self.ty).iter().enumerate() {
            let (decl, ty) = (types.decl(field), types.field_type(self.ty, field));
            let name = format!("self.{}", decl.name);
            self.add_elements(types, Element { path: vec![index], ty, name, is_let: decl.modifiers.is_let });
        }
        if self.role == Role::Subclass {
            let marker = || Element { path: Vec::new(), ty: TypeId::VOID, name: "self".into(), is_let: false };
            self.elements.extend([marker(), marker()]);
        }
    }

    fn add_elements(&mut self, types: &Types, whole: Element) {
        let Some(parts) = types.as_tuple(whole.ty) else { return self.elements.push(whole) };
        for (index, part) in parts.iter().enumerate() {
            let label = if part.label.is_empty() { index.to_string() } else { part.label.to_string() };
            let (path, name) = ([&whole.path[..], &[index]].concat(), format!("{}.{label}", whole.name));
            self.add_elements(types, Element { path, ty: part.ty, name, is_let: whole.is_let });
        }
    }

    /// The element that says whether a subclass's reference is in its memory.
    pub(super) fn reference_element(&self) -> Option<usize> {
        (self.role == Role::Subclass).then(|| self.elements.len() - 2)
    }

    fn record(&mut self, inst: InstId, kind: Kind, path: &[usize]) {
        let is_within = |element: &Element| element.path.starts_with(path);
        let start = self.elements.iter().position(is_within).unwrap_or(0);
        let range = start..start + self.elements.iter().filter(|it| is_within(it)).count();
        self.accesses.entry(inst).or_default().push(Access { inst, kind, range, is_whole: path.is_empty() });
    }

    /// Records what an autoclosure reads of `self`, and says whether that is only properties of its own.
    fn record_capture(&mut self, module: &Module, types: &Types, body: &Body, capture: Use) -> bool {
        let own = types.fields(self.ty);
        let used = autoclosures::fields_used(module, body, capture)
            .filter(|used| self.has_fields() && used.iter().all(|field| own.contains(field)));
        for index in used.iter().flatten().filter_map(|&field| types.field_index(field)) {
            self.record(capture.inst, Kind::Read, &[index]);
        }
        used.is_some()
    }

    fn visit_box(&mut self, module: &Module, types: &Types, body: &Body, boxed: ValueId) {
        for user in body.users(boxed) {
            match body.op(user) {
                Op::BeginBorrow | Op::MoveValue => self.visit_box(module, types, body, body.result(user)),
                Op::ProjectBox => self.visit_address(module, types, body, body.result(user), &[]),
                Op::DestroyValue | Op::StrongRelease => self.record(user, Kind::Destroy, &[]),
                Op::EndBorrow | Op::DebugValue => {}
                _ => self.record(user, Kind::Read, &[]),
            }
        }
    }

    /// Visits the uses of a reference to the object that is being initialized.
    fn visit_object(&mut self, module: &Module, types: &Types, body: &Body, object: ValueId) {
        for operand @ Use { inst: user, .. } in body.uses(object) {
            let own_field =
                body.decl_imm(user).and_then(|field| types.fields(self.ty).iter().position(|&it| it == field));
            match (body.op(user), own_field) {
                (Op::RefElementAddr, Some(index)) => {
                    self.visit_address(module, types, body, body.result(user), &[index])
                }
                (Op::BeginBorrow | Op::CopyValue | Op::Upcast, _) => {
                    self.visit_object(module, types, body, body.result(user))
                }
                (Op::DestroyValue | Op::StrongRelease, _) if object == body.result(self.mark) => {
                    self.record(user, Kind::Destroy, &[])
                }
                (Op::DestroyValue | Op::EndBorrow | Op::DebugValue | Op::ValueMetatype, _) => {}
                // A copy is returned only after `self` itself is released, where the paths are no longer followed.
                (Op::Return | Op::Br, _) if object != body.result(self.mark) => {
                    self.record(body.defining_inst(object).unwrap_or(user), Kind::Read, &[])
                }
                _ if is_wrapper_setter(body, user) || self.record_capture(module, types, body, operand) => {}
                _ => self.record(user, Kind::Read, &[]),
            }
        }
    }

    fn visit_address(&mut self, module: &Module, types: &Types, body: &Body, address: ValueId, path: &[usize]) {
        let is_reference = self.role == Role::Subclass && path.is_empty();
        for operand @ Use { inst: user, .. } in body.uses(address) {
            let step = match body.op(user) {
                Op::TupleElementAddr => body.int_imm(user).map(|index| index as usize),
                Op::StructElementAddr if self.role == Role::Fields && path.is_empty() => {
                    body.decl_imm(user).and_then(|field| types.field_index(field))
                }
                _ => None,
            };
            match (body.op(user), step) {
                (_, Some(step)) => {
                    self.visit_address(module, types, body, body.result(user), &[path, &[step]].concat())
                }
                (Op::BeginAccess | Op::MarkUnresolvedNonCopyableValue, _) => {
                    self.visit_address(module, types, body, body.result(user), path)
                }
                (Op::Load, _) if is_reference && body.has_flag(user, Flag::Take) => {
                    self.record(user, Kind::LendToSuper, path)
                }
                (Op::Load | Op::LoadBorrow, _) if is_reference => {
                    self.visit_object(module, types, body, body.result(user))
                }
                (Op::Store, _) if is_reference && is_argument(body, body.operand(user, 0)) => {
                    let range = self.elements.len() - 2..self.elements.len() - 1;
                    self.accesses
                        .insert(user, vec![Access { inst: user, kind: Kind::Initialize, range, is_whole: true }]);
                }
                _ if path.is_empty() && self.record_capture(module, types, body, operand) => {}
                _ => classify(types, body, operand).into_iter().for_each(|kind| self.record(user, kind, path)),
            }
        }
    }
}

/// The name of the variable that an instruction gives memory for, and whether it is a constant.
fn variable(module: &Module, body: &Body, allocation: InstId) -> (String, bool) {
    match body.global_imm(allocation) {
        Some(global) => (display_name(module[global].name.as_str()), module[global].is_let),
        None => (body.str_imm(allocation).unwrap_or_default().to_string(), body.has_flag(allocation, Flag::Let)),
    }
}

fn is_argument(body: &Body, value: ValueId) -> bool {
    body.args(body.entry()).contains(&value)
}

/// Whether it is the closure that `assign_by_wrapper` calls only if `self` is complete.
fn is_wrapper_setter(body: &Body, inst: InstId) -> bool {
    body.op(inst) == Op::PartialApply && body.users(body.result(inst)).any(|user| body.op(user) == Op::AssignByWrapper)
}

/// What a use of an address does to the memory; `None` for nothing.
fn classify(types: &Types, body: &Body, operand: Use) -> Option<Kind> {
    let inst = operand.inst;
    Some(match body.op(inst) {
        Op::EndAccess | Op::DebugValue | Op::DeallocStack | Op::InitEnumDataAddr => return None,
        _ if is_wrapper_setter(body, inst) => return None,
        Op::DestroyAddr => Kind::Destroy,
        Op::Store | Op::InjectEnumAddr | Op::InitExistentialAddr => Kind::Initialize,
        Op::Assign | Op::AssignByWrapper | Op::CopyAddr | Op::StoreWeak | Op::StoreUnowned if operand.index == 1 => {
            if body.has_flag(inst, Flag::Init) {
                Kind::Initialize
            } else {
                Kind::Assign
            }
        }
        Op::TupleAddrConstructor if operand.index == 0 => {
            if body.has_flag(inst, Flag::Init) {
                Kind::Initialize
            } else {
                Kind::Assign
            }
        }
        op if op.is_call() && body.operand_convention(types, operand).is_none() => Kind::Initialize,
        _ => Kind::Read,
    })
}
