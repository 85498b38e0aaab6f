//! Writes an image as a relocatable object file.

use cranelift_module::default_libcall_names;
use cranelift_object::{ObjectBuilder, ObjectModule};

use super::compile::compile_into;
use super::{Image, Target, debug};
use crate::base::SourceMap;

/// With `debug_sources`, the object has line tables and unwind data.
pub(crate) fn write(mut image: Image, target: &Target, debug_sources: Option<&SourceMap>) -> Result<Vec<u8>, String> {
    let builder = ObjectBuilder::new(target.isa.clone(), "main", default_libcall_names());
    let mut module = ObjectModule::new(builder.map_err(|error| error.to_string())?);
    let functions = compile_into(&mut image, target, &mut module)?;
    let mut product = module.finish();
    if let Some(sources) = debug_sources {
        debug::add_sections(&mut product, &image, &functions, target, sources).map_err(|error| error.to_string())?;
    }
    product.emit().map_err(|error| error.to_string())
}
