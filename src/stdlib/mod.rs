//! The library that every program is compiled with: Swift source, embedded by module.
//!
//! Invariant: public declarations have the signatures, and so the symbol names, of Swift's own.

mod template;

/// One module of the library. Within the library, every module sees every other.
pub(crate) struct Module {
    pub(crate) name: &'static str,
    /// The names under which an `import` makes it visible.
    pub(crate) imported_as: &'static [&'static str],
    files: Files,
}

/// Paths and templates.
type Files = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($($path:literal)*) => { &[$((concat!($path, ".swift"), include_str!(concat!($path, ".swift")))),*] };
}

const SWIFT: Files = embed! {
    "Swift/Collections/Array" "Swift/Collections/ArrayStorage" "Swift/Collections/Collection"
    "Swift/Collections/CollectionViews" "Swift/Collections/Dictionary" "Swift/Collections/Lazy"
    "Swift/Collections/MutableCollection" "Swift/Collections/Ranges" "Swift/Collections/Sequence"
    "Swift/Collections/SequenceViews" "Swift/Collections/Set" "Swift/Collections/SetAlgebra"
    "Swift/Collections/Flatten" "Swift/Collections/Subsequences"
    "Swift/Core/Assertions" "Swift/Core/Basics" "Swift/Core/Bool" "Swift/Core/Comparison"
    "Swift/Core/Exclusivity" "Swift/Core/KeyPaths" "Swift/Core/Literals" "Swift/Core/Operators" "Swift/Core/Optional"
    "Swift/Numbers/FloatingPointProtocols" "Swift/Numbers/Floats" "Swift/Numbers/BinaryInteger"
    "Swift/Numbers/FixedWidthInteger"
    "Swift/Numbers/Integers" "Swift/Numbers/Numeric" "Swift/Numbers/SIMD" "Swift/Numbers/Vectors"
    "Swift/System/Buffers" "Swift/System/Clocks" "Swift/System/Pointers" "Swift/System/Process"
    "Swift/System/Random"
    "Swift/Text/Character" "Swift/Text/Dump" "Swift/Text/Mirror" "Swift/Text/NumberText" "Swift/Text/Printing"
    "Swift/Text/String" "Swift/Text/StringStorage" "Swift/Text/StringViews" "Swift/Text/Unicode"
};
const DIFFERENTIATION: Files = embed!("Differentiation/Checkpoints" "Differentiation/Differentiable" "Differentiation/Intrinsics" "Differentiation/Operators");
const ESSENTIALS: Files = embed!("Foundation/Date" "Foundation/Essentials");
const FOUNDATION: Files = embed!("Foundation/Files" "Foundation/Format" "Foundation/Strings");

/// What the driver imports for `-check-derivatives`. It is no identifier, so a program cannot.
pub(crate) const DERIVATIVE_CHECKS: &str = "derivative checks";

/// Entries of one name are one module.
pub(crate) const MODULES: &[Module] = &[
    Module { name: "Builtin", imported_as: &["Builtin"], files: embed!("Builtin") },
    Module { name: "Swift", imported_as: &["Swift"], files: SWIFT },
    Module { name: "_Differentiation", imported_as: &["_Differentiation"], files: DIFFERENTIATION },
    Module { name: "Builtin", imported_as: &["_Differentiation"], files: embed!("Differentiation/Builtin") },
    Module { name: "_Differentiation", imported_as: &[DERIVATIVE_CHECKS], files: embed!("Differentiation/Checks") },
    Module { name: "Glibc", imported_as: &["Glibc", "Darwin", "Foundation"], files: embed!("Foundation/Glibc") },
    Module { name: "Dispatch", imported_as: &["Dispatch", "Foundation"], files: embed!("Foundation/Dispatch") },
    Module { name: "FoundationEssentials", imported_as: &["Foundation"], files: ESSENTIALS },
    Module { name: "Foundation", imported_as: &["Foundation"], files: FOUNDATION },
];

impl Module {
    /// Whether every program has it, imported or not.
    pub(crate) fn is_core(&self) -> bool {
        matches!(self.imported_as, ["Builtin" | "Swift"])
    }

    /// The path (relative to this folder) and the expanded text of each file.
    ///
    /// `replacement` may give other text for a path, so that the library can be edited without a rebuild.
    pub(crate) fn sources(
        &self,
        checks_derivatives: bool,
        replacement: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<(&'static str, String)>, String> {
        let source = |&(path, text): &(&'static str, &str)| {
            let replaced = replacement(path);
            let text = replaced.as_deref().unwrap_or(text);
            let checking = checks_derivatives.then(|| text.replacen("%let checks = no", "%let checks = yes", 1));
            Ok((path, expand(path, checking.as_deref().unwrap_or(text))?))
        };
        self.files.iter().map(source).collect()
    }
}

/// SIL that defines the few functions which a dump from swiftc may declare, and which the Swift sources cannot give.
pub(crate) fn bridges() -> Result<String, String> {
    expand("Bridges.sil", include_str!("Bridges.sil"))
}

fn expand(path: &str, text: &str) -> Result<String, String> {
    template::expand(text).map_err(|template::Malformed(line)| format!("{path}:{line}: malformed template line"))
}
