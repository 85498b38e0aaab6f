//! Resolves the uses that no declaration stands behind, and those that dynamic members and calls answer.

use std::rc::Rc;

use super::Solver;
use super::draft::{Arguments, ClosureSyntax, DraftId, MemberStyle, Resolution, Target, Use, UseId};
use super::overload::Base;
use super::state::Change;
use crate::base::Symbol;
use crate::sema::tree::Literal;
use crate::syntax::ast;
use crate::types::{FunctionParam, TypeKind};

impl<'a> Solver<'_, 'a> {
    /// Resolves what no declaration stands behind: a call of a function value, a tuple's element, a key path
    /// subscript, or a dynamic member. `None` for anything else.
    pub(super) fn resolve_structurally(&mut self, id: UseId, used: &Use<'a>, base: Base) -> Option<bool> {
        let (resolution, value) = match (&used.target, self.types.kind(base.instance), &used.arguments) {
            (Target::Value(_), TypeKind::Function(function), _) if !base.is_metatype => {
                let Some(matching) = self.matching(used, None, &function.params) else {
                    return Some(self.fail_labels(id, None, &function.params));
                };
                if !self.pass_arguments(id, function, None, &matching, &mut false) {
                    return Some(false);
                }
                (Resolution::Call(base.instance, matching), function.result)
            }
            (Target::Member(..), _, Some(arguments))
                if used.name.name == "subscript" && arguments.labels[..] == ["keyPath"] =>
            {
                let (path, value) = (arguments.values[0], self.fresh(used.span));
                if let Some(read) = self.read_partial_key_path(used, path) {
                    return Some(self.forward(id, read));
                }
                let wanted = self.checker.library_type("KeyPath", &[self.drafts[used.target.base()?].ty, value])?;
                if !self.pass_argument(id, path, &FunctionParam::new(wanted), false) {
                    return Some(false);
                }
                (Resolution::KeyPathApply, value)
            }
            (Target::Member(base, style), TypeKind::Tuple(_), Some(_)) if used.name.name != "subscript" => {
                let element = self.member(*base, *style, used.name, None, used.span);
                let call = self.applied(element, used.arguments.clone(), used.span);
                return Some(self.forward(id, call));
            }
            (Target::Member(..), TypeKind::Tuple(elements), None) if !base.is_metatype => {
                let by_label = elements.iter().position(|element| element.label == used.name.name);
                let index = by_label.or_else(|| used.name.name.as_str().parse().ok())?;
                (Resolution::TupleElement(index), elements.get(index)?.ty)
            }
            (&Target::Member(value, MemberStyle::Written), TypeKind::Nominal { decl, .. }, _)
                if self.checker.sema.has_attribute(*decl, "dynamicMemberLookup")
                    && self.candidates(used).is_empty() =>
            {
                let member = self.dynamic_member(used, value, base)?;
                return Some(self.forward(id, member));
            }
            (&Target::Value(value), TypeKind::Nominal { decl, .. }, Some(arguments))
                if !base.is_metatype && self.checker.sema.has_attribute(*decl, "dynamicCallable") =>
            {
                let call = self.dynamic_call(used, value, arguments, base);
                return Some(self.forward(id, call));
            }
            _ => return None,
        };
        self.record(Change::Resolve(id, Rc::new(resolution)));
        Some(self.give_result(used, value))
    }

    /// A `PartialKeyPath` gives an `Any` and an `AnyKeyPath` an `Any?`. Neither is written through.
    fn read_partial_key_path(&mut self, used: &Use<'a>, path: DraftId) -> Option<DraftId> {
        let (class, _) = self.types.as_nominal(self.head(self.drafts[path].ty))?;
        let erased =
            ["PartialKeyPath", "AnyKeyPath"].into_iter().find(|&it| self.checker.library(it) == Some(class))?;
        let name = ast::Ident { name: format!("_getAt{erased}").into(), ..used.name };
        let arguments = Arguments {
            labels: ["root", "keyPath"].into_iter().map(Symbol::new).collect(),
            ..Arguments::unlabelled(&[used.target.base()?, path])
        };
        Some(self.add_use(
            Target::Free(self.checker.library_functions(name.name)),
            (name, None),
            Some(arguments),
            used.span,
        ))
    }

    /// `value.dynamicallyCall(withArguments: [...])`, or the same with a dictionary literal of labels and values.
    fn dynamic_call(&mut self, used: &Use<'a>, value: DraftId, arguments: &Arguments, base: Base) -> DraftId {
        let (name, span) = (ast::Ident { name: "dynamicallyCall".into(), ..used.name }, used.span);
        let methods = self.checker.members(self.resolve(base.instance), name.name);
        let is_positional = arguments.labels.iter().all(|label| label.is_empty())
            && methods.iter().any(|&it| self.types.decl(it).labels[..] == ["withArguments"]);
        let (label, all) = if is_positional {
            ("withArguments", self.array(&arguments.values, span))
        } else {
            let entry =
                |(label, &value): (&Symbol, _)| [self.literal(Literal::String(label.as_str().into()), span), value];
            let entries: Vec<_> = arguments.labels.iter().zip(&arguments.values).map(entry).collect();
            ("withKeywordArguments", self.dictionary(&entries, span))
        };
        self.member(value, MemberStyle::Written, name, Some(Arguments::labelled(label, all)), span)
    }

    /// `value[dynamicMember: "name"]`, or the same with `\.name` if that is what the subscript takes.
    fn dynamic_member(&mut self, used: &Use<'a>, value: DraftId, base: Base) -> Option<DraftId> {
        let subscripts = self.checker.members(self.resolve(base.instance), "subscript".into());
        let &subscript = subscripts.iter().find(|&&decl| self.types.decl(decl).labels[..] == ["dynamicMember"])?;
        let index = self.types.as_function(self.checker.sema.interface_type(subscript))?.params.first()?.ty;
        let key = match self.checker.is_class(index) {
            true => self.closure(ClosureSyntax::Property(used.name), used.name.span),
            false => self.literal(Literal::String(used.name.name.as_str().into()), used.name.span),
        };
        let arguments = Arguments::labelled("dynamicMember", key);
        let name = ast::Ident { name: "subscript".into(), ..used.name };
        let member = self.member(value, MemberStyle::Unqualified, name, Some(arguments), used.span);
        Some(self.applied(member, used.arguments.clone(), used.span))
    }
}
