//! What to say about a name that was not found: the nearest one, or the feature that it belongs to.

use super::tables::Scope;
use crate::base::Symbol;
use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{DeclId, TypeId};

/// Comparing names costs the product of their lengths.
const LONGEST_NAME: usize = 200;

/// Each search reads every name in scope, so only the first of a run are made.
const SEARCHES: usize = 100;

/// The closest candidate, if at most a third of the name has to change. A leading underscore marks a name as internal.
pub(crate) fn nearest_name(name: Symbol, candidates: impl IntoIterator<Item = Symbol>) -> Option<Symbol> {
    let length = name.as_str().len();
    let is_offered = |it: &Symbol| {
        *it != name && !it.as_str().starts_with(['_', '$']) && it.as_str().len().abs_diff(length) <= length / 3
    };
    let distance = |it: Symbol| (strsim::osa_distance(name.as_str(), it.as_str()), it);
    let (distance, nearest) =
        candidates.into_iter().filter(|it| length <= LONGEST_NAME && is_offered(it)).map(distance).min()?;
    (distance <= length / 3).then_some(nearest)
}

/// The error for a name from a part of Swift's library that adc leaves out.
pub(crate) fn unsupported_name(name: Symbol) -> Option<String> {
    let feature = match name.as_str() {
        "Codable" | "Encodable" | "Decodable" | "Encoder" | "Decoder" | "CodingKey" | "JSONEncoder" | "JSONDecoder" => {
            "Codable"
        }
        "Task" | "TaskGroup" | "Actor" | "MainActor" | "AsyncSequence" | "AsyncStream" | "withTaskGroup"
        | "DispatchQueue" | "DispatchGroup" | "DispatchSemaphore" | "Thread" => "concurrency",
        "Regex" | "NSRegularExpression" => "regular expressions",
        "NSObject" | "NSString" | "NSNumber" | "NSArray" | "NSDictionary" | "NSError" | "Selector" => {
            "Objective-C interoperability"
        }
        _ => return None,
    };
    Some(format!("adc does not support {feature} ('{name}')"))
}

impl Sema<'_> {
    /// Counts a search for something to suggest, and says whether to make it.
    pub(in crate::sema) fn may_suggest(&self) -> bool {
        self.tables.searches.replace(self.tables.searches.get() + 1) < SEARCHES
    }

    pub(crate) fn similar_name(&self, name: ast::Ident, context: DeclId) -> Option<Symbol> {
        self.may_suggest().then_some(())?;
        let mut scopes = vec![Scope::Library];
        scopes.extend(self.user_module().map(Scope::Of));
        for scope in self.types.ancestors(context).filter(|&it| self.nominal_of(it).is_some()) {
            scopes.extend(self.member_scopes(self.self_type(scope), context));
        }
        let parameters = self.generic_parameters(context).iter().map(|param| param.name);
        nearest_name(name.name, self.names_in(&scopes).into_iter().chain(parameters))
    }

    pub(crate) fn similar_member(&self, base: TypeId, name: Symbol, context: DeclId) -> Option<Symbol> {
        self.may_suggest().then(|| nearest_name(name, self.names_in(&self.member_scopes(base, context))))?
    }

    fn member_scopes(&self, base: TypeId, context: DeclId) -> Vec<Scope> {
        let (nominal, mut owners) = self.member_sources(base, context);
        owners.extend(nominal.into_iter().flat_map(|it| self.class_ancestry(it).chain(self.conformed_protocols(it))));
        owners.into_iter().map(Scope::Of).collect()
    }
}
