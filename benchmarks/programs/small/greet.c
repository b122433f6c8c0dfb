/* One small function with no loop. It is only compiled. */

#include <stdio.h>

void greet(const char *name, int visits) {
    if (visits > 1)
        printf("Welcome back, %s: that makes %d visits.\n", name, visits);
    else
        printf("Hello, %s.\n", name);
}
