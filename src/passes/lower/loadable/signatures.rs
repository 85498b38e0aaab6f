//! Which types are large, and what that makes of the function types inside a lowered type.
//!
//! Invariant: the rule gives the same answer before and after substitution, and changes no signature of the library,
//! which may be linked later. So only the module's own structs and enums, and optionals of them, are large.

use rustc_hash::FxHashMap;

use crate::passes::specialize::is_in_library;
use crate::types::{
    Coroutine, DeclKind, ParamConvention, Position, Representation, ResultConvention, SignatureId, SilFunctionType,
    TypeId, TypeKind, Types,
};

/// A value of more words than this is large.
const MAX_DIRECT_WORDS: usize = 4;

pub(super) struct Signatures<'a> {
    pub(super) types: &'a Types,
    rewritten: FxHashMap<(TypeId, SignatureId), TypeId>,
    words: FxHashMap<TypeId, usize>,
}

impl<'a> Signatures<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Self { types, rewritten: FxHashMap::default(), words: FxHashMap::default() }
    }

    /// Gives the very same type if nothing in it changes.
    pub(super) fn rewrite(&mut self, ty: TypeId, signature: SignatureId) -> TypeId {
        if let Some(&known) = self.rewritten.get(&(ty, signature)) {
            return known;
        }
        let (types, kind) = (self.types, self.types.kind(ty));
        let rewritten = match kind {
            TypeKind::SilFunction(function) => {
                TypeKind::SilFunction(Box::new(self.rewrite_function(function, signature)))
            }
            TypeKind::Box { .. } | TypeKind::Tuple(_) | TypeKind::Nominal { .. } => {
                kind.map_operands(types, |part, position| {
                    if position == Position::Formal { part } else { self.rewrite(part, signature) }
                })
            }
            _ => return ty,
        };
        let result = if rewritten == *kind { ty } else { types.intern(rewritten) };
        self.rewritten.insert((ty, signature), result);
        result
    }

    fn rewrite_function(&mut self, function: &SilFunctionType, outer: SignatureId) -> SilFunctionType {
        let signature = [function.pattern, function.signature].into_iter().find(|it| !it.is_empty()).unwrap_or(outer);
        let is_swift =
            !matches!(function.representation, Representation::C | Representation::Block | Representation::Other(_));
        // A coroutine's arguments would have to outlive the call, out of stack order.
        let may_change = is_swift && function.coroutine == Coroutine::None;
        let mut function = function.clone();
        for param in &mut function.params {
            if may_change && !param.convention.is_indirect() && self.is_large(param.ty, signature) {
                param.convention =
                    if param.convention.is_consumed() { ParamConvention::In } else { ParamConvention::InGuaranteed };
            }
            param.ty = self.rewrite(param.ty, signature);
        }
        for result in &mut function.results {
            if may_change && self.is_large(result.ty, signature) {
                result.convention = ResultConvention::Indirect;
            }
            result.ty = self.rewrite(result.ty, signature);
        }
        function.yields.iter_mut().for_each(|yielded| yielded.ty = self.rewrite(yielded.ty, signature));
        function
    }

    fn is_large(&mut self, ty: TypeId, signature: SignatureId) -> bool {
        let types = self.types;
        match (types.optional_payload(ty), types.as_nominal(ty)) {
            (Some(payload), _) => self.is_large(payload, signature),
            (_, Some((decl, _))) => {
                // Measured without its arguments, so that substitution cannot change the answer.
                !is_in_library(types, decl)
                    && !types.properties(ty, signature).is_uncertain
                    && self.words(types.decl(decl).ty()) > MAX_DIRECT_WORDS
            }
            _ => false,
        }
    }

    /// Roughly how many registers a value takes.
    fn words(&mut self, ty: TypeId) -> usize {
        if let Some(&known) = self.words.get(&ty) {
            return known;
        }
        // Ends the search in a type that contains itself.
        self.words.insert(ty, 1);
        let types = self.types;
        let words = match (types.kind(ty), types.element_types(ty)) {
            (_, Some(elements)) => {
                elements.into_iter().fold(0_usize, |sum, element| sum.saturating_add(self.words(element)))
            }
            (TypeKind::SilFunction(function), _) if function.representation.has_context() => {
                if function.is_differentiable() { 6 } else { 2 }
            }
            _ if types.nominal_kind(ty) == Some(DeclKind::Enum) => {
                let payloads = types.fields(ty).iter().filter_map(|&case| types.payload_type(ty, case));
                payloads.map(|payload| self.words(payload)).fold(1, usize::max)
            }
            _ => 1,
        };
        self.words.insert(ty, words);
        words
    }
}
