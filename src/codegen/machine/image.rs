//! A whole program as Cranelift functions and data, before it is compiled or placed.
//!
//! Invariant: IDs are dense and in order of declaration, so they equal those of any module the image is loaded into.

use std::fmt::Write;

use cranelift_codegen::ir::{self, Signature};
use cranelift_entity::PrimaryMap;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleError};
use rustc_hash::FxHashMap;

use crate::base::Span;

pub(crate) struct Code {
    pub(crate) name: String,
    pub(crate) linkage: Linkage,
    pub(crate) signature: Signature,
    pub(crate) body: Option<ir::Function>,
    /// The definition, or for an import its first use.
    pub(crate) span: Span,
}

/// What a pointer in static data points to.
#[derive(Clone, Copy)]
pub(crate) enum Referent {
    Code(FuncId),
    Data(DataId),
}

#[derive(Default)]
pub(crate) struct Data {
    /// Empty for anonymous data.
    pub(crate) name: String,
    pub(crate) is_imported: bool,
    pub(crate) is_writable: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) size: u32,
    pub(crate) align: u32,
    /// The first bytes. The rest are zero.
    pub(crate) bytes: Vec<u8>,
    pub(crate) pointers: Vec<(u32, Referent)>,
}

impl Data {
    /// Writable zeros.
    pub(crate) fn variable(name: &str, size: u32) -> Self {
        Self { name: name.to_owned(), is_writable: true, size, align: 16, ..Self::default() }
    }

    fn linkage(&self) -> Linkage {
        if self.is_imported { Linkage::Import } else { Linkage::Local }
    }
}

#[derive(Default)]
pub(crate) struct Image {
    pub(crate) code: PrimaryMap<FuncId, Code>,
    pub(crate) data: PrimaryMap<DataId, Data>,
    imports: FxHashMap<String, FuncId>,
    imported_data: FxHashMap<String, DataId>,
}

impl Image {
    /// Declares a function that will be given a body. A local one is renamed if its name is taken.
    pub(crate) fn declare(&mut self, name: String, linkage: Linkage, signature: Signature, span: Span) -> FuncId {
        self.code.push(Code { name, linkage, signature, body: None, span })
    }

    /// A C function. Callers may disagree on its signature, so each gives its own.
    pub(crate) fn import(&mut self, name: &str, signature: &Signature, span: Span) -> FuncId {
        if let Some(&id) = self.imports.get(name) {
            return id;
        }
        let id = self.declare(name.to_owned(), Linkage::Import, signature.clone(), span);
        self.imports.insert(name.to_owned(), id);
        id
    }

    /// A C variable.
    pub(crate) fn import_data(&mut self, name: String) -> DataId {
        *self.imported_data.entry(name).or_insert_with_key(|name| {
            self.data.push(Data { name: name.clone(), is_imported: true, is_writable: true, ..Data::default() })
        })
    }

    /// The exported functions that have the name of an import. Neither can be renamed, so the image cannot be loaded.
    pub(crate) fn clashing_exports(&self) -> impl Iterator<Item = &Code> {
        self.code.values().filter(|code| code.linkage == Linkage::Export && self.imports.contains_key(&code.name))
    }

    /// Renames local symbols that collide with another symbol, such as a Swift function called `free`.
    pub(crate) fn make_names_unique(&mut self) {
        let code = self.code.values_mut().map(|code| (code.linkage, &mut code.name));
        let data = self.data.values_mut().map(|data| (data.linkage(), &mut data.name));
        let (local, visible): (Vec<_>, Vec<_>) = code.chain(data).partition(|(linkage, _)| *linkage == Linkage::Local);
        let mut name_uses: FxHashMap<_, _> = visible.into_iter().map(|(_, name)| (name.clone(), 1)).collect();
        for (_, name) in local.into_iter().filter(|(_, name)| !name.is_empty()) {
            let uses = name_uses.entry(name.clone()).or_default();
            *uses += 1;
            if *uses > 1 {
                *name = format!("{name}.{uses}");
            }
        }
    }

    /// Declares every symbol in `module` and defines the data.
    pub(super) fn load_symbols(&self, module: &mut dyn Module) -> Result<(), Box<ModuleError>> {
        for code in self.code.values() {
            module.declare_function(&code.name, code.linkage, &code.signature)?;
        }
        for data in self.data.values() {
            if data.name.is_empty() {
                module.declare_anonymous_data(data.is_writable, data.is_thread_local)?;
            } else {
                module.declare_data(&data.name, data.linkage(), data.is_writable, data.is_thread_local)?;
            }
        }
        for (id, data) in self.data.iter().filter(|(_, data)| !data.is_imported) {
            module.define_data(id, &describe(data, module))?;
        }
        Ok(())
    }

    /// The functions in Cranelift's text form. A comment names each function that another refers to.
    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        for code in self.code.values() {
            let Some(body) = &code.body else { continue };
            _ = writeln!(text, "; {}", code.name);
            for name in body.params.user_named_funcs().values().filter(|name| name.namespace == 0) {
                _ = writeln!(text, ";   {name} is {}", self.code[FuncId::from_u32(name.index)].name);
            }
            _ = writeln!(text, "{}", body.display());
        }
        text
    }
}

fn describe(data: &Data, module: &dyn Module) -> DataDescription {
    let mut description = DataDescription::new();
    let size = data.bytes.len().max(data.size as usize).max(1);
    if data.bytes.is_empty() && data.pointers.is_empty() && data.is_writable {
        description.define_zeroinit(size);
    } else {
        let mut bytes = data.bytes.clone();
        bytes.resize(size, 0);
        description.define(bytes.into());
    }
    description.set_align(data.align.max(1).into());
    for &(offset, referent) in &data.pointers {
        match referent {
            Referent::Code(id) => {
                let function = module.declare_func_in_data(id, &mut description);
                description.write_function_addr(offset, function);
            }
            Referent::Data(id) => {
                let other = module.declare_data_in_data(id, &mut description);
                description.write_data_addr(offset, other, 0);
            }
        }
    }
    description
}
