// TRAPS: an object is still referred to at the end of its deinit
final class Ghost { deinit { haunt = self } }
var haunt: Ghost?
_ = Ghost()
print(haunt == nil)
