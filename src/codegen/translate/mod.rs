//! Translates the body of a SIL function, one instruction at a time.
//!
//! Invariant: each SIL value is the list of scalars of its layout, and an address is one pointer. Blocks are visited
//! in reverse post-order, so a value is translated before its uses.

mod aggregates;
mod arithmetic;
mod builtins;
mod calls;
mod closures;
mod control;
mod coroutines;
mod dispatch;
mod division;
mod frame;
mod heat;
mod literals;
mod memory;
mod objects;

use std::rc::Rc;

use cranelift_codegen::ir::{Block, Value};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::smallvec;

pub(super) use closures::Forwarder;
pub(super) use coroutines::resumption;
pub(super) use literals::literal_bits;

use super::emitter::{Emitter, Scalars};
use super::values::{Abi, Layout};
use super::{Lowered, refuse};
use crate::sil::{self, BlockId, Body, Def, InstId, Op, ValueId};
use crate::types::{Coroutine, TypeId, Types};

struct Translator<'t, 'e, 'a> {
    out: &'t mut Emitter<'e, 'a>,
    types: &'a Types,
    function: sil::FuncId,
    body: &'a Body,
    abi: Rc<Abi>,
    result_buffer: Option<Value>,
    frame: frame::Frame,
    heat: heat::Heat,
    coroutine: Option<coroutines::Suspension>,
    values: SecondaryMap<ValueId, Option<Scalars>>,
    blocks: SecondaryMap<BlockId, PackedOption<Block>>,
}

pub(super) fn function(out: &mut Emitter<'_, '_>, function: sil::FuncId, params: &[Value]) -> Lowered<()> {
    let mut translator = Translator::new(out, function)?;
    let ty = translator.types.as_sil_function(translator.out.unit.input.module[function].ty);
    if ty.is_some_and(|ty| ty.coroutine != Coroutine::None) {
        translator.begin_coroutine()?;
    }
    translator.bind_params(params)?;
    translator.translate_from(&[translator.body.entry()])
}

impl<'t, 'e, 'a> Translator<'t, 'e, 'a> {
    fn new(out: &'t mut Emitter<'e, 'a>, function: sil::FuncId) -> Lowered<Self> {
        let (input, abi) = (out.unit.input, out.unit.function_abi(function)?);
        let Some(body) = input.module[function].body().filter(|body| !body.has_ownership) else {
            return refuse("cannot compile a function that still has ownership");
        };
        let (frame, heat, values, blocks) = Default::default();
        Ok(Self {
            out,
            types: input.types,
            function,
            body,
            abi,
            result_buffer: None,
            frame,
            heat,
            coroutine: None,
            values,
            blocks,
        })
    }

    fn bind_params(&mut self, params: &[Value]) -> Lowered<()> {
        let (abi, mut params) = (self.abi.clone(), params.iter().copied());
        self.result_buffer = abi.has_result_buffer.then(|| params.next()).flatten();
        let mut scalars = Scalars::new();
        for passed in &abi.arguments {
            match passed {
                Some(layout) => scalars.extend(params.by_ref().take(layout.scalars.len())),
                None => scalars.push(self.out.word(0)),
            }
        }
        self.jump(self.body.entry(), &scalars)
    }

    /// Translates the blocks that `starts` reach before a coroutine's next suspension.
    fn translate_from(&mut self, starts: &[BlockId]) -> Lowered<()> {
        let order = control::reverse_post_order(self.body, starts);
        self.heat = heat::Heat::new(self.out.unit.input.module, self.body, &order, self.out.unit.options.optimize);
        for block in order {
            let target = self.block(block)?;
            self.out.keeps_registers = self.heat.is_in_leaf_loop(block);
            if self.heat.is_cold(block) {
                self.out.builder.set_cold_block(target);
            }
            self.out.switch_to(target);
            self.frame.enter(block);
            self.body.args(block).iter().for_each(|&arg| self.save_for_resumption(arg));
            for inst in self.body.insts(block) {
                self.out.enter_span(self.body.span(inst).or(self.out.unit.span));
                self.instruction(inst)?;
            }
            self.frame.leave(self.body.successors(block));
        }
        self.frame.finish(self.out);
        Ok(())
    }

    /// The Cranelift block for a SIL block. Its parameters are the scalars of the arguments.
    fn block(&mut self, block: BlockId) -> Lowered<Block> {
        if let Some(known) = self.blocks[block].expand() {
            return Ok(known);
        }
        let target = self.out.block();
        for &arg in self.body.args(block) {
            let layout = self.layout_of(arg)?;
            self.values[arg] =
                Some(layout.scalar_types().map(|ty| self.out.builder.append_block_param(target, ty)).collect());
        }
        self.blocks[block] = target.into();
        Ok(target)
    }

    fn instruction(&mut self, inst: InstId) -> Lowered<()> {
        let op = self.body.op(inst);
        if op.is_terminator() {
            return self.terminator(inst);
        }
        if is_constant(op) {
            return Ok(());
        }
        let scalars = self.evaluate(inst)?;
        self.define_results(inst, &scalars)
    }

    /// Shares the scalars out among the results. A mismatch means that the SIL is wrong about a layout.
    fn define_results(&mut self, inst: InstId, mut scalars: &[Value]) -> Lowered<()> {
        for result in self.body.results(inst) {
            let layout = self.layout_of(result)?;
            let (own, rest) = scalars.split_at(layout.scalars.len().min(scalars.len()));
            if !own.iter().map(|&scalar| self.out.type_of(scalar)).eq(layout.scalar_types()) {
                let (op, ty) = (self.body.op(inst).name(), self.types.display_concrete(self.body.ty(result).ty));
                return refuse(format!("the result of '{op}' does not have the layout of type '{ty}'"));
            }
            (self.values[result], scalars) = (Some(own.into()), rest);
            self.save_for_resumption(result);
        }
        Ok(())
    }

    fn zeroed_results(&mut self, inst: InstId) -> Lowered<Scalars> {
        let mut zeros = Scalars::new();
        for result in self.body.results(inst) {
            let layout = self.layout_of(result)?;
            zeros.extend(self.out.zeros(&layout.scalars));
        }
        Ok(zeros)
    }

    fn value(&mut self, value: ValueId) -> Lowered<Scalars> {
        if let Some(known) = &self.values[value] {
            return Ok(known.clone());
        }
        if let Some(inst) = self.body.defining_inst(value).filter(|&inst| is_constant(self.body.op(inst))) {
            return match self.body.function_imm(inst) {
                Some(function) => self.function_value(function),
                None => self.literal(inst),
            };
        }
        if self.body.def(value) != Def::Undef {
            return refuse("a value is used where its definition does not reach");
        }
        let layout = self.layout_of(value)?;
        Ok(self.out.zeros(&layout.scalars))
    }

    fn concatenate(&mut self, values: &[ValueId]) -> Lowered<Scalars> {
        let mut scalars = Scalars::new();
        for &value in values {
            scalars.extend(self.value(value)?);
        }
        Ok(scalars)
    }

    fn operand(&mut self, inst: InstId, index: usize) -> Lowered<Scalars> {
        match self.body.operands(inst).get(index) {
            Some(&operand) => self.value(operand),
            None => malformed(self.body.op(inst)),
        }
    }

    /// An operand that is an address, a reference or a number.
    fn scalar(&mut self, inst: InstId, index: usize) -> Lowered<Value> {
        match self.operand(inst, index)?[..] {
            [only] => Ok(only),
            _ => malformed(self.body.op(inst)),
        }
    }

    /// The layout of the value itself: for an address, a pointer's.
    fn layout_of(&mut self, value: ValueId) -> Lowered<Rc<Layout>> {
        self.out.unit.value_layout(self.body.ty(value))
    }

    /// The layout of an operand, or of what it is the address of.
    fn operand_layout(&mut self, inst: InstId, index: usize) -> Lowered<Rc<Layout>> {
        self.out.layout(self.operand_type(inst, index))
    }

    fn operand_type(&self, inst: InstId, index: usize) -> TypeId {
        self.body.operands(inst).get(index).map_or(TypeId::UNKNOWN, |&operand| self.body.ty(operand).ty)
    }

    fn result_type(&self, inst: InstId) -> TypeId {
        self.body.results(inst).next().map_or(TypeId::VOID, |result| self.body.ty(result).ty)
    }
}

/// A constant is made anew at each use, where it can become an immediate and holds no register for long.
fn is_constant(op: Op) -> bool {
    matches!(op, Op::FunctionRef | Op::IntegerLiteral | Op::FloatLiteral | Op::StringLiteral)
}

fn one(value: Value) -> Lowered<Scalars> {
    Ok(smallvec![value])
}

fn nothing() -> Lowered<Scalars> {
    Ok(Scalars::new())
}

fn unsupported<T>(op: Op) -> Lowered<T> {
    refuse(format!("adc cannot compile the instruction '{}'", op.name()))
}

fn malformed<T>(op: Op) -> Lowered<T> {
    refuse(format!("adc cannot compile '{}' with these operands", op.name()))
}
