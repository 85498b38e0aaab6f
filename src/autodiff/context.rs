//! What one run of differentiation shares: the module, the passes that it calls back, and what it has made so far.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Explanation;
use super::closures::{Closure, Marks, World};
use super::custom::Split;
use super::emit::Helper;
use super::errors::{Failure, Loss, Outcome};
use super::flow::Flow;
use super::halves::Mode;
use super::prepare::Instance;
use super::shape::Shapes;
use crate::base::{Diagnostics, OrderedSet, SourceMap, Span};
use crate::sil::{Flag, FuncId, InstId, Library, Module, Op, WitnessId};
use crate::types::{BuiltinType, DerivativeConfig, DerivativeKind, SignatureId, SubsId, TypeId, Types};

/// The passes that differentiation runs on its private copies of functions. All respect its barriers.
pub(crate) trait Optimizer {
    /// Gives a declared function its body, if the library has one.
    fn link(&self, module: &mut Module, function: FuncId);
    /// Resolves the generic and dynamic calls in a function, as far as the types are known.
    fn specialize(&self, module: &mut Module, function: FuncId);
    /// Returns whether any of the direct calls could be inlined.
    fn inline(&self, module: &mut Module, function: FuncId, calls: &[InstId]) -> bool;
    /// Cleans up after inlining: folds closures, and turns memory into values.
    fn simplify(&self, module: &mut Module, function: FuncId);
    /// Clones callees for the closures that are passed to them. Returns whether anything changed.
    fn specialize_closures(&self, module: &mut Module, function: FuncId) -> bool;
    fn reachable(&self, module: &Module, roots: &[FuncId]) -> OrderedSet<FuncId>;
    /// Those of the classes whose instances a function or its callees make.
    fn deallocators(&self, module: &Module, root: FuncId) -> Vec<FuncId>;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Only what the program uses is made, and a witness is just checked. Otherwise each gets a JVP and a VJP.
    pub(crate) is_whole_program: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub(crate) types: &'a Types,
    pub(crate) sources: &'a SourceMap,
    pub(crate) diagnostics: &'a Diagnostics,
    pub(crate) library: &'a dyn Library,
    pub(crate) optimizer: &'a dyn Optimizer,
    pub(crate) options: Options,
    /// Where to record what is active, saved and recomputed, if that is wanted.
    pub(crate) explanation: Option<&'a RefCell<Explanation>>,
}

pub(crate) struct Context<'a> {
    pub(crate) types: &'a Types,
    pub(crate) environment: Environment<'a>,
    pub(crate) module: &'a mut Module,
    pub(crate) shapes: Shapes<'a>,
    /// The witnesses that name a derivative, by their original.
    pub(crate) registered: FxHashMap<FuncId, Vec<WitnessId>>,
    pub(crate) prepared: FxHashMap<Instance, FuncId>,
    /// By prepared function, why a derivative that it calls could not be made.
    pub(crate) inner_failures: FxHashMap<FuncId, Failure>,
    pub(crate) in_preparation: FxHashSet<FuncId>,
    /// By prepared function, and by the root of the world that they were read in.
    pub(crate) flows: FxHashMap<(FuncId, Option<FuncId>), Rc<Flow>>,
    /// The function being analysed and its stored closures, if it needs those.
    pub(crate) world: Option<(FuncId, Rc<World>)>,
    pub(crate) marks: Marks,
    pub(crate) helpers: FxHashMap<(Helper, SignatureId), FuncId>,
    pub(crate) entries: FxHashMap<(Closure, SignatureId), FuncId>,
    pub(crate) derivatives: FxHashMap<(FuncId, DerivativeConfig, Mode), Outcome<FuncId>>,
    pub(crate) splits: FxHashMap<(WitnessId, SubsId, SignatureId, DerivativeKind), Outcome<Split>>,
    /// The types of the `@differentiable` values whose JVPs the module extracts.
    pub(crate) pushed_forward: Vec<TypeId>,
    /// How many derivatives are being made, one inside another.
    pub(crate) nesting: usize,
    /// Set when code could not be emitted, which fails the derivative that needed it.
    pub(crate) emission_failure: Option<Failure>,
    witnesses_seen: usize,
}

impl<'a> Context<'a> {
    pub(crate) fn new(environment: Environment<'a>, module: &'a mut Module) -> Self {
        let bodies = module.functions().filter_map(|(_, function)| function.body());
        let pushed_forward = bodies.flat_map(|body| {
            let is_jvp = move |&inst: &InstId| {
                body.op(inst) == Op::DifferentiableFunctionExtract && body.has_flag(inst, Flag::Jvp)
            };
            body.all_insts().filter(is_jvp).map(|inst| body.ty(body.operand(inst, 0)).ty)
        });
        Self {
            pushed_forward: pushed_forward.collect(),
            types: environment.types,
            environment,
            module,
            shapes: Shapes::new(environment.types),
            registered: FxHashMap::default(),
            prepared: FxHashMap::default(),
            inner_failures: FxHashMap::default(),
            in_preparation: FxHashSet::default(),
            flows: FxHashMap::default(),
            world: None,
            marks: Marks::default(),
            helpers: FxHashMap::default(),
            entries: FxHashMap::default(),
            derivatives: FxHashMap::default(),
            splits: FxHashMap::default(),
            nesting: 0,
            emission_failure: None,
            witnesses_seen: 0,
        }
    }

    /// Takes in the witnesses that linking has added.
    pub(crate) fn note_witnesses(&mut self) {
        for (id, witness) in self.module.differentiability_witnesses.iter().skip(self.witnesses_seen) {
            if witness.jvp.is_some() || witness.vjp.is_some() {
                self.registered.entry(witness.original).or_default().push(id);
            }
        }
        self.witnesses_seen = self.module.differentiability_witnesses.len();
    }

    pub(crate) fn library_function(&mut self, semantics: &str) -> Option<FuncId> {
        let function = self.environment.library.function_with_semantics(self.module, semantics);
        if function.is_none() {
            self.emission_failure = Some(Failure::new(Loss::NoLibrary, Span::NONE));
        }
        function
    }

    pub(crate) fn signature_of(&self, function: FuncId) -> SignatureId {
        self.types.as_sil_function(self.module[function].ty).map_or(SignatureId::EMPTY, |ty| ty.signature)
    }

    /// Whether a value of the type has nothing in it but floats.
    pub(crate) fn is_all_floats(&self, ty: TypeId) -> bool {
        match self.types.as_builtin(ty) {
            Some(builtin) => matches!(builtin, BuiltinType::Float(_)),
            None => self.types.element_types(ty).is_some_and(|parts| parts.iter().all(|&it| self.is_all_floats(it))),
        }
    }
}
