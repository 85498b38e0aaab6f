//! Splits the text of a module into its top-level items, without parsing them.

/// A function, global, table or Swift declaration.
pub(super) struct Item {
    /// Without comments or blank lines. Each line ends with a newline.
    pub(super) text: String,
}

impl Item {
    pub(super) fn header(&self) -> &str {
        self.text.lines().next().unwrap_or_default().trim_end_matches([' ', '{'])
    }

    /// The first word, such as `sil` or `sil_vtable`.
    pub(super) fn keyword(&self) -> &str {
        self.header().split(' ').next().unwrap_or_default()
    }

    /// The function or global that it declares, or that it gives the derivatives of.
    pub(super) fn symbol(&self) -> Option<&str> {
        let has_symbol = matches!(self.keyword(), "sil" | "sil_global" | "sil_differentiability_witness");
        let (before_type, _) = self.header().rsplit_once(" : $").filter(|_| has_symbol)?;
        before_type.rsplit_once(" @").map(|(_, name)| name)
    }
}

/// The line without its comment, and how many more braces it opens than it closes.
pub(super) fn scan_line(line: &str) -> (&str, isize) {
    let bytes = line.as_bytes();
    let (mut at, mut braces, mut in_string) = (0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => at += 1,
            _ if in_string => {}
            b'/' if bytes.get(at + 1) == Some(&b'/') => return (line[..at].trim_end(), braces),
            b'{' => braces += 1,
            b'}' => braces -= 1,
            _ => {}
        }
        at += 1;
    }
    (line.trim_end(), braces)
}

pub(super) fn split(text: &str) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut depth = 0;
    for (code, braces) in text.lines().map(scan_line).filter(|(code, _)| !code.is_empty()) {
        match items.last_mut() {
            Some(item) if depth > 0 || code.starts_with([' ', '\t', '{']) => item.text.extend([code, "\n"]),
            _ => items.push(Item { text: format!("{code}\n") }),
        }
        depth = (depth + braces).max(0);
    }
    items
}

pub(super) fn join<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    items.into_iter().map(|item| item.text.as_str()).collect()
}

/// The names in the text.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}
