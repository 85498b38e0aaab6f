// A ring buffer over unsafe memory, as a random-access collection.
final class Ring<Element>: RandomAccessCollection, MutableCollection {
    private let storage: UnsafeMutablePointer<Element>
    private var head = 0
    private(set) var count = 0
    let capacity: Int
    init(capacity: Int) { self.capacity = capacity; storage = .allocate(capacity: capacity) }
    deinit {
        for i in indices { (storage + (head + i) % capacity).deinitialize(count: 1) }
        storage.deallocate()
    }
    var startIndex: Int { 0 }
    var endIndex: Int { count }
    subscript(i: Int) -> Element {
        get { storage[(head + i) % capacity] }
        set { storage[(head + i) % capacity] = newValue }
    }
    func append(_ x: Element) {
        if count == capacity { storage[head] = x; head = (head + 1) % capacity } else { (storage + count).initialize(to: x); count += 1 }
    }
}
do {
    var ring = Ring<String>(capacity: 4)
    "the quick brown fox jumps over".split(separator: " ").forEach { ring.append(String($0)) }
    print(Array(ring), ring.last!, ring.reversed().map(\.first!), Array(ring[1...2]))
    ring.sort(by: >)
    print(ring.joined(separator: "/"), ring.firstIndex { $0.hasPrefix("f") } ?? -1)
}
var samples: [Float] = [1, 2, 3, 4]
samples.withUnsafeMutableBufferPointer { buffer in for i in buffer.indices { buffer[i] *= buffer[i] } }
print(samples.withUnsafeBufferPointer { $0.reduce(0, +) }, MemoryLayout<(Int8, Double)>.stride)
print(withUnsafeBytes(of: UInt32(0x01020304)) { Array($0) }, Float(1).bitPattern)
