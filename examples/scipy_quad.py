"""Integrate a C function. SciPy calls it directly, with no Python in between."""

from math import inf

from scipy.integrate import quad

import saphir

lib = saphir.compile_c("""
    #include <math.h>
    double bell(double x) { return exp(-x * x); }
""")
area, _ = quad(lib.bell.low_level_callable(), -inf, inf)
print(f"{area:.10f} is the square root of {area**2:.10f}")
