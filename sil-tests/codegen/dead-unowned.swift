// TRAPS: already deallocated
final class Owner { var value = 1 }
struct Holder { unowned let owner: Owner }
var owner: Owner? = Owner()
let holder = Holder(owner: owner!)
print(holder.owner.value)
owner = nil
print(holder.owner.value)
