/* One small function whose loop wakes every loop pass. It is only compiled. */

#include <stdio.h>

void print_total(const int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += numbers[i];
    printf("%d\n", total);
}
