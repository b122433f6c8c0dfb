"""Compile the C that SymPy generates for a large expression, and check it against SymPy."""

import sympy
from sympy.utilities.codegen import codegen

import saphir

x, y = sympy.symbols("x y")
wave = sympy.exp(sympy.sin(sympy.pi * x * y)) / sympy.sqrt(1 + x**2 + y**2)
expression = sympy.diff(wave, x, 3, y, 2)

(_, source), (header_name, _) = codegen(("slope", expression), "C99", header=False)
lib = saphir.compile_c(source.replace(f'#include "{header_name}"', ""))

exact = float(expression.evalf(30, subs={x: 0.25, y: 0.75}))
error = abs(lib.slope(0.25, 0.75) / exact - 1)
print(f"{len(source)} characters of C, with a relative error of {error:.1e}")
