//! DWARF for debuggers and profilers: a line table, the names of functions, and how to unwind their frames.
//!
//! Invariant: a Cranelift source location is the global offset of a span's start.

use cranelift_codegen::gimli::write::{
    Address, AttributeValue, DwarfUnit, EhFrame, EndianVec, FileId, FrameTable, LineProgram, LineString, Range,
    RangeList, RelocateWriter, Relocation, RelocationTarget, Sections,
};
use cranelift_codegen::gimli::{self, Encoding, Format, LineEncoding, LittleEndian, SectionId, constants};
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_module::FuncId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::write::{self as object, StandardSection, StandardSegment};
use cranelift_object::object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use rustc_hash::FxHashMap;

use super::compile::Compiled;
use super::{Image, Target};
use crate::base::{SourceMap, Span};
use crate::mangle;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Default for Section {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) fn add_sections(
    product: &mut ObjectProduct,
    image: &Image,
    functions: &[Compiled],
    target: &Target,
    sources: &SourceMap,
) -> Outcome<()> {
    let mut sections = Sections::new(Section::default());
    describe_functions(image, functions, sources).write(&mut sections)?;
    let mut placed = Vec::new();
    sections.for_each(|id, section| -> Outcome<()> {
        if !section.bytes.slice().is_empty() {
            let name = if target.is_apple() { id.name().replace('.', "__") } else { id.name().to_owned() };
            let segment = product.object.segment_name(StandardSegment::Debug).to_vec();
            placed.push((
                id,
                product.object.add_section(segment, name.into_bytes(), SectionKind::Debug),
                section.clone(),
            ));
        }
        Ok(())
    })?;
    // Apple's tools unwind by the frame pointer, which every function keeps.
    if !target.is_apple() {
        placed.push((
            SectionId::EhFrame,
            product.object.section_id(StandardSection::EhFrame),
            frames(functions, target)?,
        ));
    }
    let ids: FxHashMap<_, _> = placed.iter().map(|&(id, place, _)| (id, place)).collect();
    placed.into_iter().try_for_each(|(_, place, section)| fill(product, place, section, &ids, target))
}

fn start_of(function: &Compiled) -> Address {
    Address::Symbol { symbol: function.id.as_u32() as usize, addend: 0 }
}

fn describe_functions(image: &Image, functions: &[Compiled], sources: &SourceMap) -> DwarfUnit {
    let user_file = image.code.values().filter_map(|code| sources.file(code.span)).find(|file| !file.is_library);
    let name = user_file.map_or("main", |file| &file.name);
    let mut dwarf = DwarfUnit::new(ENCODING);
    let (directory, file) = (LineString::String(".".into()), LineString::String(name.into()));
    dwarf.unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), directory, None, file, None);
    let (root, mut ranges) = (dwarf.unit.root(), Vec::new());
    for function in functions {
        let (code, length) = (&image.code[function.id], function.code.code_buffer().len() as u64);
        add_lines(&mut dwarf.unit.line_program, function, code.span, sources);
        let entry = dwarf.unit.add(root, constants::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        entry.set(constants::DW_AT_name, AttributeValue::String(mangle::demangle::display_name(&code.name).into()));
        entry.set(constants::DW_AT_low_pc, AttributeValue::Address(start_of(function)));
        entry.set(constants::DW_AT_high_pc, AttributeValue::Udata(length));
        ranges.push(Range::StartLength { begin: start_of(function), length });
    }
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let unit = dwarf.unit.get_mut(root);
    unit.set(constants::DW_AT_producer, AttributeValue::String(concat!("adc ", env!("CARGO_PKG_VERSION")).into()));
    unit.set(constants::DW_AT_language, AttributeValue::Language(constants::DW_LANG_Swift));
    unit.set(constants::DW_AT_name, AttributeValue::String(name.into()));
    unit.set(constants::DW_AT_comp_dir, AttributeValue::String(".".into()));
    unit.set(constants::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set(constants::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    dwarf
}

fn add_lines(lines: &mut LineProgram, function: &Compiled, declaration: Span, sources: &SourceMap) {
    let locations = function.code.buffer.get_srclocs_sorted().iter().filter(|it| !it.loc.is_default());
    let spans = locations.map(|it| (it.start, Span::new(it.loc.bits(), it.loc.bits())));
    let mut previous: Option<(FileId, u32)> = None;
    lines.begin_sequence(Some(start_of(function)));
    for (offset, span) in [(0, declaration)].into_iter().chain(spans) {
        let Some(place) = sources.locate(span).filter(|place| !place.file.name.is_empty()) else { continue };
        let file = lines.add_file(LineString::String(place.file.name.as_str().into()), lines.default_directory(), None);
        if previous.replace((file, place.line)) != Some((file, place.line)) {
            let row = lines.row();
            (row.address_offset, row.file, row.line, row.column) =
                (offset.into(), file, place.line.into(), place.column.into());
            lines.generate_row();
        }
    }
    lines.end_sequence(function.code.code_buffer().len() as u64);
}

fn frames(functions: &[Compiled], target: &Target) -> Outcome<Section> {
    let mut common = target.isa.create_systemv_cie().ok_or("the target has no unwind data")?;
    common.fde_address_encoding = gimli::DwEhPe(constants::DW_EH_PE_pcrel.0 | constants::DW_EH_PE_sdata4.0);
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for function in functions {
        if let Some(UnwindInfo::SystemV(info)) = function.code.create_unwind_info(&*target.isa)? {
            table.add_fde(common, info.to_fde(start_of(function)));
        }
    }
    let mut section = EhFrame(Section::default());
    table.write_eh_frame(&mut section)?;
    Ok(section.0)
}

fn fill(
    product: &mut ObjectProduct,
    place: object::SectionId,
    section: Section,
    ids: &FxHashMap<SectionId, object::SectionId>,
    target: &Target,
) -> Outcome<()> {
    let mut bytes = section.bytes.into_vec();
    let mut relocations = Vec::new();
    for Relocation { offset, size, target: referent, addend, eh_pe } in section.relocations {
        let symbol = match referent {
            RelocationTarget::Symbol(function) => product.function_symbol(FuncId::from_u32(function as u32)),
            // Mach-O's debug sections are never merged, so an offset into one is final.
            RelocationTarget::Section(_) if target.is_apple() => {
                bytes[offset..][..size.into()].copy_from_slice(&addend.to_le_bytes()[..size.into()]);
                continue;
            }
            RelocationTarget::Section(id) => {
                product.object.section_symbol(*ids.get(&id).ok_or("a DWARF section is missing")?)
            }
        };
        let kind = if eh_pe.is_some() { RelocationKind::Relative } else { RelocationKind::Absolute };
        let flags = RelocationFlags::Generic { kind, encoding: RelocationEncoding::Generic, size: size * 8 };
        relocations.push(object::Relocation { offset: offset as u64, symbol, addend, flags });
    }
    let is_unwind_data = ids.get(&SectionId::EhFrame) == Some(&place);
    product.object.set_section_data(place, bytes, if is_unwind_data { 8 } else { 1 });
    relocations.into_iter().try_for_each(|relocation| Ok(product.object.add_relocation(place, relocation)?))
}
