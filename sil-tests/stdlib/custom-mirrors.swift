// Superclasses, mirrors and text that a type supplies itself, and the limits of `dump`.

class Base { var number = 1 }
final class Derived: Base { var names = ["a", "b", "c"] }
struct Secret: CustomReflectable, TextOutputStreamable {
    let key = 42
    var customMirror: Mirror { Mirror(self, children: ["length": 2]) }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write("**") }
}

print(Mirror(reflecting: Derived()).superclassMirror!.subjectType, Mirror(reflecting: Secret()).children.first!, Secret())
dump(Derived())
dump(Derived(), maxItems: 5)
