//! The library that every program is compiled with: Swift source, embedded by module.
//!
//! Invariant: public declarations have the signatures, and so the symbol names, of Swift's own.

mod template;

/// One module of the library. Within the library, every module sees every other.
pub(crate) struct Module {
    pub(crate) name: &'static str,
    /// The names under which an `import` makes it visible.
    pub(crate) imported_as: &'static [&'static str],
    files: &'static [(&'static str, &'static str)],
}

macro_rules! embed {
    ($($path:literal)*) => { &[$((concat!($path, ".swift"), include_str!(concat!($path, ".swift")))),*] };
}

/// `Builtin` and `Swift` come first and are always needed. The rest need only be read when imported.
pub(crate) const MODULES: &[Module] = &[
    Module { name: "Builtin", imported_as: &["Builtin"], files: embed!("Builtin") },
    Module { name: "Swift", imported_as: &["Swift"], files: embed!() },
    Module { name: "_Differentiation", imported_as: &["_Differentiation"], files: embed!() },
    Module { name: "Glibc", imported_as: &["Glibc", "Darwin", "Foundation"], files: embed!() },
    Module { name: "Dispatch", imported_as: &["Dispatch", "Foundation"], files: embed!() },
    Module { name: "Foundation", imported_as: &["Foundation"], files: embed!() },
];

impl Module {
    /// The path (relative to this folder) and the expanded text of each file.
    ///
    /// `replacement` may give other text for a path, so that the library can be edited without a rebuild.
    pub(crate) fn sources(
        &self,
        replacement: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<(&'static str, String)>, String> {
        let expand = |&(path, embedded): &(&'static str, &str)| {
            let text = template::expand(replacement(path).as_deref().unwrap_or(embedded))
                .map_err(|template::Malformed(line)| format!("{path}:{line}: malformed template line"))?;
            Ok((path, text))
        };
        self.files.iter().map(expand).collect()
    }
}
