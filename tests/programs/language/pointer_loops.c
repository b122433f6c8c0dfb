/* Loops whose final pointer is a start plus a difference of pointers. */
#include <stdlib.h>

#define KEPT __attribute__((noinline))

KEPT static char *catch_up(char *p, char *end) {
    do
        p++;
    while (p < end);
    return p;
}

KEPT static char *mirror(char *start, char *p) {
    char *q = p;
    for (; start != p; start++)
        q++;
    return q;
}

KEPT static char *run_twice_as_fast(char *p, char *end) {
    char *q = p;
    for (; p != end; p++)
        q += 2;
    return q;
}

KEPT static int count_narrowly(char *p, char *end) {
    int count = 0, sum = 0;
    for (; p != end; p++)
        sum += ++count;
    return 100 * count + sum;
}

int main(void) {
    char text[32];
    if (count_narrowly(text + 1, text + 6) != 515)
        abort();
    if (catch_up(text, text + 9) != text + 9 || catch_up(text + 9, text) != text + 10)
        abort();
    if (mirror(text + 1, text + 6) != text + 11)
        abort();
    if (run_twice_as_fast(text + 1, text + 6) != text + 11)
        abort();
    return 0;
}
