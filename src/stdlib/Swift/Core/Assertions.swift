// Stopping the program with a message. Assertions are checked at every optimization level.

@inline(never) @_semantics("autodiff.nonvarying")
func _fail(_ kind: String, _ message: String, file: StaticString, line: UInt) -> Never {
    var text: String = file.description
    text += ":"
    text += _decimal(line._bits, isNegative: false)
    text += ": "
    text += kind
    if !message.isEmpty {
        text += ": "
        text += message
    }
    _abort(text)
}

/// Writes a line to standard error, after all that was printed, and ends the program.
@inline(never)
func _abort(_ text: String) -> Never {
    _ = _fflush(_standardOutput())
    _write(text, to: _standardError())
    _write("\n", to: _standardError())
    _abortProgram()
}

@_transparent
func fatalError(
    _ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line
) -> Never {
    _fail("Fatal error", message(), file: file, line: line)
}

@_transparent
func preconditionFailure(
    _ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line
) -> Never {
    _fail("Fatal error", message(), file: file, line: line)
}

@_transparent
func assertionFailure(_ message: @autoclosure () -> String = String(), file: StaticString = #file, line: UInt = #line) {
    _failWithoutNever(message(), file: file, line: line)
}

/// Hides from its callers that it does not return, so that the code after them is not unreachable.
func _failWithoutNever(_ message: String, file: StaticString, line: UInt) {
    _fail("Fatal error", message, file: file, line: line)
}

@_transparent
func precondition(
    _ condition: @autoclosure () -> Bool, _ message: @autoclosure () -> String = String(),
    file: StaticString = #file, line: UInt = #line
) {
    if !condition() { _fail("Precondition failed", message(), file: file, line: line) }
}

@_transparent
func assert(
    _ condition: @autoclosure () -> Bool, _ message: @autoclosure () -> String = String(),
    file: StaticString = #file, line: UInt = #line
) {
    if !condition() { _fail("Assertion failed", message(), file: file, line: line) }
}

// MARK: Calls that a compiler makes

func _unexpectedError(_ error: any Error) -> Never {
    _abort("Fatal error: 'try!' expression unexpectedly raised an error: " + String(reflecting: error))
}

func _errorInMain(_ error: any Error) -> Never {
    _abort("Fatal error: Error raised at top level: " + String(reflecting: error))
}

@_silgen_name("swift_unexpectedError")
func _unexpectedError(
    _ error: __owned any Error, filenameStart: Builtin.RawPointer, filenameLength: Builtin.Word,
    filenameIsASCII: Builtin.Int1, line: Builtin.Word
) {
    _unexpectedError(error)
}

@_silgen_name("swift_unexpectedErrorTyped")
func _unexpectedTypedError<E: Error>(
    _ error: __owned E, filenameStart: Builtin.RawPointer, filenameLength: Builtin.Word,
    filenameIsASCII: Builtin.Int1, line: Builtin.Word
) {
    _unexpectedError(error)
}

/// Where Swift's debugger stops.
@_silgen_name("swift_willThrowTyped") func _willThrow<E: Error>(_ error: E) {}

@_silgen_name("swift_errorInMain")
func _errorAtTopLevel(_ error: any Error) {
    _errorInMain(error)
}

func _diagnoseUnexpectedNilOptional(
    _filenameStart: Builtin.RawPointer, _filenameLength: Builtin.Word, _filenameIsASCII: Builtin.Int1,
    _line: Builtin.Word, _isImplicitUnwrap: Builtin.Int1
) {
    let file = StaticString(_start: _filenameStart, _count: Int(_word: _filenameLength))
    let line = UInt(_bits: Int(_word: _line))
    _fail("Fatal error", "Unexpectedly found nil while unwrapping an Optional value", file: file, line: line)
}

func _unimplementedInitializer(
    className: StaticString, initName: StaticString, file: StaticString, line: UInt, column: UInt
) -> Never {
    let message: String = "Use of unimplemented initializer '\(initName)' for class '\(className)'"
    _fail("Fatal error", message, file: file, line: line)
}

func _findStringSwitchCase(cases: [StaticString], string: String) -> Int {
    for index in 0..<cases.count where cases[index].description == string { return index }
    return -1
}
