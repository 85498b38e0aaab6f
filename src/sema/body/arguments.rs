//! Pairs the arguments of a call with the callee's parameters, by labels and position alone.

use smallvec::SmallVec;

use crate::base::Symbol;
use crate::sema::spell_labels;

/// What matching needs to know of a parameter.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) label: Symbol,
    pub(super) has_default: bool,
    pub(super) is_variadic: bool,
    /// Has a function type, so that an unlabelled trailing closure may stop here.
    pub(super) takes_closure: bool,
}

impl Slot {
    fn may_be_skipped(self) -> bool {
        self.has_default || self.is_variadic
    }
}

/// Where the value of one parameter comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Source {
    Argument(usize),
    /// The arguments from the first index up to the second.
    Variadic(usize, usize),
    Default,
}

impl Source {
    pub(super) fn arguments(self) -> std::ops::Range<usize> {
        match self {
            Self::Argument(index) => index..index + 1,
            Self::Variadic(start, end) => start..end,
            Self::Default => 0..0,
        }
    }
}

/// One source for each parameter.
pub(super) type Matching = SmallVec<[Source; 4]>;

/// The last `trailing` labels are those of trailing closures.
pub(super) fn match_arguments(slots: &[Slot], labels: &[Symbol], trailing: usize) -> Option<Matching> {
    let first_trailing = labels.len() - trailing;
    let mut matching = Matching::new();
    let mut next = 0;
    for (position, slot) in slots.iter().enumerate() {
        let fits = match labels.get(next) {
            None => false,
            Some(_) if next == first_trailing => stops_trailing_closure(&slots[position..], labels.get(next + 1)),
            Some(&label) => label == slot.label,
        };
        let start = next;
        next += usize::from(fits);
        matching.push(if slot.is_variadic {
            while fits && next < first_trailing && labels[next].is_empty() {
                next += 1;
            }
            Source::Variadic(start, next)
        } else if fits {
            Source::Argument(start)
        } else if slot.has_default {
            Source::Default
        } else {
            return None;
        });
    }
    (next == labels.len()).then_some(matching)
}

/// The forward scan: a parameter that may be left out is passed over if a later one needs the closure.
fn stops_trailing_closure(slots: &[Slot], next_label: Option<&Symbol>) -> bool {
    let mut later = slots[1..].iter().take_while(|later| Some(&later.label) != next_label);
    !slots[0].may_be_skipped() || (slots[0].takes_closure && later.all(|later| later.may_be_skipped()))
}

/// Says why the arguments do not match, and which argument is at fault, if one is.
pub(super) fn explain_mismatch(slots: &[Slot], labels: &[Symbol], trailing: usize) -> (String, Option<usize>) {
    let written = &labels[..labels.len() - trailing];
    let required: Vec<Slot> = slots.iter().filter(|slot| !slot.may_be_skipped()).copied().collect();
    if let Some(found) = misplaced_argument(slots, written) {
        return found;
    }
    let mut rest = slots.iter();
    let are_all_known = written.iter().all(|&label| rest.any(|slot| slot.label == label && !label.is_empty()));
    let paired = [slots, &required].into_iter().find(|paired| paired.len() == labels.len());
    let expected = paired.map(|paired| paired[..written.len()].iter().map(|slot| slot.label).collect());
    if are_all_known && trailing == 0 {
        return missing(slots, written, trailing);
    } else if let Some(found) =
        expected.or_else(|| intended_labels(slots, written)).and_then(|it| wrong_labels(written, &it))
    {
        return found;
    }
    if labels.len() > required.len() {
        extra_argument(slots, labels, trailing)
    } else {
        missing(slots, written, trailing)
    }
}

/// The labels of a call that leaves out some defaults, if its own are only missing or misspelled.
fn intended_labels(slots: &[Slot], written: &[Symbol]) -> Option<Vec<Symbol>> {
    let mut next = 0;
    let intended = |&label: &Symbol| {
        let reachable = slots[next..].iter().take_while(|slot| slot.may_be_skipped()).count() + 1;
        let is_near = |slot: &Slot| {
            !label.is_empty()
                && strsim::levenshtein(label.as_str(), slot.label.as_str()) <= label.as_str().len().div_ceil(3)
        };
        let ahead = || slots[next..].iter().take(reachable);
        let skipped = ahead().position(|slot| slot.label == label).or_else(|| ahead().position(is_near));
        let slot = slots.get(next + skipped.unwrap_or(0))?;
        next += skipped.unwrap_or(0) + 1;
        (skipped.is_some() || label.is_empty() || !slot.may_be_skipped()).then_some(slot.label)
    };
    let labels: Vec<Symbol> = written.iter().map(intended).collect::<Option<_>>()?;
    slots[next..].iter().all(|slot| slot.may_be_skipped()).then_some(labels)
}

fn misplaced_argument(slots: &[Slot], written: &[Symbol]) -> Option<(String, Option<usize>)> {
    let position = |label: Symbol| slots.iter().position(|slot| !label.is_empty() && slot.label == label);
    let index =
        written.windows(2).position(|pair| position(pair[1]).is_some() && position(pair[1]) < position(pair[0]))?;
    Some((format!("argument '{}' must precede argument '{}'", written[index + 1], written[index]), Some(index + 1)))
}

fn wrong_labels(written: &[Symbol], expected: &[Symbol]) -> Option<(String, Option<usize>)> {
    let wrong: Vec<usize> = (0..written.len()).filter(|&index| written[index] != expected[index]).collect();
    let first = *wrong.first()?;
    let plural = if wrong.len() > 1 { "s" } else { "" };
    let of = |labels: &[Symbol]| spell_labels(wrong.iter().map(|&index| labels[index]));
    let message = if wrong.iter().all(|&index| written[index].is_empty()) {
        format!("missing argument label{plural} '{}' in call", of(expected))
    } else if wrong.iter().all(|&index| expected[index].is_empty()) {
        format!("extraneous argument label{plural} '{}' in call", of(written))
    } else {
        let (have, want) = (spell_labels(written.iter().copied()), spell_labels(expected.iter().copied()));
        format!("incorrect argument label{plural} in call (have '{have}', expected '{want}')")
    };
    Some((message, Some(first)))
}

fn extra_argument(slots: &[Slot], labels: &[Symbol], trailing: usize) -> (String, Option<usize>) {
    if slots.is_empty() && trailing == 0 {
        return ("argument passed to call that takes no arguments".into(), Some(0));
    }
    let unknown = labels.iter().position(|&label| !label.is_empty() && slots.iter().all(|slot| slot.label != label));
    let index = unknown.unwrap_or(labels.len() - 1);
    let message = match labels[index] {
        _ if index >= labels.len() - trailing => "extra trailing closure passed in call".into(),
        _ if labels.len() > slots.len() + 1 => {
            let positions: Vec<String> = (slots.len() + 1..=labels.len()).map(|it| format!("#{it}")).collect();
            format!("extra arguments at positions {} in call", positions.join(", "))
        }
        Symbol::EMPTY => "extra argument in call".into(),
        label => format!("extra argument '{label}' in call"),
    };
    (message, Some(index))
}

fn missing(slots: &[Slot], written: &[Symbol], trailing: usize) -> (String, Option<usize>) {
    let mut rest = written.iter().peekable();
    let mut names = Vec::new();
    for (index, slot) in slots.iter().enumerate().take(slots.len().saturating_sub(trailing)) {
        if rest.next_if(|&&label| label == slot.label).is_none() && !slot.may_be_skipped() {
            names.push(if slot.label.is_empty() { format!("#{}", index + 1) } else { format!("'{}'", slot.label) });
        }
    }
    let plural = if names.len() > 1 { "s" } else { "" };
    (format!("missing argument{plural} for parameter{plural} {} in call", names.join(", ")), None)
}
