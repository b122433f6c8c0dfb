/* __builtin_powi, by repeated squaring. */

static T power(T base, int exponent)
{
    T result = 1;
    for (unsigned bits = exponent < 0 ? -(unsigned)exponent : exponent; bits; bits >>= 1) {
        if (bits & 1)
            result *= base;
        base *= base;
    }
    return exponent < 0 ? 1 / result : result;
}
