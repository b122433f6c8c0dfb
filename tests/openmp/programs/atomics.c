/* Each form of `atomic`, under contention, and the locks. */
#include "check.h"

#define N 20000

static int tickets[N], calls;
static int once(int value) { return __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED), value; }

int main(void) {
    struct { unsigned bits : 20; short small[3]; } s = {0};
    int counter = 0, down = 0, flipped = 5, scaled = 0, swapped = 0, latest = 0, guarded = 0;
    unsigned product = 1, expected = 1;
    long sum = 0, after = 0;
    float single = 0;
    double real = 0;
    long double wide = 0;
    int *pointer = tickets;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for num_threads(4) reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        int ticket, old;
        long new;
#pragma omp atomic capture
        ticket = counter++;
        tickets[ticket]++;
#pragma omp atomic
        down = down - 2;
#pragma omp atomic update seq_cst
        flipped = 1 - flipped;
#pragma omp atomic
        product *= once(3);
#pragma omp atomic
        s.small[i % 3] = 1 + s.small[i % 3];
#pragma omp atomic
        s.bits++;
#pragma omp atomic
        scaled += 1.5;
#pragma omp atomic
        single += 1.0;
#pragma omp atomic
        real -= 0.5;
#pragma omp atomic
        wide += 2;
#pragma omp atomic
        pointer++;
#pragma omp atomic capture
        { after += 2; new = after; }
#pragma omp atomic capture
        { old = swapped; swapped = 1; }
        sum += new + old;
#pragma omp atomic write
        latest = i + 1;
#pragma omp atomic read
        old = latest;
        CHECK(old > 0);
        omp_set_lock(&lock);
        guarded++;
        omp_unset_lock(&lock);
    }
    for (int i = 0; i < N; i++) expected *= 3, CHECK(tickets[i] == 1);
    CHECK(down == -2 * N && flipped == 5 && product == expected && calls == N && guarded == N);
    CHECK(s.bits == N && s.small[2] == N / 3 && scaled == N && pointer == tickets + N);
    CHECK(single == N && real == -N / 2 && wide == 2 * N && sum == (long)N * (N + 1) + N - 1);
}
