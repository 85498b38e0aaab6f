// A `@dynamicCallable` value takes any arguments, as an array or with their labels.
@dynamicCallable struct Recorder {
    func dynamicallyCall(withArguments values: [Double]) -> String { "\(values)" }
    func dynamicallyCall(withKeywordArguments pairs: KeyValuePairs<String, Int>) -> String {
        pairs.map { "\($0.key)=\($0.value)" }.joined(separator: " ")
    }
}
let record = Recorder()
print(record(1, 2), record(), record(a: 1, 2))
