//! The builtins that depend on a type, touch memory or end the program.

use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, nothing, one};
use crate::codegen::emitter::Scalars;
use crate::codegen::values::{Count, Layout};
use crate::codegen::{Lowered, refuse};
use crate::sil::InstId;
use crate::sil::builtin::Builtin;

impl Translator<'_, '_, '_> {
    pub(super) fn builtin(&mut self, inst: InstId) -> Lowered<Scalars> {
        use Builtin::*;
        let Some(builtin) = self.body.builtin(inst) else { return self.unsupported_builtin(inst) };
        match builtin {
            SizeOf | StrideOf | AlignOf | IsPod | DestroyArray | CopyArray | TakeArrayNoAlias
            | TakeArrayFrontToBack | TakeArrayBackToFront => {
                let &[ty] = self.types.list(self.body.subs(inst)) else { return self.unsupported_builtin(inst) };
                let layout = self.out.layout(self.types.lower_opaque(ty))?;
                self.typed_builtin(inst, builtin, &layout)
            }
            ZeroInitializer => self.zeroed_results(inst),
            WillThrow => nothing(),
            AllocRaw => {
                let size = self.scalar(inst, 0)?;
                one(self.out.allocate(size))
            }
            DeallocRaw => {
                let memory = self.scalar(inst, 0)?;
                self.out.free(memory);
                nothing()
            }
            Once => {
                let (token, initializer) = (self.scalar(inst, 0)?, self.scalar(inst, 1)?);
                self.out.once(token, initializer);
                self.zeroed_results(inst)
            }
            CondFailMessage => {
                let (condition, message) = (self.scalar(inst, 0)?, self.scalar(inst, 1)?);
                self.out.trap_with_text_if(condition, message);
                nothing()
            }
            Trap | UnexpectedError | ErrorInMain => {
                let always = self.out.integer(I8, 1);
                self.out
                    .trap_if(always, if builtin == Trap { "the program trapped" } else { "an error was not handled" });
                nothing()
            }
            _ => {
                let operands = self.concatenate(self.body.operands(inst))?;
                let result = self.out.layout(self.result_type(inst))?;
                self.arithmetic(inst, builtin, &operands, &result).map_or_else(|| self.unsupported_builtin(inst), Ok)
            }
        }
    }

    fn unsupported_builtin<T>(&self, inst: InstId) -> Lowered<T> {
        refuse(format!("adc cannot compile the builtin '{}'", self.body.str_imm(inst).unwrap_or_default()))
    }

    fn typed_builtin(&mut self, inst: InstId, builtin: Builtin, layout: &Layout) -> Lowered<Scalars> {
        match builtin {
            Builtin::SizeOf => return one(self.out.word(layout.size.into())),
            Builtin::StrideOf => return one(self.out.word(layout.stride().into())),
            Builtin::AlignOf => return one(self.out.word(layout.align.into())),
            Builtin::IsPod => return one(self.out.integer(I8, layout.is_trivial().into())),
            Builtin::DestroyArray => {
                let (elements, count) = (self.scalar(inst, 1)?, self.scalar(inst, 2)?);
                self.count_elements(Count::Release, layout, elements, count)?;
            }
            _ => {
                let (destination, source, count) =
                    (self.scalar(inst, 1)?, self.scalar(inst, 2)?, self.scalar(inst, 3)?);
                let bytes = self.scaled(count, layout.stride());
                self.out.call_libc("memmove", &[destination, source, bytes], Some(I64));
                if builtin == Builtin::CopyArray {
                    self.count_elements(Count::Retain, layout, destination, count)?;
                }
            }
        }
        nothing()
    }

    fn count_elements(&mut self, count: Count, layout: &Layout, elements: Value, length: Value) -> Lowered<()> {
        if layout.is_trivial() {
            return Ok(());
        }
        self.out.repeat(length, |out, index| {
            let offset = out.ins().imul_imm_u(index, i64::from(layout.stride()));
            let element = out.ins().iadd(elements, offset);
            out.count_in_memory(count, layout, element)
        })
    }
}
