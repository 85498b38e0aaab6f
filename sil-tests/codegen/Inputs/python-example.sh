#!/bin/sh
# Runs as much of the Python example as this machine can.
set -e
if python3 -c 'import scipy' 2>/dev/null; then
    python3 minimize.py ./librosenbrock.so | grep -F 'minimum at [1. 1. 1. 1. 1.]'
elif command -v python3 >/dev/null; then
    python3 - <<'END'
from ctypes import CDLL, c_double, c_ssize_t

function = CDLL("./librosenbrock.so").rosenbrock_with_gradient
function.restype = c_double
gradient = (c_double * 2)()
assert function((c_double * 2)(-1, 2), gradient, c_ssize_t(2)) == 104
assert list(gradient) == [396, 200]
END
fi
