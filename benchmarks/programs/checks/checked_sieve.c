/* Strikes out multiples, with a step that is known only when the loop starts. */
#include "checked.h"

KERNEL int sieve(unsigned char *struck, size_t size, int n) {
    int count = 0;
    for (int i = 0; i < n; i++)
        AT(struck, size, i) = 0;
    for (int i = 2; i < n; i++)
        if (!AT(struck, size, i)) {
            count++;
            for (int j = 2 * i; j < n; j += i)
                AT(struck, size, j) = 1;
        }
    return count;
}

int main(void) {
    int n = opaque(30000);
    ARRAY(unsigned char, struck, n, 0, 1);
    REPEAT(4000)
        record(sieve(struck, n, n));
    return report();
}
