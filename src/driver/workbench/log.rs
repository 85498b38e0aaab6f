//! Finds the SIL in a build log, or in the output of `-sil-print-all`.

use super::outline::{self, scan_line};
use crate::base::OrderedMap;

/// SIL from a log, and the `*** SIL ...` line before it.
pub(in crate::driver) struct Dump {
    pub(in crate::driver) title: String,
    pub(in crate::driver) text: String,
}

fn title_of(line: &str) -> Option<&str> {
    line.trim().strip_prefix("*** SIL ")
}

/// Whether a module could have the line at its top level.
fn starts_item(line: &str) -> bool {
    const WORDS: &str = "import struct class enum protocol actor extension func var let typealias operator \
        precedencegroup public private fileprivate internal package open final indirect prefix postfix infix \
        nonisolated distributed weak unowned";
    let word = line.split(' ').next().unwrap_or_default();
    word == "sil"
        || word.starts_with("sil_")
        || word.starts_with('@')
        || WORDS.split_whitespace().any(|known| known == word)
}

/// The offset of the first line of a log that is not SIL; `None` if the text is no log, or has no SIL in it.
pub(in crate::driver) fn foreign_line(text: &str) -> Option<usize> {
    let is_foreign = |line: &&str| !scan_line(line).0.is_empty() && !starts_item(line) && !line.starts_with("/*");
    let may_have_preamble = !text.starts_with("sil_stage ");
    let stage = may_have_preamble.then(|| memchr::memmem::find(text.as_bytes(), b"\nsil_stage ")).flatten();
    let before_stage = stage.map_or("", |at| &text[..at]);
    let has_titles = memchr::memmem::find(text.as_bytes(), b"*** SIL ").is_some();
    let title = || text.lines().take_while(|_| has_titles).find(|line| title_of(line).is_some());
    let line = before_stage.lines().find(|line| !scan_line(line).0.is_empty()).filter(is_foreign).or_else(title)?;
    Some(line.as_ptr().addr() - text.as_ptr().addr())
}

pub(in crate::driver) fn dumps(log: &str) -> Vec<Dump> {
    let mut dumps: Vec<Dump> = Vec::new();
    let (mut title, mut is_open, mut depth) = ("", false, 0);
    for line in log.lines() {
        let (code, braces) = scan_line(line);
        if let Some(next) = title_of(line) {
            (title, is_open, depth) = (next, false, 0);
            continue;
        }
        if code.starts_with("sil_stage ") || (!is_open && (code.starts_with("sil ") || code.starts_with("sil_scope ")))
        {
            dumps.push(Dump { title: std::mem::take(&mut title).to_owned(), text: String::new() });
            (is_open, depth) = (true, 0);
        }
        // Other output, such as a warning, may come between two items.
        if let Some(dump) = dumps.last_mut().filter(|_| is_open && (depth > 0 || code.is_empty() || starts_item(code)))
        {
            dump.text.extend([line, "\n"]);
            depth += braces;
        }
    }
    dumps
        .iter_mut()
        .filter(|dump| !dump.text.starts_with("sil_stage "))
        .for_each(|dump| dump.text = as_module(&dump.text));
    dumps
}

/// Functions that were printed alone, with a declaration of each function and global that they refer to.
fn as_module(functions: &str) -> String {
    let mut declarations = OrderedMap::default();
    for (code, _) in functions.lines().map(scan_line) {
        let code = code.split(", loc ").next().and_then(|code| code.split(", scope ").next()).unwrap_or(code);
        for (instruction, keyword) in [("function_ref @", "sil"), ("global_addr @", "sil_global")] {
            if let Some((name, ty)) = code.split_once(instruction).and_then(|(_, rest)| rest.split_once(" : $")) {
                declarations.insert(name, format!("{keyword} @{name} : ${}\n", ty.trim_start_matches('*')));
            }
        }
    }
    let defined = outline::split(functions);
    declarations.retain(|name, _| defined.iter().all(|item| item.symbol() != Some(name)));
    let differentiation = if functions.contains("ifferentiab") || functions.contains("TangentVector") {
        "import _Differentiation\n"
    } else {
        ""
    };
    let declarations: String = declarations.into_values().collect();
    format!("sil_stage raw\n\nimport Builtin\nimport Swift\n{differentiation}\n{declarations}\n{functions}")
}
