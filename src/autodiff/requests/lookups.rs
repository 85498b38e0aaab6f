//! In a module that is not a whole program, a bundle around a plain function, a method or another bundle's original
//! gets its derivatives as it does from swiftc: by looking them up where the original came from.

use crate::base::Span;
use crate::sil::{Body, Builder, DifferentiabilityWitness, Flag, FuncId, Imm, InstId, Linkage, Module, Op, ValueId};
use crate::types::{Decl, DeclKind, DeclRef, DerivativeConfig, DerivativeKind, Differentiability, SilType, Types};

/// A bundle whose original is `source`, perhaps thickened or partially applied by `wrapper`.
pub(crate) struct Lookup {
    pub(crate) function: FuncId,
    pub(crate) bundle: InstId,
    wrapper: Option<InstId>,
    source: InstId,
}

impl Lookup {
    pub(crate) fn find(types: &Types, function: FuncId, body: &Body, bundle: InstId) -> Option<Self> {
        let made =
            body.defining_inst(body.operand(bundle, 0)).filter(|_| body.op(bundle) == Op::DifferentiableFunction)?;
        let wrapper = Some(made).filter(|&it| matches!(body.op(it), Op::ThinToThickFunction | Op::PartialApply));
        let source = wrapper.map_or(Some(made), |wrapper| body.defining_inst(body.operand(wrapper, 0)))?;
        let is_applied = body.op(made) == Op::PartialApply;
        let is_simple = match body.op(source) {
            Op::FunctionRef => {
                !is_applied && types.as_sil_function(body.ty(body.result(source)).ty)?.signature.is_empty()
            }
            Op::WitnessMethod | Op::ClassMethod => !is_applied || body.next_inst(made) == Some(bundle),
            Op::DifferentiableFunctionExtract if wrapper.is_none() && body.has_flag(source, Flag::Original) => {
                types.as_sil_function(body.ty(body.operand(source, 0)).ty)?.derivative_config()
                    == body.derivative_config(bundle)
            }
            _ => false,
        };
        is_simple.then_some(Self { function, bundle, wrapper, source })
    }

    /// Asks for the derivatives of a plain function, unless a witness has done so.
    pub(crate) fn add_witness(&self, module: &mut Module) {
        let Some(body) = module[self.function].body() else { return };
        let (config, span) = (body.derivative_config(self.bundle), body.span(self.bundle));
        let Some(original) = body.function_imm(self.source) else { return };
        if module.differentiability_witnesses.values().all(|it| it.original != original || it.config != config) {
            let (kind, linkage, [jvp, vjp]) = (Differentiability::Reverse, Linkage::Private, [None; 2]);
            let (is_serialized, is_definition) = (false, true);
            module.add_differentiability_witness(DifferentiabilityWitness {
                original,
                kind,
                config,
                linkage,
                is_serialized,
                span,
                is_definition,
                jvp,
                vjp,
            });
        }
    }

    pub(crate) fn complete(&self, types: &Types, body: &mut Body) -> Option<()> {
        let config = body.derivative_config(self.bundle);
        let ty = |value: ValueId, kind| {
            types.derivative_type(body.ty(value).ty, &config, kind, body.signature).map(SilType::object)
        };
        let of_both = |kind| ty(body.result(self.source), kind).zip(ty(body.operand(self.bundle, 0), kind));
        let parts = [(Flag::Jvp, of_both(DerivativeKind::Jvp)?), (Flag::Vjp, of_both(DerivativeKind::Vjp)?)];
        let captures = [(); 2].map(|()| self.copy_captures(types, body));
        let mut operands = vec![body.operand(self.bundle, 0)];
        let mut builder = Builder::before(types, body, self.bundle);
        for ((part, (ty, wrapped_type)), captures) in parts.into_iter().zip(&captures) {
            let derivative = self.look_up(&mut builder, part, &config, ty)?;
            operands.push(self.wrapper.map_or(derivative, |wrapper| {
                let (op, imms) = (builder.body.op(wrapper), builder.body.imms(wrapper).to_vec());
                builder.value(op, &[&[derivative], &captures[..]].concat(), &imms, wrapped_type)
            }));
        }
        for &copy in captures.iter().flatten().rev() {
            if builder.body.ty(copy).is_address {
                builder.dealloc_stack(copy);
            }
        }
        body.set_operands(self.bundle, &operands);
        Some(())
    }

    fn copy_captures(&self, types: &Types, body: &mut Body) -> Vec<ValueId> {
        let Some(wrapper) = self.wrapper else { return Vec::new() };
        let captures = body.operands(wrapper)[1..].to_vec();
        let mut builder = Builder::before(types, body, wrapper);
        let copy = |capture: ValueId| {
            if !builder.body.ty(capture).is_address {
                return builder.copy_value(capture);
            }
            let slot = builder.alloc_stack(builder.type_of(capture));
            builder.copy_addr(capture, slot, &[Flag::Init]);
            slot
        };
        captures.into_iter().map(copy).collect()
    }

    fn look_up(
        &self,
        builder: &mut Builder<'_>,
        part: Flag,
        config: &DerivativeConfig,
        ty: SilType,
    ) -> Option<ValueId> {
        let (types, body) = (builder.types, &*builder.body);
        let (op, operands) = (body.op(self.source), body.operands(self.source).to_vec());
        let (op, imms): (_, Vec<_>) = match op {
            Op::DifferentiableFunctionExtract => (op, vec![Imm::Flag(part)]),
            Op::FunctionRef => {
                let params = config.params.iter().map(|index| Imm::Parameter(index as u32));
                let indices = params.chain(config.results.iter().map(|index| Imm::Result(index as u32)));
                let imms = [part, Flag::Reverse]
                    .map(Imm::Flag)
                    .into_iter()
                    .chain(indices)
                    .chain(body.imms(self.source).iter().copied());
                (Op::DifferentiabilityWitnessFunction, imms.collect())
            }
            _ => {
                let count = types.as_sil_function(ty.ty)?.params.len();
                let method = Imm::Method(derivative_method(types, body.method_imm(self.source)?, part, config, count));
                let others = body.imms(self.source).iter().filter(|imm| !matches!(imm, Imm::MethodType(_)));
                (op, others.map(|&imm| if let Imm::Method(_) = imm { method } else { imm }).collect())
            }
        };
        Some(builder.value(op, &operands, &imms, ty))
    }
}

/// Swift's table entry for a derivative of a method: `Protocol.method!vjp.SU`.
fn derivative_method(types: &Types, method: DeclRef, part: Flag, config: &DerivativeConfig, params: usize) -> DeclRef {
    let path = types.ancestors(method.decl).map(|decl| types.decl(decl)).filter(|decl| decl.kind != DeclKind::Module);
    let mut names: Vec<_> = path.map(|decl| decl.name.as_str()).collect();
    names.reverse();
    let indices: String = (0..params).map(|index| if config.params.contains(index) { 'S' } else { 'U' }).collect();
    let mut decl =
        Decl::new(DeclKind::Var, format!("{}!{}.{indices}", names.join("."), part.name()).into(), None, Span::NONE);
    decl.modifiers.is_external = true;
    DeclRef::function(types.declare(decl))
}
