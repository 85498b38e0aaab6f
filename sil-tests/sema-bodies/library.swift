// RUN: adc compile -typecheck -check-library %s
// A compilation checks only the library code that it reaches. This checks all of it.
import Foundation
import _Differentiation
