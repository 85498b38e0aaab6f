//! Swift's tokens and syntax tree. Also reads the declarations inside a SIL file.
//!
//! Invariant: parsing always gives a tree. What is wrong is reported and left out, and parsing goes on after it.

pub(crate) mod ast;
mod lexer;
mod parser;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::base::{Diagnostics, SourceFile, SourceMap};
use parser::{Mode, Parser};

/// Parses a Swift file. The function bodies of a library file are skipped until `Body::block` asks for them.
pub(crate) fn parse_file(file: &SourceFile, diagnostics: &Diagnostics) -> ast::File {
    ast::File { items: Parser::run(file, 0, Mode::of(file), diagnostics, Parser::top_level_statements) }
}

/// Parses a file that holds the members of a type, without braces around them.
pub(crate) fn parse_members(file: &SourceFile, diagnostics: &Diagnostics) -> Vec<Arc<ast::Decl>> {
    Parser::run(file, 0, Mode::of(file), diagnostics, Parser::top_level_members)
}

/// Parses the one declaration at an offset of a SIL file, and gives the offset at which it ended.
pub(crate) fn parse_sil_declaration(
    file: &SourceFile,
    offset: usize,
    diagnostics: &Diagnostics,
) -> (Option<Arc<ast::Decl>>, usize) {
    Parser::run(file, offset, Mode::Sil, diagnostics, |parser| {
        (parser.recovering(Parser::declaration), parser.consumed().max(offset))
    })
}

impl ast::Body {
    /// The statements. A body that was skipped is parsed on the first call.
    pub(crate) fn block(&self, sources: &SourceMap, diagnostics: &Diagnostics) -> &ast::Block {
        self.block.get_or_init(|| {
            let parsed = sources.file(self.span).and_then(|file| {
                let offset = (self.span.start - file.start) as usize;
                Parser::run(file, offset, Mode::Source, diagnostics, |parser| {
                    parser.block("in body of function declaration").ok()
                })
            });
            parsed.unwrap_or(ast::Block { statements: Vec::new(), span: self.span })
        })
    }
}
