//! Dispatchers: functions that compare a value's dynamic type with each that it can have, and call the code for it.
//!
//! ```sil
//! bb0(%0 : $Shape):                    // in place of class_method %0, #Shape.area
//!   %1 = value_metatype %0
//!   cond_br (%1 == Square.self), bb1, bb2
//! bb1:
//!   apply @Square.area(unchecked_ref_cast %0)
//! ```
//!
//! Invariant: a dispatcher is rebuilt whenever it has gained a case, so it is not inlined until the last run is over.

use rustc_hash::FxHashMap;

use super::Run;
use super::exits::Exits;
use super::growth::excess_of_cases;
use super::methods::MethodCall;
use super::opened::Outlined;
use crate::base::Span;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Builder, FuncId, Function, Inlining, Linkage, Op, ValueId};
use crate::types::{MetatypeRepr, SilType, TypeId, TypeKind};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Dispatch {
    /// On the class of the last argument.
    Method(MethodCall),
    /// On the last arguments, one for each opened type.
    Opened(std::rc::Rc<Outlined>),
}

struct Dispatcher {
    dispatch: Dispatch,
    function: FuncId,
    /// How many its body has.
    cases: Option<usize>,
}

#[derive(Default)]
pub(super) struct Dispatchers {
    all: Vec<Dispatcher>,
    by_dispatch: FxHashMap<Dispatch, FuncId>,
}

impl Dispatchers {
    pub(super) fn functions(&self) -> impl Iterator<Item = FuncId> {
        self.all.iter().map(|dispatcher| dispatcher.function)
    }
}

impl Run<'_> {
    pub(super) fn method_dispatcher(&mut self, call: MethodCall, span: Span) -> Option<FuncId> {
        let subs = self.types.map_subs(call.subs, |ty| self.settled(ty));
        let ty = self.types.sil_function(self.types.callee_type(call.ty, subs)?.clone());
        let name = self.types.decl(call.method.decl).name;
        Some(self.dispatcher(Dispatch::Method(MethodCall { subs, ..call }), name.as_str(), ty, span))
    }

    pub(super) fn dispatcher(&mut self, dispatch: Dispatch, name: &str, ty: TypeId, span: Span) -> FuncId {
        let dispatchers = &mut self.state.dispatchers;
        *dispatchers.by_dispatch.entry(dispatch).or_insert_with_key(|dispatch| {
            let name: String = name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
            let mut function =
                Function::new(self.module.unused_name(&format!("$dispatch_{name}")), ty, Linkage::Private, span);
            function.inlining = Inlining::Never;
            let function = self.module.add_function(function);
            dispatchers.all.push(Dispatcher { dispatch: dispatch.clone(), function, cases: None });
            function
        })
    }

    pub(super) fn update_dispatchers(&mut self) {
        for index in 0..self.state.dispatchers.all.len() {
            let Dispatcher { ref dispatch, function, cases: built } = self.state.dispatchers.all[index];
            let (dispatch, cases) = (dispatch.clone(), self.cases(dispatch));
            if let Some(excess) = excess_of_cases(self.types, &cases) {
                return self.give_up(self.module[function].span, format!("specializing this never ends: {excess}"));
            }
            if built != Some(cases.len())
                && !self.module.is_removed(function)
                && let Some(body) = self.build_dispatcher(&dispatch, function, &cases)
            {
                self.module[function].set_body(body);
                self.state.dispatchers.all[index].cases = Some(cases.len());
                self.reached_from[function] = None;
                self.reach(function);
            }
        }
    }

    /// Each case has a type for each argument that is dispatched on.
    fn cases(&self, dispatch: &Dispatch) -> Vec<Vec<TypeId>> {
        let world = &self.state.world;
        match dispatch {
            Dispatch::Method(call) => world.subclasses_of(self.types, call.class).map(|class| vec![class]).collect(),
            Dispatch::Opened(outlined) => outlined.existentials.iter().fold(vec![Vec::new()], |cases, &existential| {
                let contents = world.contents_of(self.types, existential);
                cases.iter().flat_map(|case| contents.iter().map(move |&ty| [&case[..], &[ty]].concat())).collect()
            }),
        }
    }

    fn build_dispatcher(&mut self, dispatch: &Dispatch, function: FuncId, cases: &[Vec<TypeId>]) -> Option<Body> {
        let (types, span) = (self.types, self.module[function].span);
        let mut body = Body::for_function(types, self.module[function].ty, true);
        let (entry, ty) = (body.entry(), types.as_sil_function(self.module[function].ty)?);
        let args = body.args(entry).to_vec();
        let mut builder = Builder::at_end(types, &mut body, entry);
        builder.span = span;
        let identities = match dispatch {
            Dispatch::Method(_) => {
                args.last().map(|&receiver| class_identity(&mut builder, receiver)).into_iter().collect()
            }
            Dispatch::Opened(outlined) => args[args.len() - outlined.existentials.len()..].to_vec(),
        };
        let mut exits = Exits::new(ty);
        for case in cases {
            let (next, matched) = (builder.new_block(), builder.new_block());
            let mut is_match = None;
            for (&identity, &ty) in identities.iter().zip(case) {
                let metatype = builder.metatype(ty, MetatypeRepr::Thick);
                let expected = identity_of(&mut builder, metatype);
                let is_same = builder.compare(Builtin::CmpEq, identity, expected);
                is_match = Some(is_match.map_or(is_same, |all| builder.arithmetic(Builtin::And, &[all, is_same])));
            }
            is_match.into_iter().for_each(|is_match| _ = builder.cond_br(is_match, matched, next));
            builder.move_to_end(matched);
            match dispatch {
                Dispatch::Method(call) => self.call_method(&mut builder, &mut exits, *call, case[0], &args),
                Dispatch::Opened(outlined) => outlined.emit_case(&mut builder, &mut exits, case, &args),
            }
            builder.move_to_end(next);
        }
        builder.unreachable();
        Some(body)
    }

    fn call_method(
        &mut self,
        builder: &mut Builder<'_>,
        exits: &mut Exits<'_>,
        call: MethodCall,
        class: TypeId,
        args: &[ValueId],
    ) {
        let Some(callee) = self.method_of(class, call) else {
            let (class, name) = (self.types.display_concrete(class), self.types.decl(call.method.decl).name);
            self.fail::<()>(builder.span, || format!("class '{class}' has no implementation of '{name}' in its table"));
            builder.unreachable();
            return;
        };
        let function = builder.function_ref(self.module, callee.function);
        let types = self
            .types
            .callee_type(builder.type_of(function), callee.subs)
            .into_iter()
            .flat_map(|it| it.argument_types());
        let args: Vec<_> = args.iter().zip(types).map(|(&arg, ty)| coerce(builder, arg, ty)).collect();
        exits.call(builder, function, callee.subs, &args);
    }
}

/// A pointer that is the same for equal types, from a thick metatype.
pub(super) fn identity_of(builder: &mut Builder<'_>, metatype: ValueId) -> ValueId {
    builder.convert(Op::UncheckedTrivialBitCast, metatype, SilType::object(TypeId::RAW_POINTER))
}

fn class_identity(builder: &mut Builder<'_>, receiver: ValueId) -> ValueId {
    let ty = builder.type_of(receiver);
    if matches!(builder.types.kind(ty), TypeKind::Metatype { .. }) {
        return identity_of(builder, receiver);
    }
    let metatype = SilType::object(builder.types.metatype(ty, MetatypeRepr::Thick));
    let metatype = builder.value(Op::ValueMetatype, &[receiver], &[], metatype);
    identity_of(builder, metatype)
}

/// The value as another type with the same representation. A raw pointer and an address have the same.
pub(super) fn coerce(builder: &mut Builder<'_>, value: ValueId, to: SilType) -> ValueId {
    let (types, from) = (builder.types, builder.body.ty(value));
    let is_reference = |ty| ty == TypeId::NATIVE_OBJECT || types.requires_class(ty, builder.body.signature);
    let op = match (from.is_address, to.is_address) {
        (false, true) => return builder.pointer_to_address(value, to.ty),
        (true, false) => Op::AddressToPointer,
        _ if types.same(from.ty, to.ty) => return value,
        (true, true) => Op::UncheckedAddrCast,
        _ if builder.is_trivial(from.ty) => Op::UncheckedTrivialBitCast,
        _ if is_reference(from.ty) && is_reference(to.ty) => Op::UncheckedRefCast,
        _ => Op::UncheckedValueCast,
    };
    builder.convert(op, value, to)
}
