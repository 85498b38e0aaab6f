// Two bodies cannot have one symbol.
@_silgen_name("twice") func first() { print(1) }
@_silgen_name("twice") func second() { print(2) } // ERROR: multiple definitions of symbol 'twice'
@_silgen_name("main") func start() {} // ERROR: multiple definitions of symbol 'main'
first()
second()
