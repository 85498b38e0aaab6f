//! Declarations of types, extensions, cases, imports and operators, and lists of members.

use std::sync::Arc;

use super::{Failed, Feature, Mode, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

impl Parser<'_> {
    pub(in crate::syntax) fn declaration(&mut self) -> Parsed<Arc<Decl>> {
        let start = self.span();
        let annotations = self.annotations()?;
        let keyword = self.span();
        let kind = match self.token.text {
            "func" | "init" | "deinit" => DeclKind::Function(self.function()?),
            "var" | "let" => DeclKind::Variable(self.variable()?),
            "subscript" => DeclKind::Subscript(self.subscript()?),
            "struct" => self.nominal(NominalKeyword::Struct)?,
            "enum" => self.nominal(NominalKeyword::Enum)?,
            "class" => self.nominal(NominalKeyword::Class)?,
            "protocol" => self.nominal(NominalKeyword::Protocol)?,
            "extension" => self.extension()?,
            "typealias" => self.type_alias()?,
            "associatedtype" => self.associated_type()?,
            "case" => self.enum_cases()?,
            "import" => self.import()?,
            "operator" => self.operator()?,
            "precedencegroup" => self.precedence_group()?,
            "actor" => {
                self.unsupported(Feature::Concurrency, keyword);
                self.nominal(NominalKeyword::Class)?
            }
            _ if self.mode != Mode::Sil && (self.at("macro") || self.token.kind == Kind::Pound) => {
                self.unsupported(Feature::Macros, keyword);
                return Err(Failed);
            }
            _ if self.token.kind == Kind::Identifier && self.peek().text == "(" => {
                return self.reject("expected 'func' keyword in instance method declaration");
            }
            _ if self.token.kind == Kind::Identifier && self.peek().text == ":" => {
                return self.reject("expected 'var' keyword in property declaration");
            }
            _ => return self.reject("expected declaration"),
        };
        Ok(Arc::new(Decl { annotations, kind, span: self.since(start), keyword }))
    }

    pub(in crate::syntax) fn top_level_members(&mut self) -> Vec<Arc<Decl>> {
        let members = self.members();
        if !self.at_end() {
            self.report(self.span(), "extraneous '}' at top level");
        }
        members
    }

    fn members(&mut self) -> Vec<Arc<Decl>> {
        self.items(|parser| parser.at("}"), Self::declaration, "declarations")
    }

    fn member_block(&mut self, place: &str) -> Parsed<Vec<Arc<Decl>>> {
        self.expect("{", place)?;
        let members = self.nested(|parser| Ok(parser.members()))?;
        self.close_brace(place)?;
        Ok(members)
    }

    fn nominal(&mut self, keyword: NominalKeyword) -> Parsed<DeclKind> {
        let place = format!("in {}", self.token.text);
        self.advance();
        let name = self.identifier(&format!("{place} declaration"))?;
        let mut generics = self.generic_parameters()?;
        let inherited = self.inheritance_clause()?;
        generics.requirements.extend(self.where_clause()?);
        Ok(DeclKind::Nominal(NominalDecl { keyword, name, generics, inherited, members: self.member_block(&place)? }))
    }

    fn extension(&mut self) -> Parsed<DeclKind> {
        self.advance();
        let (extended, inherited) = (self.ty()?, self.inheritance_clause()?);
        let generics = Generics { parameters: Vec::new(), requirements: self.where_clause()? };
        Ok(DeclKind::Extension(ExtensionDecl {
            extended,
            generics,
            inherited,
            members: self.member_block("in extension")?,
        }))
    }

    fn inheritance_clause(&mut self) -> Parsed<Vec<TypeExpr>> {
        if self.eat(":") { self.separated(Self::inherited_type) } else { Ok(Vec::new()) }
    }

    fn inherited_type(&mut self) -> Parsed<TypeExpr> {
        while self.at("@") {
            self.type_attribute()?;
        }
        if !self.at("class") {
            return self.ty();
        }
        let span = self.advance();
        let name = Ident { name: "AnyObject".into(), span };
        Ok(TypeExpr { kind: TypeExprKind::Named { base: None, name, arguments: Vec::new() }, span })
    }

    fn type_alias(&mut self) -> Parsed<DeclKind> {
        self.advance();
        let name = self.identifier("in typealias declaration")?;
        let mut generics = self.generic_parameters()?;
        self.expect("=", "in type alias declaration")?;
        let ty = self.ty()?;
        generics.requirements.extend(self.where_clause()?);
        Ok(DeclKind::TypeAlias(TypeAliasDecl { name, generics, ty }))
    }

    fn associated_type(&mut self) -> Parsed<DeclKind> {
        self.advance();
        let name = self.identifier("in associatedtype declaration")?;
        let inherited = self.inheritance_clause()?;
        let default = self.introduced_by("=", Self::ty)?;
        let generics = Generics { parameters: Vec::new(), requirements: self.where_clause()? };
        Ok(DeclKind::AssociatedType(AssociatedTypeDecl { name, generics, inherited, default }))
    }

    fn enum_cases(&mut self) -> Parsed<DeclKind> {
        self.advance();
        let cases = self.separated(|parser| {
            if parser.at(".") {
                return parser.fail("extraneous '.' in enum 'case' declaration");
            }
            let name = parser.identifier("in enum 'case' declaration")?;
            let payload = if parser.at_on_line("(") { Some(parser.payload()?) } else { None };
            Ok(EnumCaseDecl { name, payload, raw_value: parser.introduced_by("=", Self::expression)? })
        })?;
        Ok(DeclKind::Cases(cases))
    }

    fn import(&mut self) -> Parsed<DeclKind> {
        self.advance();
        if matches!(self.token.text, "func" | "var" | "let" | "struct" | "class" | "enum" | "protocol" | "typealias") {
            self.advance();
        }
        let mut path = vec![self.identifier("in import declaration")?];
        while self.eat(".") {
            path.push(self.identifier("in import declaration")?);
        }
        Ok(DeclKind::Import(path))
    }

    fn operator(&mut self) -> Parsed<DeclKind> {
        self.advance();
        if !self.token.is_operator() {
            return self.fail("expected operator name in operator declaration");
        }
        let name = self.take_name();
        let group = self.introduced_by(":", |parser| parser.identifier("to name a precedence group"))?;
        Ok(DeclKind::Operator(OperatorDecl { name, group }))
    }

    fn precedence_group(&mut self) -> Parsed<DeclKind> {
        self.advance();
        let mut group = PrecedenceGroupDecl { name: self.identifier("after 'precedencegroup'")?, ..Default::default() };
        self.expect("{", "after name of precedence group")?;
        while !self.eat("}") {
            let attribute = self.identifier("in precedence group")?;
            self.expect(":", "after attribute name in precedence group")?;
            let related = |parser: &mut Self| parser.identifier("to name a precedence group");
            match attribute.name.as_str() {
                "higherThan" => group.higher_than.extend(self.separated(related)?),
                "lowerThan" => group.lower_than.extend(self.separated(related)?),
                "assignment" if self.eat("true") => group.is_assignment = true,
                "assignment" if self.eat("false") => group.is_assignment = false,
                "assignment" => return self.fail("expected 'true' or 'false' after 'assignment'"),
                "associativity" if self.eat("left") => group.associativity = Associativity::Left,
                "associativity" if self.eat("right") => group.associativity = Associativity::Right,
                "associativity" if self.eat("none") => group.associativity = Associativity::None,
                "associativity" => return self.fail("expected 'none', 'left', or 'right' after 'associativity'"),
                other => return self.fail(format!("'{other}' is not a valid precedence group attribute")),
            }
            self.eat(";");
        }
        Ok(DeclKind::PrecedenceGroup(group))
    }
}
