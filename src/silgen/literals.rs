//! Literals. One of a library scalar is a constant; any other goes through its type's initializers.

use num_bigint::BigInt;
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::apply::Argument;
use super::emitter::Emitter;
use super::values::Value;
use crate::base::Symbol;
use crate::sema::tree::{self, Expr, ExprKind, Literal, Stmt, StmtKind};
use crate::sil::{Imm, Op, ValueId};
use crate::types::{BuiltinType, DeclKind, FloatKind, Known, SilType, TypeId};

/// The kinds of literal, as the library's protocols spell them. Each kind of text can stand for those after it.
const TEXT_KINDS: [&str; 3] = ["String", "ExtendedGraphemeCluster", "UnicodeScalar"];

/// The literal that a body only returns.
pub(super) fn literal_of(body: &tree::Body) -> Option<&Literal> {
    match &body.function.block.statements[..] {
        [Stmt { kind: StmtKind::Return(Some(Expr { kind: ExprKind::Literal(literal), .. })), .. }] => Some(literal),
        _ => None,
    }
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn boolean(&mut self, value: bool) -> Value {
        self.literal(&Literal::Bool(value), self.types.known_type(Known::Bool, &[]), None)
    }

    /// A literal of the formal type `ty`.
    pub(super) fn literal(&mut self, literal: &Literal, ty: TypeId, into: Option<ValueId>) -> Value {
        let (ty, lowered) = (self.formal(ty), self.lower(ty));
        if let Some(constant) = self.constant(literal, ty) {
            return Value::borrowed(constant);
        }
        let kinds: &[&str] = match literal {
            Literal::Integer(_) => &["Integer"],
            Literal::Float(_) => &["Float"],
            Literal::Bool(_) => &["Boolean"],
            Literal::String(_) => &TEXT_KINDS,
            Literal::Nil => return self.none(lowered, into),
        };
        self.scoped(lowered, into, |this, into| {
            for kind in kinds {
                if let Some(value) = this.literal_by_protocol(literal, kind, ty, into) {
                    return value;
                }
            }
            this.refuse(
                format!("'{}' cannot be written as this literal", this.types.display(ty, this.signature())),
                lowered,
            )
        })
    }

    /// A literal of a builtin type, or of a library struct that only wraps one.
    pub(super) fn constant(&mut self, literal: &Literal, ty: TypeId) -> Option<ValueId> {
        if let Some(builtin) = self.types.as_builtin(ty) {
            return self.builtin_constant(literal, builtin);
        }
        let (decl, _) = self.types.as_nominal(ty)?;
        let &[field] = self.types.decl(decl).fields() else { return None };
        let is_scalar = self.types.decl(decl).kind == DeclKind::Struct && self.silgen.sema.is_library(decl);
        let builtin = self.types.as_builtin(self.types.field_type(ty, field)).filter(|_| is_scalar)?;
        let value = self.builtin_constant(literal, builtin)?;
        Some(self.b.aggregate(ty, &[value]))
    }

    fn builtin_constant(&mut self, literal: &Literal, builtin: BuiltinType) -> Option<ValueId> {
        let ty = self.types.builtin(builtin);
        let (op, imm) = match (literal, builtin) {
            (Literal::Bool(value), BuiltinType::Integer(1)) => return Some(self.b.integer(ty, i64::from(*value))),
            (Literal::Integer(value), BuiltinType::Integer(_) | BuiltinType::Word) => {
                let bits = u64::try_from(value & BigInt::from(u64::MAX)).ok()?;
                return Some(self.b.integer(ty, bits as i64));
            }
            (Literal::Integer(value), BuiltinType::IntLiteral) => (
                Op::IntegerLiteral,
                i64::try_from(value).map_or_else(|_| Imm::BigInt(value.to_string().into()), Imm::Int),
            ),
            (Literal::Integer(value), BuiltinType::Float(kind)) => {
                (Op::FloatLiteral, float_bits(&value.to_string(), kind)?)
            }
            (Literal::Float(text), BuiltinType::Float(kind)) => (Op::FloatLiteral, float_bits(text.as_str(), kind)?),
            _ => return None,
        };
        Some(self.b.value(op, &[], &[imm], SilType::object(ty)))
    }

    /// `None` if the type conforms to neither protocol of this kind of literal.
    fn literal_by_protocol(
        &mut self,
        literal: &Literal,
        kind: &str,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Option<Value> {
        let conformed = |name: String| {
            self.silgen.sema.library_type(&name).filter(|&protocol| self.types.conforms(ty, protocol, self.signature()))
        };
        let (protocol, name, mut arguments);
        if let Some(builtin) = conformed(format!("_ExpressibleByBuiltin{kind}Literal")) {
            (protocol, arguments) = (builtin, self.builtin_arguments(literal, kind)?);
            let more = if arguments.len() > 1 { "utf8CodeUnitCount:isASCII:" } else { "" };
            name = format!("init(_builtin{kind}Literal:{more})");
        } else {
            protocol = conformed(format!("ExpressibleBy{kind}Literal"))?;
            let spelled = self.types.member(ty, format!("{kind}LiteralType").into());
            arguments = vec![self.literal(literal, spelled, None)];
            name = format!("init({}{}Literal:)", kind[..1].to_lowercase(), &kind[1..]);
        }
        arguments.push(self.metatype_of(ty));
        // The library's own types are called directly, which spares the specializer a thunk.
        let is_direct =
            |&(decl, _): &(_, _)| self.silgen.sema.is_library(decl) && self.silgen.member_of(decl, &name).is_some();
        let conforming = [ty];
        let owner = self.types.as_nominal(ty).filter(is_direct).unwrap_or((protocol, &conforming));
        Some(self.call_member(owner, &name, &arguments, self.lower(ty), into))
    }

    fn builtin_arguments(&mut self, literal: &Literal, kind: &str) -> Option<Vec<Value>> {
        let values = match literal {
            Literal::Integer(_) => vec![self.builtin_constant(literal, BuiltinType::IntLiteral)?],
            Literal::Float(_) => vec![self.builtin_constant(literal, BuiltinType::Float(FloatKind::F80))?],
            Literal::Bool(_) => vec![self.builtin_constant(literal, BuiltinType::Integer(1))?],
            Literal::String(text) if kind == TEXT_KINDS[2] => {
                let scalar = Literal::Integer(u32::from(text.chars().next()?).into());
                vec![self.builtin_constant(&scalar, BuiltinType::Integer(32))?]
            }
            Literal::String(text) => vec![
                self.b.string(Symbol::new(text)),
                self.b.integer(TypeId::WORD, text.len() as i64),
                self.b.integer(TypeId::INT1, i64::from(text.is_ascii())),
            ],
            Literal::Nil => return None,
        };
        Some(values.into_iter().map(Value::borrowed).collect())
    }

    /// Elements that might throw are evaluated before the array is made, so that an error never finds it half filled.
    pub(super) fn array_literal(&mut self, elements: &'t [Expr], ty: TypeId) -> Value {
        let ty = self.formal(ty);
        let Some((array, generics @ &[element])) = self.types.as_nominal(ty) else {
            return self.refuse("this literal is not an array".into(), ty);
        };
        self.scoped(ty, None, |this, _| {
            if elements.is_empty() {
                let metatype = this.metatype_of(ty);
                return this.call_member((array, generics), "init()", &[metatype], ty, None);
            }
            let stored = this.types.lower_opaque(element);
            let is_literal = |element: &Expr| matches!(element.kind, ExprKind::Literal(_));
            let values: Vec<_> =
                elements.iter().map(|it| (!is_literal(it)).then(|| this.expr_as(it, stored))).collect();
            let count = Argument::Value(Value::borrowed(this.b.integer(TypeId::WORD, values.len() as i64)));
            let pair = this.types.tuple([ty, TypeId::RAW_POINTER]);
            let pair = this.call_library("_allocateUninitializedArray", generics, vec![count], pair, None);
            let [array, pointer] = this.explode(pair)[..] else { return pair };
            let first = this.b.pointer_to_address(pointer.id, stored);
            for (index, value) in values.into_iter().enumerate() {
                let offset = (index > 0).then(|| this.b.integer(TypeId::WORD, index as i64));
                let address = offset.map_or(first, |offset| this.b.index_addr(first, offset));
                match value {
                    Some(value) => this.store(value, address),
                    None => this.expr_into(&elements[index], address),
                }
            }
            this.call_library("_finalizeUninitializedArray", generics, vec![Argument::Value(array)], ty, None)
        })
    }
}

/// Swift rounds a literal to 80 bits first, and then to its type.
fn float_bits(text: &str, kind: FloatKind) -> Option<Imm> {
    let wide: X87DoubleExtended = text.parse().ok()?;
    Some(match kind {
        FloatKind::F32 => Imm::Float(FloatConvert::<Single>::convert(wide, &mut false).value.to_bits() as u64),
        FloatKind::F64 => Imm::Float(FloatConvert::<Double>::convert(wide, &mut false).value.to_bits() as u64),
        FloatKind::F80 => Imm::WideFloat(format!("{:X}", wide.to_bits()).into()),
        FloatKind::F16 | FloatKind::F128 => return None,
    })
}
