// Observers, weak references and typed errors in a small ledger.
protocol Observer: AnyObject { func changed(_ account: Account, by amount: Int) }
class Account: CustomStringConvertible {
    enum Failure: Error, Equatable { case insufficient(needed: Int), frozen }
    static var opened = 0
    let id: Int
    weak var observer: Observer?
    var balance = 0 { didSet { observer?.changed(self, by: balance - oldValue) } }
    required init() { Account.opened += 1; id = Account.opened }
    func withdraw(_ amount: Int) throws {
        guard amount <= balance else { throw Failure.insufficient(needed: amount - balance) }
        balance -= amount
    }
    var description: String { "\(type(of: self))#\(id)(\(balance))" }
}
final class Overdraft: Account {
    override func withdraw(_ amount: Int) throws {
        do { try super.withdraw(amount) } catch Failure.insufficient(let needed) where needed <= 50 { balance -= amount + 5 }
    }
}
final class Log: Observer {
    var lines: [String] = []
    func changed(_ account: Account, by amount: Int) { lines.append("\(account) \(amount > 0 ? "+" : "")\(amount)") }
    deinit { print("log closed with", lines) }
}
let accounts = [Account.self, Overdraft.self].map { $0.init() }
var log: Log? = Log()
for account in accounts {
    account.observer = log
    account.balance = 100
    do { try account.withdraw(120) } catch let error as Account.Failure { print(error, error == .frozen) } catch { print("other") }
}
log = nil
accounts[0].balance += 1
print(accounts, accounts.compactMap { $0 as? Overdraft }.count, accounts[0] === accounts.first, Set(accounts.map(ObjectIdentifier.init)).count)
