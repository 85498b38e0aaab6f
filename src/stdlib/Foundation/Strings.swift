// Foundation's common string methods.

struct CharacterSet {
    let _contains: (Int) -> Bool

    init(_ contains: @escaping (Int) -> Bool) { _contains = contains }
    init(charactersIn string: String) { _contains = { (scalar: Int) -> Bool in _isAmong(scalar, string) } }

    static var whitespaces: CharacterSet { CharacterSet(_isSpace) }
    static var letters: CharacterSet { CharacterSet(_isLetter) }
    static var punctuationCharacters: CharacterSet { CharacterSet(_isPunctuation) }
    static var newlines: CharacterSet { CharacterSet(charactersIn: "\n\u{B}\u{C}\r\u{85}\u{2028}\u{2029}") }
    static var decimalDigits: CharacterSet { CharacterSet(charactersIn: "0123456789") }
    static var uppercaseLetters: CharacterSet {
        CharacterSet({ (scalar: Int) -> Bool in _lowercase(scalar) != scalar })
    }
    static var lowercaseLetters: CharacterSet {
        CharacterSet({ (scalar: Int) -> Bool in _uppercase(scalar) != scalar })
    }
    static var whitespacesAndNewlines: CharacterSet { whitespaces.union(newlines) }
    static var alphanumerics: CharacterSet { letters.union(decimalDigits) }

    func contains(_ member: Unicode.Scalar) -> Bool { _contains(member.value._bits) }
    var inverted: CharacterSet { CharacterSet({ (scalar: Int) -> Bool in !self._contains(scalar) }) }

%for f in union:formUnion:||: intersection:formIntersection:&&: subtracting:subtract:&&:!
    func ${f}(_ other: CharacterSet) -> CharacterSet {
        CharacterSet({ (scalar: Int) -> Bool in self._contains(scalar) ${f.2} ${f.3}other._contains(scalar) })
    }
    mutating func ${f.1}(_ other: CharacterSet) { self = ${f}(other) }
%end
    mutating func insert(charactersIn string: String) { formUnion(CharacterSet(charactersIn: string)) }
    mutating func remove(charactersIn string: String) { subtract(CharacterSet(charactersIn: string)) }
}

extension StringProtocol {
    @_disfavoredOverload
    func contains<T: StringProtocol>(_ other: T) -> Bool { !range(of: other)._isNil }

    func range<T: StringProtocol>(
        of other: T, options: String.CompareOptions = [], range: Range<String.Index>? = nil, locale: Locale? = nil
    ) -> Range<String.Index>? {
        let matches: [Range<String.Index>] = _matches(of: other._text, options: options, range: range)
        return options.contains(String.CompareOptions.backwards) ? matches.last : matches.first
    }

    func replacingOccurrences<Target: StringProtocol, Replacement: StringProtocol>(
        of target: Target, with replacement: Replacement, options: String.CompareOptions = [],
        range: Range<String.Index>? = nil
    ) -> String {
        var result: String = ""
        var start = startIndex
        for match in _matches(of: target._text, options: options, range: range) {
            result += _part(start, match.lowerBound)._text + replacement._text
            start = match.upperBound
        }
        return result + _part(start, endIndex)._text
    }

    func _matches(
        of pattern: String, options: String.CompareOptions, range: Range<String.Index>?
    ) -> [Range<String.Index>] {
        let within: Substring = _part(in: range)
        if pattern.isEmpty { return [] }
        if !options.contains(String.CompareOptions.caseInsensitive) { return within.ranges(of: pattern) }
        let folded: [Range<String.Index>] = within._text._caseFolded.ranges(of: pattern._caseFolded)
        return folded.map({ (found: Range<String.Index>) -> Range<String.Index> in
            within._range(found.lowerBound._offset, found.upperBound._offset)
        })
    }

    func localizedCaseInsensitiveContains<T: StringProtocol>(_ other: T) -> Bool {
        !range(of: other, options: String.CompareOptions.caseInsensitive)._isNil
    }

    func rangeOfCharacter(
        from set: CharacterSet, options: String.CompareOptions = [], range: Range<String.Index>? = nil
    ) -> Range<String.Index>? {
        let scalars: Substring.UnicodeScalarView = _part(in: range).unicodeScalars
        let isBackwards: Bool = options.contains(String.CompareOptions.backwards)
        let found = isBackwards ? scalars.lastIndex(where: set.contains) : scalars.firstIndex(where: set.contains)
        guard let start = found else { return nil }
        return start..<scalars.index(after: start)
    }

    func appending<T: StringProtocol>(_ other: T) -> String { _text + other._text }

    func replacingCharacters<T: StringProtocol, R: RangeExpression>(in range: R, with replacement: T) -> String
    where R.Bound == String.Index {
        var result: Substring = _substring
        result.replaceSubrange(range, with: replacement)
        return result._text
    }

    func commonPrefix<T: StringProtocol>(with other: T, options: String.CompareOptions = []) -> String {
        var result: String = ""
        for (own, theirs) in zip(self, other) {
            if own._text._sortKey(options) != theirs._text._sortKey(options) { break }
            result.append(own)
        }
        return result
    }

    func caseInsensitiveCompare<T: StringProtocol>(_ other: T) -> ComparisonResult {
        compare(other, options: String.CompareOptions.caseInsensitive)
    }

    func compare<T: StringProtocol>(
        _ other: T, options: String.CompareOptions = [], range: Range<String.Index>? = nil, locale: Locale? = nil
    ) -> ComparisonResult {
        let key: String = _part(in: range)._text._sortKey(options)
        return ComparisonResult(rawValue: key._compare(other._text._sortKey(options), composing: true).signum())!
    }

    func _part(in range: Range<String.Index>?) -> Substring { _substring[range ?? startIndex..<endIndex] }

    func components(separatedBy separators: CharacterSet) -> [String] {
        var parts: [String] = [""]
        for scalar in _text.unicodeScalars {
            if separators.contains(scalar) { parts.append("") } else { parts[parts.count - 1] += scalar.description }
        }
        return parts
    }

    func trimmingCharacters(in set: CharacterSet) -> String {
        let text: String = _text
        var start: Int = 0
        var end: Int = text._length
        while start < end && set._contains(text._scalar(start)) { start += text._scalarLength(start) }
        while start < end && set._contains(text._scalar(text._scalarStart(before: end))) {
            end = text._scalarStart(before: end)
        }
        return text._bytes(start, end)
    }

    /// Cuts or pads to a length in UTF-16 units.
    func padding<T: StringProtocol>(toLength newLength: Int, withPad pad: T, startingAt padIndex: Int) -> String {
        let filler = Array<Unicode.Scalar>(pad._text.unicodeScalars)
        var own = _text.unicodeScalars.makeIterator()
        var next = padIndex
        var result: String = ""
        var length: Int = 0
        while length < newLength {
            var scalar: Unicode.Scalar? = own.next()
            if scalar._isNil {
                scalar = filler[next % filler.count]
                next += 1
            }
            result._appendScalar(scalar!.value._bits)
            length += scalar!.value._bits > 0xFFFF ? 2 : 1
        }
        return result
    }

    var capitalized: String {
        var result: String = ""
        var startsWord: Bool = true
        for character in _text {
            result += startsWord ? character.uppercased() : character.lowercased()
            startsWord = !character.isCased && character != "'"
        }
        return result
    }
}

extension String {
    /// Text that sorts as this does under the options. A number is led by how many digits it has.
    func _sortKey(_ options: String.CompareOptions) -> String {
        let text: String = options.contains(String.CompareOptions.caseInsensitive) ? lowercased() : self
        if !options.contains(String.CompareOptions.numeric) { return text }
        var key: String = ""
        var offset: Int = 0
        while offset < text._length {
            var end = offset
            while _digitValue(text._byteOrZero(end)) < 10 { end += 1 }
            while offset + 1 < end && text._byte(offset) == 48 { offset += 1 }
            if offset < end { key += String(format: "%019ld", end - offset) } else { end += 1 }
            key += text._bytes(offset, end)
            offset = end
        }
        return key
    }

    /// In lower case, but for the few letters whose length that would change, so that offsets stay valid.
    var _caseFolded: String {
        var result: String = ""
        for scalar in unicodeScalars {
            let lower: String = scalar.description.lowercased()
            result += lower._length == scalar.description._length ? lower : scalar.description
        }
        return result
    }
}
