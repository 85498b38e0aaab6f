//! Loads an image into this process and runs it.

use std::ffi::{CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, default_libcall_names};

use super::compile::compile_into;
use super::image::Code;
use super::{Image, Target};

/// Address space reserved for code and data. One range keeps every symbol within reach of a 32-bit offset.
/// The smaller sizes are for a process whose address space is limited.
const ARENA_BYTES: [usize; 3] = [1 << 30, 1 << 27, 1 << 24];

/// The imports that neither this process nor the maths library defines.
pub(crate) fn unresolved(image: &Image) -> impl Iterator<Item = &Code> {
    // SAFETY: the name is a C string. Where there is no such file, libc holds the maths.
    unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    image.code.values().filter(|code| code.linkage == Linkage::Import && !is_loaded(&code.name))
}

fn is_loaded(name: &str) -> bool {
    // SAFETY: the name is a C string, and the result is only compared.
    CString::new(name).is_ok_and(|name| !unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }.is_null())
}

/// Calls `main` as the C runtime would, and gives its status. No import may be [`unresolved`].
pub(crate) fn run(mut image: Image, target: &Target, main: FuncId, arguments: &[OsString]) -> Result<i32, String> {
    let mut builder = JITBuilder::with_isa(target.isa.clone(), default_libcall_names());
    let arena = ARENA_BYTES.into_iter().find_map(|size| ArenaMemoryProvider::new_with_size(size).ok());
    builder.memory_provider(Box::new(arena.ok_or("there is no memory left to load the program into")?));
    let mut module = JITModule::new(builder);
    compile_into(&mut image, target, &mut module)?;
    module.finalize_definitions().map_err(|error| error.to_string())?;

    let strings = arguments.iter().map(|argument| CString::new(argument.as_bytes()));
    let strings = strings.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let pointers: Vec<_> = strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: `main` was generated with this signature, and the module and the arguments outlive the call.
    unsafe {
        // Rust ignores this signal, but a C program expects to die of it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let main: extern "C" fn(c_int, *const *const c_char) -> c_int =
            std::mem::transmute(module.get_finalized_function(main));
        Ok(main(strings.len() as c_int, pointers.as_ptr()))
    }
}
