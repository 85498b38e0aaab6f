//! Reads the pattern of a `keypath` instruction, which is kept as words among other immediates.

use crate::passes::specialize::Run;
use crate::sil::{Body, Callee, FuncId, Imm, InstId, ValueId};
use crate::types::{DeclId, SignatureId, SubsId, TypeId};

pub(super) enum Step {
    Stored(DeclId),
    Element(usize),
    /// A computed property or a subscript. The indices are operands of the instruction.
    Computed {
        ty: TypeId,
        getter: Callee,
        setter: Option<Callee>,
        indices: Vec<ValueId>,
    },
    /// `?`
    Chain,
    /// `!`
    Force,
    /// The end of an optional chain whose value is not optional itself.
    Wrap,
}

impl Step {
    pub(super) fn indices(&self) -> &[ValueId] {
        if let Self::Computed { indices, .. } = self { indices } else { &[] }
    }
}

impl Run<'_> {
    /// The pattern's words come before what they name.
    pub(super) fn steps(&self, body: &Body, inst: InstId) -> Option<Vec<Step>> {
        let (types, subs) = (self.types, body.subs(inst));
        let signature = body.signature_imm(inst).unwrap_or(SignatureId::EMPTY);
        let callee = |function: FuncId| {
            let is_generic = types.as_sil_function(self.module[function].ty).is_some_and(|it| !it.signature.is_empty());
            Callee { function, subs: if is_generic { subs } else { SubsId::EMPTY } }
        };
        let (mut steps, mut word, mut ty) = (Vec::new(), "", TypeId::UNKNOWN);
        for &imm in body.imms(inst) {
            match (word, imm, steps.last_mut()) {
                (_, Imm::Verbatim(text), _) if text.as_str().contains(char::is_alphabetic) => {
                    word = text.as_str().trim_matches([',', ' ']);
                    match word {
                        "optional_chain" => steps.push(Step::Chain),
                        "optional_force" => steps.push(Step::Force),
                        "optional_wrap" => steps.push(Step::Wrap),
                        "method" => return None,
                        _ => {}
                    }
                }
                ("stored_property", Imm::Decl(property), _) => steps.push(Step::Stored(property)),
                ("tuple_element", Imm::Int(index), _) => steps.push(Step::Element(index as usize)),
                ("gettable_property" | "settable_property", Imm::MethodType(stated), _) => {
                    ty = types.subst(stated, signature, subs);
                }
                ("getter", Imm::Function(getter), _) => {
                    steps.push(Step::Computed { ty, getter: callee(getter), setter: None, indices: Vec::new() });
                }
                ("setter", Imm::Function(function), Some(Step::Computed { setter, .. })) => {
                    *setter = Some(callee(function));
                }
                ("indices", Imm::Verbatim(text), Some(Step::Computed { indices, .. })) => {
                    if let Some((_, number)) = text.as_str().split_once("%$") {
                        let operand = *body.operands(inst).get(number.parse::<usize>().ok()?)?;
                        indices.push((!body.ty(operand).is_address).then_some(operand)?);
                    }
                }
                _ => {}
            }
        }
        Some(steps)
    }

    /// What tells the path from others of its root type, but for its indices.
    pub(super) fn spelling(&self, steps: &[Step]) -> String {
        let spell = |step: &Step| match *step {
            Step::Stored(property) => format!(".{}", self.types.decl(property).name),
            Step::Element(index) => format!(".{index}"),
            Step::Computed { getter, .. } => format!(".<computed {}>", self.module[getter.function].name),
            Step::Chain => "?".to_owned(),
            Step::Force => "!".to_owned(),
            Step::Wrap => String::new(),
        };
        steps.iter().map(spell).collect()
    }
}
