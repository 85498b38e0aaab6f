// The environment, bytes, the standard streams and whole text files.

@_silgen_name("getenv") func _getenv(_ name: Builtin.RawPointer) -> Builtin.RawPointer
@_silgen_name("fopen") func _fopen(_ path: Builtin.RawPointer, _ mode: Builtin.RawPointer) -> Builtin.RawPointer
@_silgen_name("fclose") func _fclose(_ file: Builtin.RawPointer) -> Int32
@_silgen_name("ferror") func _ferror(_ file: Builtin.RawPointer) -> Int32
@_silgen_name("sysconf") func _sysconf(_ name: Int32) -> Int

struct ProcessInfo {
    /// Can be read by name, but not listed.
    struct Environment {
        subscript(name: String) -> String? {
            let terminated: String = name._terminated
            let value: Builtin.RawPointer = _getenv(terminated._start)
            Builtin.fixLifetime(terminated._owner)
            if _address(value) == 0 { return nil }
            return String(_static: value)._repaired
        }

        subscript(name: String, default fallback: @autoclosure () -> String) -> String { self[name] ?? fallback() }
    }

    static var processInfo: ProcessInfo { ProcessInfo() }
    var arguments: [String] { CommandLine.arguments }
    var environment: Environment { Environment() }
    var systemUptime: Double { Double(_now(wallClock: false)) / 1e9 }
    var activeProcessorCount: Int { _sysconf(_isDarwin ? 58 : 84) }
    var processorCount: Int { activeProcessorCount }
}

struct Data: RandomAccessCollection, MutableCollection, RangeReplaceableCollection, Hashable, CustomStringConvertible {
    typealias Element = UInt8
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<Data>
    typealias SubSequence = Slice<Data>
    var _bytes: [UInt8]

    init() { _bytes = [] }
    var startIndex: Int { 0 }
    var endIndex: Int { _bytes.count }
    var description: String { _bytes.count.description + " bytes" }
    func hash(into hasher: inout Hasher) { _bytes.hash(into: &hasher) }
    static func == (lhs: Data, rhs: Data) -> Bool { lhs._bytes == rhs._bytes }

    subscript(index: Int) -> UInt8 {
        get { _bytes[index] }
        set { _bytes[index] = newValue }
    }

    func base64EncodedString() -> String {
        let alphabet: String = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        var text: String = ""
        for bit in stride(from: 0, to: 8 * _bytes.count, by: 6) {
            let next: Int = bit / 8 + 1 < _bytes.count ? _bytes[bit / 8 + 1]._bits : 0
            text._appendByte(alphabet._byte(((_bytes[bit / 8]._bits &<< 8 | next) &>> (10 - bit % 8)) & 63))
        }
        return text + String(repeating: "=", count: (0 - text._length) & 3)
    }

    mutating func append(_ other: Data) { _bytes += other._bytes }
    mutating func append(_ byte: __owned UInt8) { _bytes.append(byte) }

    mutating func replaceSubrange<C: Collection>(
        _ subrange: Range<Int>, with newElements: __owned C
    ) where C.Element == UInt8 {
        _bytes.replaceSubrange(subrange, with: newElements)
    }
}

struct FileHandle {
    let _file: Builtin.RawPointer

    static var standardInput: FileHandle { FileHandle(_file: _standardInput()) }
    static var standardOutput: FileHandle { FileHandle(_file: _standardOutput()) }
    static var standardError: FileHandle { FileHandle(_file: _standardError()) }

    func write(_ data: Data) {
        _ = _fwrite(data._bytes._firstSlot, 1, data.count, _file)
        Builtin.fixLifetime(data._bytes._storage)
    }

    func readDataToEndOfFile() -> Data {
        var data = Data()
        while let byte = UInt8(exactly: _getc(_file)) { data.append(byte) }
        return data
    }
}

struct _FileError: LocalizedError, CustomStringConvertible {
    let description: String

    var errorDescription: String? { description }
}

/// Opens a file, runs `body`, and closes it. Throws unless all of that succeeds.
func _withFile(_ path: String, mode: String, _ body: (FileHandle) -> Void) throws {
    let terminated: String = path._terminated + mode._terminated
    let file = _fopen(terminated._start, Builtin.gepRaw_Word(terminated._start, (path._length + 1)._word))
    Builtin.fixLifetime(terminated._owner)
    if _address(file) != 0 {
        body(FileHandle(_file: file))
        let failed: Bool = _ferror(file) != 0
        if _fclose(file) == 0 && !failed { return }
    }
    throw _FileError(description: "The file “" + path + "” could not be " + (mode == "r" ? "read." : "written."))
}

extension String {
    enum Encoding {
        case utf8
    }

    init?<S: Sequence>(bytes: S, encoding: Encoding) where S.Element == UInt8 {
        var text: String = ""
        for byte in bytes { text._appendByte(byte._bits) }
        if text._repaired._compare(text, composing: false) != 0 { return nil }
        self = text
    }

    init?(data: Data, encoding: Encoding) { self.init(bytes: data, encoding: encoding) }

    init(contentsOfFile path: String, encoding: Encoding = .utf8) throws {
        var data = Data()
        try _withFile(path, mode: "r", { (file: FileHandle) -> Void in data = file.readDataToEndOfFile() })
        guard let text = String(data: data, encoding: encoding) else {
            throw _FileError(description: "The file “" + path + "” is not UTF-8.")
        }
        self = text
    }
}

@_silgen_name("rename") func _rename(_ from: Builtin.RawPointer, _ to: Builtin.RawPointer) -> Int32

extension StringProtocol {
    func data(using encoding: String.Encoding) -> Data? { Data(utf8) }

    func write(toFile path: String, atomically: Bool, encoding: String.Encoding) throws {
        let draft: String = atomically ? path + "." + String(UInt32.random(in: 0...UInt32.max), radix: 16) : path
        try _withFile(draft, mode: "w", { (file: FileHandle) -> Void in _write(self._text, to: file._file) })
        if !atomically { return }
        let both: String = draft._terminated + path._terminated
        let status: Int32 = _rename(both._start, Builtin.gepRaw_Word(both._start, (draft._length + 1)._word))
        Builtin.fixLifetime(both._owner)
        if status != 0 { throw _FileError(description: "The file “" + path + "” could not be written.") }
    }
}
