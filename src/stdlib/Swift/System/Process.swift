// The process: its arguments and standard streams. Output goes through the C library's buffers.

// The code generator defines these.
@_silgen_name("adc_stdin") func _standardInput() -> Builtin.RawPointer
@_silgen_name("adc_stdout") func _standardOutput() -> Builtin.RawPointer
@_silgen_name("adc_stderr") func _standardError() -> Builtin.RawPointer
@_silgen_name("adc_argc") func _argumentCount() -> Int32
@_silgen_name("adc_argv") func _argumentVector() -> Builtin.RawPointer
@_silgen_name("adc_abort") func _abortProgram() -> Never
@_silgen_name("adc_os") func _operatingSystem() -> Int32

@_silgen_name("fwrite") func _fwrite(
    _ bytes: Builtin.RawPointer, _ size: Int, _ count: Int, _ file: Builtin.RawPointer
) -> Int
@_silgen_name("fflush") func _fflush(_ file: Builtin.RawPointer) -> Int32
@_silgen_name("getc") func _getc(_ file: Builtin.RawPointer) -> Int32
@_silgen_name("strlen") func _strlen(_ text: Builtin.RawPointer) -> Int

var _isDarwin: Bool { _operatingSystem() == 1 }

@_transparent var _null: Builtin.RawPointer { Builtin.inttoptr_Word(Int.zero._word) }
@_transparent func _address(_ pointer: Builtin.RawPointer) -> Int { Int(_word: Builtin.ptrtoint_Word(pointer)) }

func _write(_ text: String, to file: Builtin.RawPointer) {
    _ = _fwrite(text._start, 1, text._length, file)
    Builtin.fixLifetime(text._owner)
}

enum CommandLine {
    static var argc: Int32 { _argumentCount() }

    static var arguments: [String] {
        var all = Array<String>()
        var index: Int = 0
        while index < _argumentCount()._bits {
            all.append(String(_static: Builtin.load(Builtin.gepRaw_Word(_argumentVector(), (index &* 8)._word))))
            index = index &+ 1
        }
        return all
    }
}

func readLine(strippingNewline: Bool = true) -> String? {
    var line: String = ""
    var allBits: Int = 0
    var byte: Int = 0
    while byte != 10 {
        byte = _getc(_standardInput())._bits
        if byte < 0 { break }
        line._appendByte(byte)
        allBits |= byte
    }
    if line.isEmpty { return nil }
    if strippingNewline && byte == 10 { line._length -= line._byteOrZero(line._length - 2) == 13 ? 2 : 1 }
    return allBits < 0x80 ? line : line._repaired
}
