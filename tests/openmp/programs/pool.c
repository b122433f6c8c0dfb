/* The pool persists, nests, serves several threads at once, and survives `fork`. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static long triangle(int n) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i <= n; i++) sum += i;
    return sum;
}

static void identify(pthread_t *threads) {
#pragma omp parallel for
    for (int i = 0; i < 3; i++) threads[i] = pthread_self();
}

static void nest(int inner_size) {
    long sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 2; i++) {
#pragma omp parallel for num_threads(2) reduction(+ : sum)
        for (int j = 0; j < 4; j++) {
            CHECK(omp_get_level() == 2 && omp_get_num_threads() == inner_size);
            CHECK(omp_get_ancestor_thread_num(1) == i && omp_get_team_size(1) == 2);
            sum += triangle(i + j);
        }
        CHECK(omp_get_thread_num() == i);
    }
    CHECK(sum == 30);
}

static void *client(void *size) {
    omp_set_num_threads((long)size);
    for (int n = 0; n < 100; n++) CHECK(triangle(n) == n * (n + 1) / 2);
    return NULL;
}

int main(void) {
    pthread_t first[3], second[3], clients[3];
    CHECK(!omp_in_parallel() && omp_get_num_threads() == 1 && omp_get_wtime() > 0);
    omp_set_num_threads(3);
    identify(first);
    usleep(20000); /* The workers fall asleep. */
    identify(second);
    CHECK(first[0] == pthread_self() && first[1] != first[2] && first[1] != first[0]);
    CHECK(first[1] == second[1] && first[2] == second[2]);

    nest(1);
    omp_set_max_active_levels(2);
    nest(2);

    for (long i = 0; i < 3; i++) pthread_create(&clients[i], NULL, client, (void *)(i + 2));
#ifndef WITHOUT_FORK
    int status;
    if (!fork()) {
        alarm(20);
        identify(second);
        _exit(second[1] == second[0] || triangle(100) != 5050);
    }
    CHECK(wait(&status) > 0 && status == 0);
#endif
    for (int i = 0; i < 3; i++) pthread_join(clients[i], NULL);
    CHECK(omp_get_max_threads() == 3);
}
