//! Expands the line-based templates that write one declaration for many sized types.
//!
//! ```text
//! %for T in integers          a table from `TABLES`: binds ${T} and a ${T.column} for each column
//! %for op in +:add -:sub      a list of words, whose parts are ${op}, ${op.1}, ${op.2}, ...
//! %if ${T.sign} == s          also `!=`; may have an `%else`
//! %let name = some text       binds ${name} for the rest of this turn of the loop
//! %end
//! ```
//!
//! Invariant: a line that is not a directive and has no `${` is copied unchanged.

/// Each table's first row names its columns; the first column is the variable itself.
const TABLES: &[(&str, &[&str])] = &[("integers", INTEGERS), ("floats", FLOATS)];

/// `twin` has the other signedness; `below` and `above` are the nearest Doubles whose integer parts do not fit.
const INTEGERS: &[&str] = &[
    "name bits sign magnitude twin extend shift mask min max below above",
    "Int 64 s UInt UInt sext ashr 63 -0x8000000000000000 0x7fffffffffffffff -0x1.0000000000001p63 0x1p63",
    "Int8 8 s UInt8 UInt8 sext ashr 7 -128 0x7f -129.0 0x1p7",
    "Int16 16 s UInt16 UInt16 sext ashr 15 -32768 0x7fff -32769.0 0x1p15",
    "Int32 32 s UInt32 UInt32 sext ashr 31 -2147483648 0x7fffffff -2147483649.0 0x1p31",
    "Int64 64 s UInt64 UInt64 sext ashr 63 -0x8000000000000000 0x7fffffffffffffff -0x1.0000000000001p63 0x1p63",
    "UInt 64 u UInt Int zext lshr 63 0 0xffffffffffffffff -1.0 0x1p64",
    "UInt8 8 u UInt8 Int8 zext lshr 7 0 0xff -1.0 0x1p8",
    "UInt16 16 u UInt16 Int16 zext lshr 15 0 0xffff -1.0 0x1p16",
    "UInt32 32 u UInt32 Int32 zext lshr 31 0 0xffffffff -1.0 0x1p32",
    "UInt64 64 u UInt64 Int64 zext lshr 63 0 0xffffffffffffffff -1.0 0x1p64",
];

const FLOATS: &[&str] =
    &["name bits builtin exponentBits significandBits libm", "Double 64 FPIEEE64 11 52", "Float 32 FPIEEE32 8 23 f"];

/// A directive that makes no sense, by its line number.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Malformed(pub(super) usize);

type Bindings = Vec<(String, String)>;

pub(super) fn expand(template: &str) -> Result<String, Malformed> {
    let lines: Vec<&str> = template.lines().collect();
    let mut expander = Expander { lines: &lines, bindings: Vec::new(), output: String::with_capacity(template.len()) };
    match expander.block(0, true)? {
        end if end == lines.len() => Ok(expander.output),
        stray => Err(Malformed(stray + 1)),
    }
}

struct Expander<'a> {
    lines: &'a [&'a str],
    bindings: Bindings,
    output: String,
}

impl Expander<'_> {
    /// Goes from line `at` to the unmatched `%else` or `%end`, and returns its index. Writes only if `live`.
    fn block(&mut self, mut at: usize, live: bool) -> Result<usize, Malformed> {
        while let Some(&line) = self.lines.get(at) {
            if line == "%end" || line == "%else" {
                break;
            }
            if let Some(header) = line.strip_prefix("%for ") {
                at = self.repeat(at, header, live)?;
            } else if let Some(condition) = line.strip_prefix("%if ") {
                at = self.choose(at, condition, live)?;
            } else if let Some(binding) = line.strip_prefix("%let ").filter(|_| live) {
                let binding = self.resolve(at, binding, live)?;
                let (name, text) = binding.split_once(" = ").ok_or(Malformed(at + 1))?;
                self.bindings.push((name.to_owned(), text.to_owned()));
            } else if live {
                substitute(line, &self.bindings, &mut self.output).ok_or(Malformed(at + 1))?;
                self.output.push('\n');
            }
            at += 1;
        }
        Ok(at)
    }

    fn repeat(&mut self, at: usize, header: &str, live: bool) -> Result<usize, Malformed> {
        let header = self.resolve(at, header, live)?;
        let (variable, source) = header.split_once(" in ").ok_or(Malformed(at + 1))?;
        let outer = self.bindings.len();
        let mut end = at;
        for row in rows(variable, source) {
            self.bindings.extend(row);
            end = self.block(at + 1, live)?;
            self.bindings.truncate(outer);
            if !live {
                break;
            }
        }
        self.closed(at, end)
    }

    fn choose(&mut self, at: usize, condition: &str, live: bool) -> Result<usize, Malformed> {
        let condition = self.resolve(at, condition, live)?;
        let holds = match condition.split(' ').collect::<Vec<_>>()[..] {
            [left, "==", right] => left == right,
            [left, "!=", right] => left != right,
            _ => return Err(Malformed(at + 1)),
        };
        let mut end = self.block(at + 1, live && holds)?;
        if self.lines.get(end) == Some(&"%else") {
            end = self.block(end + 1, live && !holds)?;
        }
        self.closed(at, end)
    }

    fn closed(&self, start: usize, end: usize) -> Result<usize, Malformed> {
        if self.lines.get(end) == Some(&"%end") { Ok(end) } else { Err(Malformed(start + 1)) }
    }

    /// A directive's text with its variables filled in; as written where it is being skipped.
    fn resolve(&self, at: usize, text: &str, live: bool) -> Result<String, Malformed> {
        if !live {
            return Ok(text.to_owned());
        }
        let mut resolved = String::new();
        substitute(text, &self.bindings, &mut resolved).ok_or(Malformed(at + 1))?;
        Ok(resolved)
    }
}

/// What each turn of `%for variable in source` binds.
fn rows(variable: &str, source: &str) -> Vec<Bindings> {
    let Some((_, table)) = TABLES.iter().find(|(name, _)| *name == source) else {
        let names = || std::iter::once(variable.to_owned()).chain((1..).map(|part| format!("{variable}.{part}")));
        return source.split(' ').map(|word| names().zip(word.split(':').map(str::to_owned)).collect()).collect();
    };
    let bind = |row: &&str| {
        let names = table[0].split(' ').skip(1).map(|column| format!("{variable}.{column}"));
        let cells = row.split(' ').chain(std::iter::repeat("")).map(str::to_owned);
        std::iter::once(variable.to_owned()).chain(names).zip(cells).collect()
    };
    table[1..].iter().map(bind).collect()
}

fn substitute(mut text: &str, bindings: &Bindings, output: &mut String) -> Option<()> {
    while let Some(at) = memchr::memchr_iter(b'$', text.as_bytes()).find(|&at| text[at..].starts_with("${")) {
        let (before, after) = (&text[..at], &text[at + 2..]);
        let (name, rest) = after.split_once('}')?;
        let (_, value) = bindings.iter().rev().find(|(bound, _)| bound == name)?;
        output.push_str(before);
        output.push_str(value);
        text = rest;
    }
    output.push_str(text);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_and_conditions_nest() {
        let template =
            "%for F in floats\n%for f in sin cos\n%if ${f} == sin\n${f}${F.libm}\n%else\n${F}\n%end\n%end\n%end";
        assert_eq!(expand(template).as_deref(), Ok("sin\nDouble\nsinf\nFloat\n"));
    }

    #[test]
    fn a_binding_lasts_for_one_turn() {
        let template = "%let x = outer\n%for n in 1 2\n%if ${n} == 1\n%let x = a b\n%end\n${x}\n%end";
        assert_eq!(expand(template).as_deref(), Ok("a b\nouter\n"));
    }

    #[test]
    fn the_library_expands() {
        for module in crate::stdlib::MODULES {
            assert_eq!(module.sources(false, |_| None).err(), None);
        }
    }

    #[test]
    fn mistakes_name_their_line() {
        assert_eq!(expand("a\n%for x in y\nb"), Err(Malformed(2)));
        assert_eq!(expand("a\n${unbound}"), Err(Malformed(2)));
        assert_eq!(expand("%end"), Err(Malformed(1)));
    }
}
