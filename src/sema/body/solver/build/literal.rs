//! Builds literals, and the calls that those other than scalars and arrays stand for.

use num_bigint::BigInt;

use crate::base::{Span, Symbol};
use crate::sema::body::Checker;
use crate::sema::body::solver::{LiteralKind, Operand};
use crate::sema::tree::{Callee, DeclRef, Expr, ExprKind, Literal, LocalKind, Stmt};
use crate::syntax::ast::StringPart;
use crate::types::{DeclKind, Known, TypeId};

impl<'a> Checker<'a> {
    pub(super) fn build_literal(&mut self, literal: Literal, ty: TypeId, span: Span) -> Expr {
        match &literal {
            Literal::Nil if self.types.optional_payload(ty).is_none() => {
                return self.initialize_from_literal(LiteralKind::Nil, ty, Expr::unit(span));
            }
            Literal::Integer(value) if let Some((is_signed, bits)) = self.integer_format(ty) => {
                let (is_negative, shown) = (*value < BigInt::ZERO, self.display(ty));
                if is_negative && !is_signed {
                    return self.error(
                        span,
                        format!("negative integer '{value}' overflows when stored into unsigned type '{shown}'"),
                    );
                }
                if (if is_negative { !value } else { value.clone() }).bits() + u64::from(is_signed) > bits {
                    return self.error(span, format!("integer literal '{value}' overflows when stored into '{shown}'"));
                }
            }
            _ => {}
        }
        Expr { kind: ExprKind::Literal(literal), ty, span }
    }

    /// Calls the initializer that the literal's protocol requires.
    pub(super) fn initialize_from_literal(&mut self, kind: LiteralKind, ty: TypeId, argument: Expr) -> Expr {
        let span = argument.span;
        let requirements =
            self.literal_protocol(kind).map(|protocol| self.sema.requirements_of(protocol)).unwrap_or_default();
        let Some(decl) = requirements.into_iter().find(|&decl| self.types.decl(decl).kind == DeclKind::Init) else {
            return self.error(span, format!("the library lacks '{}'", kind.protocol_name()));
        };
        self.sema.complete(decl);
        let method = DeclRef { decl, substitutions: self.types.subs(&[ty]) };
        let receiver = Expr { kind: ExprKind::Metatype, ty: self.metatype(ty), span };
        self.finish_call(Callee::Method { receiver, method, is_super: false }, vec![argument], false, ty, span)
    }

    /// `var buffer = T.StringInterpolation(...); buffer.append...; T(stringInterpolation: buffer)`
    pub(super) fn build_interpolation(&mut self, parts: &'a [StringPart], ty: TypeId, span: Span) -> Expr {
        let buffer_type = self.sema.reduce(self.types.member(ty, "StringInterpolation".into()), self.context);
        let metatype = |instance| Expr { kind: ExprKind::Metatype, ty: self.metatype(instance), span };
        let (own_metatype, buffer_metatype) = (metatype(ty), metatype(buffer_type));
        let lengths = parts
            .iter()
            .filter_map(|part| if let StringPart::Text(text) = part { Some(text.as_str().len()) } else { None });
        let int = self.types.known_type(Known::Int, &[]);
        let [capacity, count] = [lengths.clone().sum(), parts.len() - lengths.count()].map(|value: usize| Expr {
            kind: ExprKind::Literal(Literal::Integer(value.into())),
            ty: int,
            span,
        });
        let sizes = [
            ("literalCapacity".into(), Operand::Checked(&capacity)),
            ("interpolationCount".into(), Operand::Checked(&count)),
        ];
        let empty = self.call_member(&buffer_metatype, "init", &sizes, span);
        let mut statements = Vec::new();
        let buffer = self.hold_as(LocalKind::Var, empty, &mut statements);
        let text_type = self.sema.reduce(self.types.member(buffer_type, "StringLiteralType".into()), self.context);
        for part in parts {
            statements.push(Stmt::of(match part {
                StringPart::Text(Symbol::EMPTY) => continue,
                StringPart::Text(text) => {
                    let text =
                        Expr { kind: ExprKind::Literal(Literal::String(text.as_str().into())), ty: text_type, span };
                    self.call_member(&buffer, "appendLiteral", &[(Symbol::EMPTY, Operand::Checked(&text))], span)
                }
                StringPart::Value(written) => {
                    let arguments: Vec<_> =
                        written.items.iter().map(|it| (it.label.name, Operand::Written(&it.value))).collect();
                    self.call_member(&buffer, "appendInterpolation", &arguments, written.span)
                }
            }));
        }
        self.call_member(&own_metatype, "init", &[("stringInterpolation".into(), Operand::Checked(&buffer))], span)
            .after(statements)
    }

    pub(in crate::sema::body) fn magic_literal(&self, name: Symbol, span: Span) -> Literal {
        let location = self.sema.sources.locate(span);
        match name.as_str() {
            "line" => Literal::Integer(location.map_or(0, |it| it.line).into()),
            "column" => Literal::Integer(location.map_or(0, |it| it.column).into()),
            "function" => Literal::String(self.function_name().into()),
            "filePath" => Literal::String(location.map_or("", |it| &it.file.name).into()),
            _ => {
                let file = location.and_then(|it| it.file.name.rsplit('/').next()).unwrap_or_default();
                let module =
                    self.types.ancestors(self.context).last().map_or(Symbol::EMPTY, |it| self.types.decl(it).name);
                Literal::String(format!("{module}/{file}").into())
            }
        }
    }

    fn function_name(&self) -> String {
        let named =
            self.types.ancestors(self.context).find(|&it| !matches!(self.types.decl(it).kind, DeclKind::Accessor(_)));
        named.map_or_else(String::new, |decl| match self.types.decl(decl).kind {
            DeclKind::Func | DeclKind::Init | DeclKind::Subscript => self.sema.labelled_name(decl),
            _ => self.types.decl(decl).name.to_string(),
        })
    }
}
