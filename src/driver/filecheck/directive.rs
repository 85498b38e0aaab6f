//! Finds the directives in a file.

use regex::Regex;

use super::pattern::Pattern;
use super::{Checked, Options};
use crate::base::{Diagnostic, SourceFile, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
    Empty,
    Count(usize),
}

pub(super) struct Directive {
    /// As written, such as `CHECK-NEXT`.
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) pattern: Pattern,
    pub(super) span: Span,
}

/// The directives of the file, and those that `--implicit-check-not` adds.
pub(super) fn read(file: &SourceFile, options: &Options) -> Checked<(Vec<Directive>, Vec<Directive>)> {
    let prefixes: Vec<_> = options.check_prefixes.iter().map(|prefix| regex::escape(prefix)).collect();
    let suffixes = "NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+";
    // A `COM:` or `RUN:` hides the rest of its line.
    let syntax = format!(r"(?:^|[^\w-])(?:COM:|RUN:|((?:{})(?:-({suffixes}))?):[ \t]*)", prefixes.join("|"));
    let syntax = Regex::new(&syntax).map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))?;
    let (mut directives, mut line_start) = (Vec::new(), 0);
    for (index, line) in file.text.split_inclusive('\n').enumerate() {
        if let Some(found) = syntax.captures(line)
            && let Some(name) = found.get(1)
        {
            let start = found.get_match().end();
            let text = line[start..].trim_end();
            let span = file.span(line_start + start, line_start + start + text.len());
            let kind = kind_of(found.get(2).map_or("", |suffix| suffix.as_str()));
            if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && directives.is_empty() {
                return Err(Diagnostic::error(span, format!("found '{}' without a previous directive", name.as_str())));
            }
            directives.push(directive(name.as_str(), kind, &options.canonical(text), index + 1, span)?);
        }
        line_start += line.len();
    }
    let implicit =
        options.implicit_check_not.iter().map(|text| directive("implicit-check-not", Kind::Not, text, 0, Span::NONE));
    let implicit = implicit.collect::<Checked<Vec<_>>>()?;
    if directives.is_empty() {
        let message = format!("no check strings found with prefix '{}:'", options.check_prefixes.join(":' or '"));
        return Err(Diagnostic::error(file.span(0, 0), message));
    }
    Ok((directives, implicit))
}

fn kind_of(suffix: &str) -> Kind {
    match suffix {
        "" => Kind::Plain,
        "NEXT" => Kind::Next,
        "SAME" => Kind::Same,
        "NOT" => Kind::Not,
        "DAG" => Kind::Dag,
        "LABEL" => Kind::Label,
        "EMPTY" => Kind::Empty,
        count => Kind::Count(count.trim_start_matches("COUNT-").parse().unwrap_or(0)),
    }
}

fn directive(name: &str, kind: Kind, text: &str, line: usize, span: Span) -> Checked<Directive> {
    let fail = |cause: &str| Diagnostic::error(span, format!("{name}: {cause}"));
    let pattern = Pattern::parse(text, line).map_err(|cause| fail(&cause))?;
    match kind {
        Kind::Empty if !text.is_empty() => Err(fail("takes no pattern")),
        Kind::Count(0) => Err(fail("invalid count")),
        Kind::Label if pattern.has_variables() => Err(fail("may not define or use a variable")),
        _ if text.is_empty() && kind != Kind::Empty => Err(fail("found empty check string")),
        _ => Ok(Directive { name: name.to_owned(), kind, pattern, span }),
    }
}
