//! Statements, blocks and conditions.

use super::{Context, Failed, Feature, Parsed, Parser};
use crate::base::Span;
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

const BEFORE_BLOCK: Context = Context { precedes_block: true, in_pattern: false, binds_mutably: None };

impl Parser<'_> {
    pub(in crate::syntax) fn top_level_statements(&mut self) -> Vec<Stmt> {
        let mut statements = self.statements();
        while !self.at_end() {
            let span = self.advance();
            // After an error, a spare brace is most likely its consequence.
            if self.reported.is_empty() {
                self.report(span, "extraneous '}' at top level");
            }
            statements.append(&mut self.statements());
        }
        statements
    }

    /// Statements or members, each on its own line or after a semicolon.
    pub(super) fn items<T>(
        &mut self,
        is_last: impl Fn(&Self) -> bool,
        item: impl Fn(&mut Self) -> Parsed<T>,
        plural: &str,
    ) -> Vec<T> {
        let mut items = Vec::new();
        loop {
            self.directives();
            if self.at_end() || is_last(self) {
                return items;
            }
            if self.eat(";") {
                continue;
            }
            items.extend(self.recovering(|parser| {
                let item = item(parser)?;
                if parser.token.starts_line || parser.at_end() || parser.at(";") || is_last(parser) {
                    return Ok(item);
                }
                if parser.token.kind == Kind::Prefix {
                    return parser.fail(format!("'{}' needs the same whitespace on both sides", parser.token.text));
                }
                parser.fail(format!("consecutive {plural} on a line must be separated by ';'"))
            }));
        }
    }

    pub(super) fn statements(&mut self) -> Vec<Stmt> {
        self.in_context(Context::default(), |parser| {
            parser.items(|parser| parser.at("}"), Self::statement, "statements")
        })
    }

    /// `place` completes "expected '{'".
    pub(in crate::syntax) fn block(&mut self, place: &str) -> Parsed<Block> {
        let start = self.expect("{", place)?;
        let statements = self.nested(|parser| Ok(parser.statements()))?;
        self.close_brace("at end of brace statement")?;
        Ok(Block { statements, span: self.since(start) })
    }

    /// After an error, a brace that is missing at the end of the file is most likely its consequence.
    pub(super) fn close_brace(&mut self, place: &str) -> Parsed<()> {
        if self.at_end() && !self.reported.is_empty() { Ok(()) } else { self.expect("}", place).map(drop) }
    }

    pub(super) fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        let kind = match self.token.text {
            "if" => self.if_statement()?,
            "guard" => self.guard_statement()?,
            "while" => {
                self.advance();
                StmtKind::While { conditions: self.conditions("while")?, body: self.block("after 'while' condition")? }
            }
            "repeat" if self.peek().text == "{" => self.repeat_statement()?,
            "for" => self.for_statement()?,
            "switch" => self.switch_statement()?,
            "do" => self.do_statement()?,
            "defer" => StmtKind::Defer(self.past_keyword().block("after 'defer'")?),
            "break" => StmtKind::Break(self.jump_label()),
            "continue" => StmtKind::Continue(self.jump_label()),
            "fallthrough" => self.take_as(StmtKind::Fallthrough),
            "return" => self.return_statement()?,
            "throw" => StmtKind::Throw(self.past_keyword().expression_or("expected expression in 'throw' statement")?),
            "yield" if self.precedes_operand() => StmtKind::Yield(self.past_keyword().expression()?),
            "case" | "default" => {
                return self.reject(format!("'{}' label can only appear inside a 'switch' statement", self.token.text));
            }
            _ if self.starts_declaration() => StmtKind::Decl(self.declaration()?),
            _ if self.at_statement_label() => {
                let label = self.take_name();
                self.advance();
                StmtKind::Labeled(label, Box::new(self.statement()?))
            }
            _ if !self.starts_expression() => return self.reject("expected expression"),
            _ => StmtKind::Expr(self.expression()?),
        };
        Ok(Stmt { kind, span: self.since(start) })
    }

    fn at_statement_label(&self) -> bool {
        let colon = self.peek();
        self.token.kind == Kind::Identifier
            && colon.text == ":"
            && matches!(self.after(colon).text, "for" | "while" | "repeat" | "switch" | "if" | "do")
    }

    fn jump_label(&mut self) -> Option<Ident> {
        self.advance();
        (self.token.kind == Kind::Identifier && !self.token.starts_line).then(|| self.take_name())
    }

    fn return_statement(&mut self) -> Parsed<StmtKind> {
        let indentation = self.indentation(self.token);
        self.advance();
        let is_next_statement = self.token.starts_line
            && (self.token.kind == Kind::Pound
                || self.starts_declaration()
                || self.at_statement_label()
                || (matches!(self.token.text, "if" | "switch") && self.indentation(self.token) <= indentation));
        let has_value = self.starts_expression() && !is_next_statement;
        Ok(StmtKind::Return(if has_value { Some(self.expression()?) } else { None }))
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let conditions = self.conditions("if")?;
        let then = self.block("after 'if' condition")?;
        let otherwise = self.introduced_by("else", |parser| {
            let (start, depth) = (parser.span(), parser.depth);
            parser.link()?;
            let kind = if parser.at("if") {
                parser.if_statement()
            } else {
                parser.block("or 'if' after 'else'").map(StmtKind::Block)
            };
            parser.depth = depth;
            Ok(Box::new(Stmt { kind: kind?, span: parser.since(start) }))
        })?;
        Ok(StmtKind::If { conditions, then, otherwise })
    }

    fn guard_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let conditions = self.conditions("guard")?;
        self.expect("else", "after 'guard' condition")?;
        Ok(StmtKind::Guard { conditions, otherwise: self.block("after 'guard' else")? })
    }

    fn repeat_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let body = self.block("after 'repeat'")?;
        self.expect("while", "after body of 'repeat' statement")?;
        Ok(StmtKind::Repeat { body, condition: self.expression()? })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        let start = self.advance();
        self.eat("try");
        if self.at("await") {
            let span = self.advance();
            self.unsupported(Feature::Concurrency, span);
        }
        if self.at_c_style_loop() {
            self.report(start, "C-style for statement has been removed in Swift 3");
            return Err(Failed);
        }
        let pattern = if self.eat("case") { self.matching_pattern(true)? } else { self.binding_pattern(false)? };
        let ty = self.introduced_by(":", Self::ty)?;
        self.expect("in", "after for-each pattern")?;
        if self.lacks_header() {
            return self.fail("expected Sequence expression for for-each loop");
        }
        let sequence = self.expression_before_block()?;
        let filter = self.introduced_by("where", Self::expression_before_block)?;
        let body = self.block("to start the body of for-each loop")?;
        Ok(StmtKind::For(Box::new(ForStmt { pattern, ty, sequence, filter, body })))
    }

    fn at_c_style_loop(&self) -> bool {
        std::iter::successors(Some(self.token), |&token| Some(self.after(token)))
            .take(4)
            .take_while(|token| token.text != "in")
            .any(|token| token.text == "=")
    }

    fn expression_before_block(&mut self) -> Parsed<Expr> {
        self.in_context(BEFORE_BLOCK, Self::expression)
    }

    fn switch_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let subject = self.expression_before_block()?;
        self.expect("{", "after 'switch' subject expression")?;
        let cases = self.nested(|parser| {
            Ok(parser.in_context(Context::default(), |parser| {
                parser.items(|parser| parser.at("}"), Self::switch_case, "cases")
            }))
        })?;
        self.close_brace("at end of 'switch' statement")?;
        Ok(StmtKind::Switch { subject, cases })
    }

    fn at_case(&self) -> bool {
        self.at("case") || self.at("default") || (self.at("@") && self.peek().text == "unknown")
    }

    fn switch_case(&mut self) -> Parsed<SwitchCase> {
        if !self.at_case() {
            return self.reject("all statements inside a switch must be covered by a 'case' or 'default'");
        }
        self.attributes()?;
        let (keyword, span) = (self.token.text, self.advance());
        let labels = if keyword == "default" {
            vec![CaseLabel { pattern: Pattern { kind: PatternKind::Wildcard, span }, guard: None }]
        } else {
            self.separated(|parser| parser.case_label(false))?
        };
        let colon = self.expect(":", &format!("after '{keyword}'"))?;
        let reported = self.reported.len();
        let statements = self.items(|parser| parser.at("}") || parser.at_case(), Self::statement, "statements");
        if statements.is_empty() && self.reported.len() == reported {
            self.report(span, format!("'{keyword}' label in a 'switch' must have at least one executable statement"));
        }
        // The next case needs no separator.
        self.token.starts_line = true;
        Ok(SwitchCase { labels, body: Block { statements, span: self.since(colon) } })
    }

    fn case_label(&mut self, precedes_block: bool) -> Parsed<CaseLabel> {
        let pattern = self.matching_pattern(precedes_block)?;
        let context = Context { precedes_block, ..Context::default() };
        let guard = self.introduced_by("where", |parser| parser.in_context(context, Self::expression))?;
        Ok(CaseLabel { pattern, guard })
    }

    fn do_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let thrown_type = self.effects()?.thrown_type;
        let body = self.block("after 'do'")?;
        if self.at_on_line("while") {
            return self.fail("'do-while' statement is not allowed; use 'repeat-while' instead");
        }
        let mut catches = Vec::new();
        while self.at("catch") {
            let span = self.advance();
            let labels = if self.at("{") || self.at("where") {
                vec![CaseLabel {
                    pattern: implicit_error(span),
                    guard: self.introduced_by("where", Self::expression_before_block)?,
                }]
            } else {
                self.separated(|parser| parser.case_label(true))?
            };
            catches.push(SwitchCase { labels, body: self.block("after 'catch' pattern")? });
        }
        Ok(StmtKind::Do { thrown_type, body, catches })
    }

    /// Whether a statement's body comes where its condition should, and is no closure that is called.
    fn lacks_header(&self) -> bool {
        self.at("{") && self.after_brackets(self.token).text != "("
    }

    fn conditions(&mut self, keyword: &str) -> Parsed<Vec<Condition>> {
        if self.lacks_header() {
            return self.fail(format!("missing condition in '{keyword}' statement"));
        }
        self.in_context(BEFORE_BLOCK, |parser| parser.separated(Self::condition))
    }

    fn condition(&mut self) -> Parsed<Condition> {
        match self.token.text {
            "let" | "var" => self.unwrap_condition(),
            "case" => {
                self.advance();
                let pattern = self.matching_pattern(true)?;
                if !self.eat("=") {
                    return self.fail("variable binding in a condition requires an initializer");
                }
                Ok(Condition::Case { pattern, value: self.expression()? })
            }
            "#available" | "#unavailable" => {
                let (holds, start) = (self.at("#available"), self.advance());
                self.parenthesized_text()?;
                Ok(Condition::Expr(self.expr_from(start, ExprKind::Bool(holds))))
            }
            _ => self.expression().map(Condition::Expr),
        }
    }

    fn unwrap_condition(&mut self) -> Parsed<Condition> {
        let is_mutable = self.at("var");
        self.advance();
        let pattern = if self.at("self") { self.name_pattern(is_mutable) } else { self.binding_pattern(is_mutable)? };
        let ty = self.introduced_by(":", Self::ty)?;
        let value = match (self.introduced_by("=", Self::expression)?, &pattern.kind) {
            (Some(value), _) => value,
            (None, &PatternKind::Name { name, .. }) if !self.at(".") => super::primary::reference(name),
            (None, _) => return self.fail("unwrap condition requires a valid identifier"),
        };
        Ok(Condition::Unwrap { pattern, ty, value })
    }
}

fn implicit_error(span: Span) -> Pattern {
    Pattern { kind: PatternKind::Name { name: Ident { name: "error".into(), span }, is_mutable: false }, span }
}
