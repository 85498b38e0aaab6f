//! The types of the `Builtin` module, and their names.

use crate::base::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum BuiltinType {
    Integer(u16),
    Word,
    IntLiteral,
    Float(FloatKind),
    IntegerVector {
        lanes: u16,
        bits: u16,
    },
    FloatVector {
        lanes: u16,
        element: FloatKind,
    },
    RawPointer,
    NativeObject,
    BridgeObject,
    /// One that only dumps mention, by its name within `Builtin`.
    Other(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum FloatKind {
    F16 = 16,
    F32 = 32,
    F64 = 64,
    F80 = 80,
    F128 = 128,
}

impl BuiltinType {
    /// Reads a name within the Builtin module, such as `Int64` or `Vec2xFPIEEE64`.
    pub(crate) fn from_name(name: &str) -> Self {
        Self::from_known_name(name).unwrap_or_else(|| Self::Other(Symbol::new(name)))
    }

    /// Like `from_name`, without falling back on `Other`.
    pub(crate) fn from_known_name(name: &str) -> Option<Self> {
        if let Some((lanes, element)) = name.strip_prefix("Vec").and_then(|rest| rest.split_once('x')) {
            let lanes = lanes.parse().ok()?;
            return match Self::from_known_name(element)? {
                Self::Integer(bits) => Some(Self::IntegerVector { lanes, bits }),
                Self::Float(element) => Some(Self::FloatVector { lanes, element }),
                _ => None,
            };
        }
        Some(match name {
            "Word" => Self::Word,
            "IntLiteral" => Self::IntLiteral,
            "RawPointer" => Self::RawPointer,
            "NativeObject" => Self::NativeObject,
            "BridgeObject" => Self::BridgeObject,
            "FPIEEE16" => Self::Float(FloatKind::F16),
            "FPIEEE32" => Self::Float(FloatKind::F32),
            "FPIEEE64" => Self::Float(FloatKind::F64),
            "FPIEEE80" => Self::Float(FloatKind::F80),
            "FPIEEE128" => Self::Float(FloatKind::F128),
            _ => Self::Integer(name.strip_prefix("Int")?.parse().ok().filter(|&bits| bits > 0)?),
        })
    }
}

/// Writes the name within the Builtin module.
impl std::fmt::Display for BuiltinType {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Integer(bits) => write!(out, "Int{bits}"),
            Self::Float(kind) => write!(out, "FPIEEE{}", kind as u8),
            Self::IntegerVector { lanes, bits } => write!(out, "Vec{lanes}xInt{bits}"),
            Self::FloatVector { lanes, element } => write!(out, "Vec{lanes}x{}", Self::Float(element)),
            Self::Other(name) => write!(out, "{name}"),
            Self::Word | Self::IntLiteral | Self::RawPointer | Self::NativeObject | Self::BridgeObject => {
                write!(out, "{self:?}")
            }
        }
    }
}
