//! What is wrong with a use of memory that may not be initialized, in swiftc's words.

use super::State;
use super::memory::{Access, Element, Kind, Memory, Role};
use crate::sil::{Body, Module, Op};
use crate::types::{DeclKind, Types};

pub(super) struct Use<'a> {
    pub(super) module: &'a Module,
    pub(super) types: &'a Types,
    pub(super) body: &'a Body,
    pub(super) memory: &'a Memory,
    pub(super) access: &'a Access,
}

impl Use<'_> {
    pub(super) fn fault(&self, states: &[State]) -> Option<String> {
        let Self { memory, access, .. } = *self;
        let mut covered = memory.elements[access.range.clone()].iter().zip(&states[access.range.clone()]);
        match access.kind {
            Kind::Assign if !access.is_whole || memory.role != Role::Fields => {
                let (element, _) = covered.find(|&(element, &state)| element.is_let && state != State::Unset)?;
                Some(match memory.role {
                    Role::Delegating => "'self.init' called multiple times in initializer".to_owned(),
                    _ => format!("immutable value '{}' may only be initialized once", element.name),
                })
            }
            Kind::LendToSuper if states.last() != Some(&State::Unset) => {
                Some("'super.init' called multiple times in initializer".to_owned())
            }
            Kind::LendToSuper => {
                let (field, _) = covered.find(|&(element, &state)| !element.path.is_empty() && state != State::Set)?;
                Some(format!("property '{}' not initialized at super.init call", field.name))
            }
            Kind::Read => {
                let (element, _) = covered.find(|&(_, &state)| state != State::Set)?;
                let is_self = memory.role != Role::Variable && access.is_whole;
                Some(if is_self { self.use_of_self() } else { self.use_of(element) })
            }
            _ => None,
        }
    }

    fn use_of(&self, element: &Element) -> String {
        let (name, noun) = (&element.name, if element.is_let { "constant" } else { "variable" });
        let how = match self.body.op(self.access.inst) {
            Op::PartialApply | Op::CopyValue if !self.memory.has_fields() => "captured by a closure",
            op if op.is_call() && !element.is_let => "passed by reference",
            _ => "used",
        };
        format!("{noun} '{name}' {how} before being initialized")
    }

    fn use_of_self(&self) -> String {
        match (self.memory.role, self.is_return()) {
            _ if self.body.op(self.access.inst) == Op::PartialApply => {
                "'self' captured by a closure before all members were initialized".into()
            }
            (Role::Delegating, true) => {
                "'self.init' isn't called on all paths before returning from initializer".into()
            }
            (Role::Subclass, true) => "'super.init' isn't called on all paths before returning from initializer".into(),
            (_, true) => "return from initializer without initializing all stored properties".into(),
            (Role::Delegating, false) => "'self' used before 'self.init' call or assignment to 'self'".into(),
            (Role::Fields, false) => "'self' used before all stored properties are initialized".into(),
            (role, false) => {
                let member = self.member().unwrap_or_default();
                let event =
                    if role == Role::Subclass { "'super.init' call" } else { "all stored properties are initialized" };
                format!("'self' used {member}before {event}")
            }
        }
    }

    /// The method or property of an object that the use is for.
    fn member(&self) -> Option<String> {
        let (body, inst) = (self.body, self.access.inst);
        let method = || body.method_imm(inst).or_else(|| self.module[body.direct_callee(inst)?].decl);
        let member = self.types.decl(body.decl_imm(inst).or_else(|| Some(method()?.decl))?);
        Some(match member.kind {
            DeclKind::Var => format!("in property access '{}' ", member.name),
            DeclKind::Accessor(_) => format!("in property access '{}' ", self.types.decl(member.parent?).name),
            _ if self.types.decl(member.parent?).kind == DeclKind::Module => return None,
            _ => format!("in method call '{}' ", member.name),
        })
    }

    /// Whether a use of `self` is the one that returns it: nothing but cleanups follow.
    fn is_return(&self) -> bool {
        let (body, inst) = (self.body, self.access.inst);
        let mut rest = std::iter::successors(Some(inst), |&inst| body.next_inst(inst));
        let returns = |block| body.op(body.terminator(block)) == Op::Return;
        let block = body.block_of(inst);
        rest.all(|inst| !body.op(inst).is_call()) && (returns(block) || body.successors(block).any(returns))
    }
}
