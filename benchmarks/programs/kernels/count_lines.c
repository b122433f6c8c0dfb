/* Counts the line ends in a text. */
#include "kernel.h"

KERNEL size_t count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    return lines;
}

int main(void) {
    int n = opaque(10000);
    ARRAY(char, text, n, 0, 60);
    REPEAT(120000) record(count_lines(AFRESH(text), n));
    return report();
}
