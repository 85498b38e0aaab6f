//! Defines a function of Swift's library that ours has only under another symbol.
//!
//! A dump may call `String.insert(contentsOf:at:)`, which we have on a protocol, or spell a function with other
//! conventions or a typed error. Any of ours with the same name and labels, whose type fits, does the same.

use std::sync::LazyLock;

use regex::Regex;

use super::SilGen;
use super::apply::{Dispatch, Target};
use super::captures::Captures;
use crate::base::Symbol;
use crate::mangle::demangle::{Style, demangle};
use crate::sil::{FuncId, Module};
use crate::types::{DeclRef, Entry, SilFunctionType, SubsId, TypeId, TypeKind, Types};

/// A symbol without its owner and its generic parameters: which default argument it is, if any, and what follows the
/// name.
fn outline(symbol: Symbol, name: Symbol) -> Option<(String, String)> {
    static GENERICS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<[A-Z][A-Z0-9, ]*>").expect("the pattern is valid"));
    let text = demangle(symbol.as_str(), Style::Simplified)?;
    let (argument, text) = text.split_once(" of ").unwrap_or(("", &text));
    let mut starts = std::iter::once(text).chain(text.match_indices('.').map(|(at, _)| &text[at + 1..]));
    let is_whole = |rest: &&str| rest.starts_with(['(', '<', ' ', '.']);
    let rest = starts.find_map(|start| start.strip_prefix(name.as_str()).filter(is_whole))?;
    Some((argument.to_owned(), GENERICS.replace_all(rest, "").into_owned()))
}

/// The module that declares a symbol, from its full text.
fn declaring_module(text: &str) -> &str {
    let text = text.strip_prefix("default argument ").and_then(|it| it.split_once(" of ")).map_or(text, |it| it.1);
    let text = text.trim_start_matches("static ").trim_start_matches("(extension in ");
    text.split([')', '.']).next().unwrap_or(text)
}

impl SilGen<'_> {
    /// Makes the body of a function that no declaration has the symbol of, if another can stand in.
    pub(super) fn adapt(&self, module: &mut Module, function: FuncId) -> Option<()> {
        let (types, symbol, wanted) = (self.types, module[function].name, module[function].ty);
        let text = demangle(symbol.as_str(), Style::Full)?;
        let own_names = self.sema.library_modules().into_iter().map(|it| types.decl(it).name.as_str());
        own_names.chain(["_StringProcessing"]).find(|&name| name == declaring_module(&text))?;
        let is_namesake = |origin: &DeclRef| {
            let name = types.decl(self.storage_or_self(origin.decl)).name;
            !self.is_requirement(origin.decl)
                && outline(symbol, name).is_some_and(|it| Some(it) == outline(self.symbol(*origin), name))
        };
        let namesakes = self.members_mentioned_in(&text, |_| true).into_iter().flat_map(|it| self.functions_of(it));
        let namesakes: Vec<_> = namesakes.filter(is_namesake).collect();
        if matches!(namesakes.first()?.entry, Entry::DefaultArgument(_)) {
            let results = |ty| Some(types.as_sil_function(ty)?.results.iter().map(|it| it.ty).collect::<Vec<_>>());
            let origin = namesakes.into_iter().find(|&it| results(self.function_type(it)) == results(wanted))?;
            self.define(module, function, origin);
            return Some(());
        }
        let (origin, subs) = self.closest_fit(&namesakes, wanted)?;
        let callee = self.declare(module, origin);
        (module[function].is_transparent, module[function].semantics) = (true, Vec::new());
        self.build(module, function, &Captures::default(), |this, arguments| {
            this.forward_call(Target::new(Dispatch::Direct(callee), subs), arguments);
        });
        Some(())
    }

    /// Of those that fit, the one that most of the others could stand in for, as it is then the most specialized.
    fn closest_fit(&self, namesakes: &[DeclRef], wanted: TypeId) -> Option<(DeclRef, SubsId)> {
        let fit = |origin, wanted| fit(self.types, self.function_type(origin), wanted);
        let fitting: Vec<_> = namesakes.iter().filter_map(|&origin| Some((origin, fit(origin, wanted)?))).collect();
        let refined =
            |origin| fitting.iter().filter(|other| fit(other.0, self.function_type(origin)).is_some()).count();
        fitting.iter().rev().copied().max_by_key(|&(origin, _)| refined(origin))
    }
}

/// The substitutions under which a function of type `own` takes and gives what one of type `wanted` does.
fn fit(types: &Types, own: TypeId, wanted: TypeId) -> Option<SubsId> {
    let (signature, context) = (types.as_sil_function(own)?.signature, types.as_sil_function(wanted)?.signature);
    let (own, wanted) = (types.body_type(own), types.body_type(wanted));
    let mut arguments = vec![None; types.signature(signature).params.len()];
    let mut pending = vec![(own, wanted)];
    while let Some((pattern, ty)) = pending.pop() {
        if let TypeKind::Param { depth, index } = *types.kind(pattern) {
            // A lowered function or metatype cannot be turned back into the formal type that a substitution is.
            let is_formal = !matches!(types.kind(ty), TypeKind::SilFunction(_) | TypeKind::Metatype { .. });
            let argument = &mut arguments[types.signature(signature).position(depth, index)?];
            *argument = argument.or(is_formal.then_some(ty));
        } else if !matches!(types.kind(pattern), TypeKind::Member { .. }) {
            pending.extend(corresponding_parts(types, pattern, ty).into_iter().flatten());
        }
    }
    let subs = types.subs(&arguments.into_iter().collect::<Option<Vec<_>>>()?);
    let mut requirements = types.signature(signature).requirements.iter();
    let is_allowed =
        requirements.all(|it| types.satisfies(it.map_types(|ty| types.subst(ty, signature, subs)), context));
    let reduced = |ty| types.reduce(ty, context);
    (is_allowed && are_alike(types, reduced(types.subst_lowered(own, signature, subs)), reduced(wanted)))
        .then_some(subs)
}

/// Whether two lowered types differ at most in conventions and thrown types.
fn are_alike(types: &Types, left: TypeId, right: TypeId) -> bool {
    let has_alike_parts = |parts: Vec<_>| parts.into_iter().all(|(left, right)| are_alike(types, left, right));
    types.same(left, right) || corresponding_parts(types, left, right).is_some_and(has_alike_parts)
}

/// `None` if the types have different forms, or no parts.
fn corresponding_parts(types: &Types, left: TypeId, right: TypeId) -> Option<Vec<(TypeId, TypeId)>> {
    let shape = |it: &SilFunctionType| {
        let mutated: Vec<_> = it.params.iter().chain(&it.yields).map(|param| param.convention.is_inout()).collect();
        (mutated, it.results.len())
    };
    let values = |it: &SilFunctionType| {
        it.params.iter().chain(&it.yields).map(|param| param.ty).chain(it.results.iter().map(|it| it.ty)).collect()
    };
    let (left, right): (Vec<_>, Vec<_>) = match (types.kind(left), types.kind(right)) {
        (TypeKind::SilFunction(left), TypeKind::SilFunction(right)) if shape(left) == shape(right) => {
            (values(left), values(right))
        }
        (TypeKind::Metatype { instance: left, .. }, TypeKind::Metatype { instance: right, .. }) => {
            (vec![*left], vec![*right])
        }
        (TypeKind::Tuple(left), TypeKind::Tuple(right)) if left.len() == right.len() => {
            left.iter().zip(right).map(|(left, right)| (left.ty, right.ty)).unzip()
        }
        (TypeKind::Nominal { decl, args: left }, TypeKind::Nominal { decl: other, args: right }) if decl == other => {
            (types.list(*left).to_vec(), types.list(*right).to_vec())
        }
        _ => return None,
    };
    Some(left.into_iter().zip(right).collect())
}
