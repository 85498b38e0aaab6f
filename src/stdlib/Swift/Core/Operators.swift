// The standard operators and their precedence, from the loosest to the tightest.

precedencegroup AssignmentPrecedence { assignment: true associativity: right }
precedencegroup FunctionArrowPrecedence { associativity: right higherThan: AssignmentPrecedence }
precedencegroup TernaryPrecedence { associativity: right higherThan: FunctionArrowPrecedence }
precedencegroup DefaultPrecedence { higherThan: TernaryPrecedence }
precedencegroup LogicalDisjunctionPrecedence { associativity: left higherThan: TernaryPrecedence }
precedencegroup LogicalConjunctionPrecedence { associativity: left higherThan: LogicalDisjunctionPrecedence }
precedencegroup ComparisonPrecedence { higherThan: LogicalConjunctionPrecedence }
precedencegroup NilCoalescingPrecedence { associativity: right higherThan: ComparisonPrecedence }
precedencegroup CastingPrecedence { higherThan: NilCoalescingPrecedence }
precedencegroup RangeFormationPrecedence { higherThan: CastingPrecedence }
precedencegroup AdditionPrecedence { associativity: left higherThan: RangeFormationPrecedence }
precedencegroup MultiplicationPrecedence { associativity: left higherThan: AdditionPrecedence }
precedencegroup BitwiseShiftPrecedence { higherThan: MultiplicationPrecedence }

%for op in ! ~ + - ... ..< .!
prefix operator ${op}
%end
postfix operator ...

%for op in *= /= %= += -= &*= &+= &-= <<= >>= &<<= &>>= &= ^= |=
infix operator ${op} : AssignmentPrecedence
%end
%for op in || .| .^
infix operator ${op} : LogicalDisjunctionPrecedence
%end
%for op in && .&
infix operator ${op} : LogicalConjunctionPrecedence
%end
%for op in < <= > >= == != === !== ~= .< .<= .> .>= .== .!=
infix operator ${op} : ComparisonPrecedence
%end
infix operator ?? : NilCoalescingPrecedence
%for op in ... ..<
infix operator ${op} : RangeFormationPrecedence
%end
%for op in + - &+ &- | ^
infix operator ${op} : AdditionPrecedence
%end
%for op in * / % &* &
infix operator ${op} : MultiplicationPrecedence
%end
%for op in << >> &<< &>>
infix operator ${op} : BitwiseShiftPrecedence
%end
