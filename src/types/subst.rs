//! The one substitution routine.
//!
//! Invariant: it runs in constant stack, visits a shared subtree once, and returns the very same type where nothing
//! changed.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Contents, Known, Position, SignatureId, SubsId, TypeId, TypeKind, Types};
use crate::base::Symbol;

/// A type, and whether it stands where a lowered type belongs.
type Node = (TypeId, bool);

enum Step {
    Visit(Node),
    /// The results for the operands are on the stack, from this height up.
    Rebuild(Node, usize),
}

impl Types {
    /// Replaces the parameters of `signature` in a formal type.
    pub(crate) fn subst(&self, ty: TypeId, signature: SignatureId, subs: SubsId) -> TypeId {
        self.subst_params((ty, false), signature, subs)
    }

    /// Replaces the parameters of `signature` in a lowered type. A replacement is lowered as the most general
    /// abstraction of it, so conventions stay as they were. No opaque type is left in the result.
    pub(crate) fn subst_lowered(&self, ty: TypeId, signature: SignatureId, subs: SubsId) -> TypeId {
        self.reveal(self.subst_params((ty, true), signature, subs), true)
    }

    fn subst_params(&self, (ty, is_lowered): Node, signature: SignatureId, subs: SubsId) -> TypeId {
        if subs.is_empty() {
            return ty;
        }
        let (signature, args) = (self.signature(signature), self.list(subs));
        self.transform(ty, is_lowered, Contents::PARAM, |ty| match *self.kind(ty) {
            TypeKind::Param { depth, index } => args.get(signature.position(depth, index)?).copied(),
            _ => None,
        })
    }

    /// Rebuilds a type from the leaves up, skipping each part that holds none of `contents`.
    ///
    /// `replace` is asked about each part, outermost first, and gives a formal type that is not searched again. A
    /// member whose base has become nominal turns into its type witness.
    pub(crate) fn transform(
        &self,
        ty: TypeId,
        is_lowered: bool,
        contents: Contents,
        mut replace: impl FnMut(TypeId) -> Option<TypeId>,
    ) -> TypeId {
        if !self.has(ty, contents) {
            return ty;
        }
        let fit = |formal: TypeId, is_lowered: bool| if is_lowered { self.lower_opaque(formal) } else { formal };
        let mut steps: SmallVec<[Step; 16]> = smallvec![Step::Visit((ty, is_lowered))];
        let mut results: SmallVec<[TypeId; 16]> = SmallVec::new();
        let mut rebuilt: FxHashMap<Node, TypeId> = FxHashMap::default();
        while let Some(step) = steps.pop() {
            match step {
                Step::Visit((ty, _)) if !self.has(ty, contents) => results.push(ty),
                Step::Visit(node) => {
                    if let Some(&known) = rebuilt.get(&node) {
                        results.push(known);
                    } else if let Some(replacement) = replace(node.0) {
                        results.push(fit(replacement, node.1));
                    } else {
                        steps.push(Step::Rebuild(node, results.len()));
                        let first = steps.len();
                        self.kind(node.0).for_each_operand(self, |operand, position| match position {
                            Position::Bound => {}
                            Position::Formal => steps.push(Step::Visit((operand, false))),
                            Position::Lowered => steps.push(Step::Visit((operand, true))),
                            Position::Inherited => steps.push(Step::Visit((operand, node.1))),
                        });
                        steps[first..].reverse();
                    }
                }
                Step::Rebuild(node, height) => {
                    let result = match self.rebuild(node.0, &results[height..]) {
                        None => node.0,
                        Some(TypeKind::Member { base, name }) => fit(self.member(base, name), node.1),
                        Some(kind) => self.intern(kind),
                    };
                    results.truncate(height);
                    results.push(result);
                    if !steps.is_empty() {
                        rebuilt.insert(node, result);
                    }
                }
            }
        }
        results[0]
    }

    /// `None` if no operand changed.
    fn rebuild(&self, ty: TypeId, operands: &[TypeId]) -> Option<TypeKind> {
        let (mut operands, mut changed) = (operands.iter().copied(), false);
        let kind = self.kind(ty).map_operands(self, |old, position| {
            let new = if position == Position::Bound { old } else { operands.next().unwrap_or(old) };
            changed |= new != old;
            new
        });
        changed.then_some(kind)
    }

    /// `base.name`: the type witness if the base has one, else a dependent member.
    pub(crate) fn member(&self, base: TypeId, name: Symbol) -> TypeId {
        match self.kind(base) {
            TypeKind::Error | TypeKind::Unknown => base,
            TypeKind::External { .. } => TypeId::UNKNOWN,
            TypeKind::Opened { existential, .. }
                if let Some(bound) = self.as_existential(*existential)
                    && let Some(&(_, fixed)) = bound.constraints.iter().find(|it| it.0 == name) =>
            {
                fixed
            }
            // Only derivative types ask this of a tuple.
            TypeKind::Tuple(_) if name == "TangentVector" && self.known(Known::Differentiable).is_some() => {
                self.tangent_space(base, SignatureId::EMPTY).unwrap_or(TypeId::UNKNOWN)
            }
            _ => self.type_witness(base, name).unwrap_or_else(|| self.intern(TypeKind::Member { base, name })),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{GenericParam, GenericSignature};

    fn one_parameter(types: &Types) -> SignatureId {
        let params = vec![GenericParam { depth: 0, index: 0, name: Symbol::EMPTY }];
        types.intern_signature(GenericSignature { params, requirements: Vec::new() })
    }

    #[test]
    fn a_type_100_000_levels_deep_needs_no_stack() {
        let types = Types::default();
        let nest = |leaf| (0..100_000).fold(leaf, |inner, _| types.tuple([inner, TypeId::INT1]));
        let result = types.subst(nest(types.param(0, 0)), one_parameter(&types), types.subs(&[TypeId::WORD]));
        assert_eq!(result, nest(TypeId::WORD));
    }

    #[test]
    fn a_shared_subtree_is_visited_once() {
        let types = Types::default();
        let double = |leaf| (0..60).fold(leaf, |inner, _| types.tuple([inner, inner]));
        let (param, mut visits) = (types.param(0, 0), 0);
        let result = types.transform(double(param), false, Contents::PARAM, |ty| {
            visits += usize::from(ty != param);
            (ty == param).then_some(TypeId::WORD)
        });
        assert_eq!((result, visits), (double(TypeId::WORD), 60));
    }
}
