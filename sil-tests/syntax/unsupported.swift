// RUN: adc compile -parse -verify %s
// Each feature that is left out gets one error, however often it is used.
import UIKit // expected-error {{no such module 'UIKit'}} expected-note {{adc has}}

func fetch() async -> Int { await other() } // expected-error {{adc does not support concurrency}}
actor Counter {}
@objc class View {} // expected-error {{adc does not support Objective-C}}
func all<each T>(_ values: repeat each T) {} // expected-error {{adc does not support parameter packs}}
struct Handle: ~Copyable {} // expected-error {{adc does not support noncopyable types}}
let pattern = /[a-z]+/ // expected-error {{adc does not support regex literals}}
let text = #stringify(1 + 2) // expected-error {{adc does not support macros}}
