"""Minimizes the Swift function in rosenbrock.swift. Usage: minimize.py LIBRARY"""

import ctypes
import sys

import numpy as np
from scipy.optimize import minimize

vector = np.ctypeslib.ndpointer(np.float64, ndim=1, flags="C_CONTIGUOUS")
rosenbrock = ctypes.CDLL(sys.argv[1]).rosenbrock_with_gradient
rosenbrock.argtypes = [vector, vector, ctypes.c_ssize_t]
rosenbrock.restype = ctypes.c_double


def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
    gradient = np.empty_like(point)
    return rosenbrock(point, gradient, len(point)), gradient


result = minimize(value_and_gradient, np.zeros(5), jac=True)
print("minimum at", np.round(result.x, 4))
