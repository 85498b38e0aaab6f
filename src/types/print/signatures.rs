//! Generic signatures as text.

use super::TypePrinter;
use crate::types::{Contents, GenericParam, Requirement, SignatureId, TypeKind};

impl TypePrinter<'_> {
    /// The signature with `τ_0_0` for each name, as SIL prints any but a function's own.
    pub(super) fn anonymous(&self, signature: SignatureId) -> SignatureId {
        let is_marked =
            |param: &GenericParam| ["each ", "let "].iter().any(|mark| param.name.as_str().starts_with(mark));
        let keeps_names = signature.is_empty() || self.types.signature(signature).params.iter().any(is_marked);
        if keeps_names { signature } else { self.types.canonical_signature(signature) }
    }

    /// Prints nothing for the empty signature.
    pub(crate) fn signature_and_space(&mut self, signature: SignatureId) {
        self.signature(signature);
        self.put(if signature.is_empty() { "" } else { " " });
    }

    /// One list for each depth. A requirement goes in the innermost list that it mentions.
    pub(crate) fn signature(&mut self, id: SignatureId) {
        let signature = self.types.signature(id);
        let outermost = signature.params.first().map_or(0, |param| param.depth);
        self.under(id, |this| {
            for level in signature.params.chunk_by(|left, right| left.depth == right.depth) {
                this.put("<");
                this.separated(level, ", ", |this, param| match this.parameter_name(param.depth, param.index) {
                    "" => this.parameter(param.depth, param.index),
                    name => this.put(name),
                });
                let mut separator = " where ";
                for &requirement in &signature.requirements {
                    if this.depth_of(requirement).max(outermost) == level[0].depth {
                        this.put(std::mem::replace(&mut separator, ", "));
                        this.requirement(requirement);
                    }
                }
                this.put(">");
            }
        });
    }

    fn depth_of(&self, requirement: Requirement) -> u16 {
        let mut deepest = 0;
        requirement.map_types(|ty| {
            self.types.transform(ty, false, Contents::PARAM, |part| {
                if let &TypeKind::Param { depth, .. } = self.types.kind(part) {
                    deepest = depth.max(deepest);
                }
                None
            })
        });
        deepest
    }

    pub(crate) fn requirement(&mut self, requirement: Requirement) {
        let start = self.out.len();
        self.ty(requirement.subject());
        if self.out[start..].trim_start_matches('(').starts_with("each ") {
            self.out.insert_str(start, "repeat ");
        }
        match requirement {
            Requirement::Conforms { protocol, .. } => {
                self.put(" : ");
                self.nominal(protocol, &[]);
            }
            Requirement::Superclass { class, .. } => self.prefixed(" :", class),
            Requirement::SameType { other, .. } => self.prefixed(" ==", other),
            Requirement::Layout { layout, .. } => self.put_display(format_args!(" : {layout}")),
        }
    }
}
