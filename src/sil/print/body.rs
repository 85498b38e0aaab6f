//! Blocks and the lines in them, with values renumbered and sil-opt's comments.

use cranelift_entity::SecondaryMap;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Printer;
use crate::base::{Span, Symbol};
use crate::sil::body::ARGUMENT_ATTRIBUTES;
use crate::sil::text::{DebugLocation, SourcePlace};
use crate::sil::{BlockId, Body, Def, Imm, InstId, Op, Ownership, ValueId};
use crate::types::{BuiltinType, FloatKind, SignatureId, TypeId};

/// The numbers that things print with. An instruction has that of its first result, or one of its own.
#[derive(Default)]
pub(super) struct Numbering {
    values: SecondaryMap<ValueId, Option<u32>>,
    insts: SecondaryMap<InstId, u32>,
    blocks: SecondaryMap<BlockId, u32>,
    /// The number of the block that is being printed.
    current_block: u32,
}

impl Numbering {
    fn assign(&mut self, body: &Body, order: &[BlockId]) {
        self.values.clear();
        self.values.resize(body.values.len());
        self.insts.resize(body.insts.len());
        self.blocks.resize(body.blocks.len());
        let mut numbers = 0..;
        let mut take = || numbers.next().unwrap_or(u32::MAX);
        for (number, &block) in order.iter().enumerate() {
            self.blocks[block] = number as u32;
            body.args(block).iter().for_each(|&arg| self.values[arg] = Some(take()));
            for inst in body.insts(block) {
                self.insts[inst] = take();
                for (index, result) in body.results(inst).enumerate() {
                    self.values[result] = Some(if index == 0 { self.insts[inst] } else { take() });
                }
            }
        }
    }
}

/// The blocks that the entry reaches in reverse postorder, and then the others.
fn sorted_blocks(body: &Body) -> Vec<BlockId> {
    let (mut is_seen, mut order) = (SecondaryMap::<BlockId, bool>::new(), Vec::new());
    let mut path: Vec<_> = body.blocks().take(1).map(|entry| (entry, body.successors(entry))).collect();
    while let Some((block, successors)) = path.last_mut() {
        is_seen[*block] = true;
        match successors.find(|&successor| !is_seen[successor]) {
            Some(successor) => path.push((successor, body.successors(successor))),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.into_iter().rev().chain(body.blocks().filter(|&block| !is_seen[block])).collect()
}

impl Printer<'_> {
    pub(super) fn body(&mut self, body: &Body) {
        let order = if self.options.sorted { sorted_blocks(body) } else { body.blocks().collect() };
        self.numbering.assign(body, &order);
        self.scope = body.signature;
        for (number, &block) in order.iter().enumerate() {
            self.put_if(number > 0, "\n");
            self.numbering.current_block = number as u32;
            self.block_header(body, block);
            body.insts(block).for_each(|inst| self.line(body, inst, false));
        }
        self.scope = SignatureId::EMPTY;
    }

    pub(super) fn static_initializer(&mut self, body: &Body) {
        self.numbering.assign(body, &body.blocks().collect::<Vec<_>>());
        self.numbering.current_block = 0;
        body.all_insts().for_each(|inst| self.line(body, inst, true));
    }

    pub(super) fn block_name(&mut self, block: BlockId) {
        self.put("bb");
        self.number(self.numbering.blocks[block]);
    }

    pub(super) fn value_name(&mut self, body: &Body, value: ValueId) {
        match self.numbering.values[value] {
            Some(number) => {
                self.out.push('%');
                self.number(number);
            }
            None => self.put(if body.def(value) == Def::Undef { "undef" } else { "<removed>" }),
        }
    }

    /// An operand, with its type if the dialect has it or a reader would need it.
    pub(super) fn typed_value(&mut self, body: &Body, value: ValueId) {
        let is_defined_above = || {
            body.defining_block(value).is_some_and(|block| self.numbering.blocks[block] <= self.numbering.current_block)
        };
        if self.module.text.omits_operand_types && !self.options.operand_types && is_defined_above() {
            self.value_name(body, value);
        } else {
            self.annotated_value(body, value);
        }
    }

    pub(super) fn annotated_value(&mut self, body: &Body, value: ValueId) {
        self.value_name(body, value);
        if body.ty(value).ty != TypeId::UNKNOWN {
            self.put(" : ");
            self.sil_type(body.ty(value));
        }
    }

    fn block_header(&mut self, body: &Body, block: BlockId) {
        for &arg in body.args(block).iter().filter(|&&arg| body.is_used(arg)) {
            let start = self.out.len();
            self.put("// ");
            self.value_name(body, arg);
            self.users(body, std::iter::once(arg), start);
            self.put("\n");
        }
        let start = self.out.len();
        self.block_name(block);
        for (index, &arg) in body.args(block).iter().enumerate() {
            self.put_if(index == 0, "(");
            self.put_if(index > 0, ", ");
            self.argument(body, arg);
        }
        self.put_if(!body.args(block).is_empty(), ")");
        self.put(":");
        if !body.incoming(block).is_empty() {
            let mut predecessors: SmallVec<[BlockId; 8]> = body.predecessors(block).collect();
            predecessors.sort_by_key(|&it| self.order_key(self.numbering.blocks[it]));
            self.start_comment(start);
            self.put("Preds:");
            for predecessor in predecessors {
                self.put(" ");
                self.block_name(predecessor);
            }
        }
        self.put("\n");
    }

    /// sil-opt lists the latest first, unless it sorts.
    fn order_key(&self, number: u32) -> u32 {
        if self.options.sorted { number } else { !number }
    }

    fn argument(&mut self, body: &Body, arg: ValueId) {
        self.value_name(body, arg);
        self.put(" : ");
        let (bits, ownership) = (body.values[arg].attributes, body.arg_ownership(arg));
        let is_reborrow = bits != 0 && ownership == Ownership::Guaranteed && body.has_attribute(arg, "reborrow");
        for (bit, name) in ARGUMENT_ATTRIBUTES.iter().enumerate().filter(|_| bits != 0) {
            if bits >> bit & 1 != 0 && (is_reborrow || !matches!(*name, "reborrow" | "guaranteed")) {
                self.put_all(["@", name, " "]);
            }
        }
        if ownership != Ownership::None && !is_reborrow {
            self.put_all(["@", ownership.name(), " "]);
        }
        self.sil_type(body.ty(arg));
    }

    /// `start` is that of the line.
    fn users(&mut self, body: &Body, values: impl Iterator<Item = ValueId>, start: usize) {
        let mut users: SmallVec<[u32; 8]> = SmallVec::new();
        for value in values {
            body.users(value).for_each(|user| users.push(self.numbering.insts[user]));
        }
        if users.is_empty() {
            return;
        }
        users.sort_unstable_by_key(|&user| self.order_key(user));
        self.start_comment(start);
        self.put("user");
        self.put_if(users.len() > 1, "s");
        self.put(": %");
        for (index, &user) in users.iter().enumerate() {
            self.put_if(index > 0, ", %");
            self.number(user);
        }
    }

    fn result_names(&mut self, body: &Body, inst: InstId) {
        match body.results(inst).len() {
            0 => return,
            1 => self.value_name(body, body.result(inst)),
            _ => self.enclosed(true, body, &body.results(inst).collect::<Vec<_>>(), Self::value_name),
        }
        self.put(" = ");
    }

    pub(super) fn instruction_texts(&mut self, body: &Body) -> FxHashMap<InstId, String> {
        self.numbering.assign(body, &body.blocks().collect::<Vec<_>>());
        self.scope = body.signature;
        let print = |inst| {
            self.numbering.current_block = self.numbering.blocks[body.block_of(inst)];
            self.result_names(body, inst);
            self.instruction(body, inst);
            (inst, std::mem::take(&mut self.out).trim_end().to_owned())
        };
        body.all_insts().map(print).collect()
    }

    fn line(&mut self, body: &Body, inst: InstId, is_static: bool) {
        let (op, count) = (body.op(inst), body.results(inst).len());
        if matches!(op, Op::FunctionRef | Op::DynamicFunctionRef | Op::PrevDynamicFunctionRef)
            && let Some(function) = body.function_imm(inst)
        {
            self.put_all(["  // ", op.name(), " "]);
            self.demangled(self.module[function].name);
            self.put("\n");
        }
        let start = self.out.len();
        self.put("  ");
        if is_static && count == 1 && body.next_inst(inst).is_none() {
            self.put("%initval = ");
        } else {
            self.result_names(body, inst);
        }
        self.instruction(body, inst);
        if self.options.debug_info && !is_static {
            self.debug_location(body.span(inst));
        }
        if let (Op::FloatLiteral, Some(&bits)) = (op, body.imms(inst).first()) {
            let ty = body.ty(body.result(inst)).ty;
            let value = self.decimals.entry((ty, bits)).or_insert_with(|| decimal(self.types.as_builtin(ty), bits));
            self.out.extend(value.iter().flat_map(|value| [" // ", value]));
        }
        if count == 0 {
            self.start_comment(start);
            self.put("id: %");
            self.number(self.numbering.insts[inst]);
        }
        self.users(body, body.results(inst), start);
        self.put("\n");
    }

    fn debug_location(&mut self, span: Span) {
        let location = if self.module.text.is_parsed {
            self.module.text.location(span)
        } else {
            let place = self.sources.locate(span).filter(|_| !span.is_none()).map(|it| SourcePlace {
                file: Symbol::new(&it.file.name),
                line: it.line,
                column: it.column,
                is_generated: it.file.is_library,
            });
            DebugLocation { place, scope: None }
        };
        if let Some(place) = location.place {
            self.put(", ");
            self.place(place);
        }
        if let Some(scope) = location.scope {
            self.put(", scope ");
            self.number(scope);
        }
    }
}

/// The value of a float literal, for its comment.
fn decimal(ty: Option<BuiltinType>, bits: Imm) -> Option<String> {
    let bits = match bits {
        Imm::Float(bits) => u128::from(bits),
        Imm::WideFloat(digits) => u128::from_str_radix(digits.as_str(), 16).ok()?,
        _ => return None,
    };
    let BuiltinType::Float(kind) = ty? else { return None };
    Some(match kind {
        FloatKind::F16 => Half::from_bits(bits).to_string(),
        FloatKind::F32 => Single::from_bits(bits).to_string(),
        FloatKind::F64 => Double::from_bits(bits).to_string(),
        FloatKind::F80 => X87DoubleExtended::from_bits(bits).to_string(),
        FloatKind::F128 => Quad::from_bits(bits).to_string(),
    })
}
