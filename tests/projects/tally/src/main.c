#include <pthread.h>
#include <stdio.h>
#include <tally.h>

static struct tally result;

static void *count(void *text) {
    result = tally_text(text);
    return NULL;
}

int main(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, count, "one, two and seventy") || pthread_join(thread, NULL))
        return 1;
    printf("%zu words, %zu letters, %.2f, %d bits, ", result.words, result.letters,
           tally_spread(result), tally_long_bits());
    printf("saphir %d\n", __saphir__);
}
