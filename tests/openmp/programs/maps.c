/* The rules of `map`, which show only where the device has memory of its own. */
#include "check.h"

#define N 100
#define TARGET(clauses) PRAGMA(omp target teams distribute parallel for clauses)
#define PRAGMA(text) _Pragma(#text)
#define PRESENT(pointer) omp_target_is_present(pointer, 0)

#pragma omp declare target
int scale = 3, table[4] = {1, 2, 3, 4};
#pragma omp end declare target
double *resident_pointer;
#pragma omp declare target to(resident_pointer)

static void increment(int *p, int from, int to) {
    TARGET()
    for (int i = from; i < to; i++) p[i]++;
}

static void counts(void) {
    int a[N] = {0};
#pragma omp target enter data map(to : a)
    a[0] = 50;
#pragma omp target data map(tofrom : a[0 : 10])
    increment(a, 0, N);
    CHECK(a[0] == 50 && a[1] == 0 && PRESENT(a + 99)); /* It was present, so nothing moved. */
#pragma omp target update from(a[1 : 2])
    CHECK(a[0] == 50 && a[2] == 1 && a[3] == 0);
#pragma omp target enter data map(always, to : a[:1])
    increment(a, 0, 1);
#pragma omp target exit data map(from : a)
    CHECK(a[0] == 50 && PRESENT(a));
#pragma omp target exit data map(from : a)
    CHECK(a[0] == 51 && a[99] == 1 && !PRESENT(a));

#pragma omp target enter data map(alloc : a)
#pragma omp target enter data map(alloc : a)
#pragma omp target exit data map(delete : a)
#pragma omp target update from(a)
    CHECK(!PRESENT(a) && a[0] == 51);
}

static void directions(int *in, int *out) {
    int scalar = 1, copied = 1;
    TARGET(map(to : in[:N]) map(from : out[:N]) map(copied))
    for (int i = 0; i < N; i++) {
        out[i] = in[i] + 1;
        if (in != out) in[i] = -1;
        if (!i) scalar = copied = 2;
    }
    CHECK(scalar == 1 && copied == 2);
    TARGET(defaultmap(tofrom : scalar))
    for (int i = 0; i < 1; i++) scalar = 3;
    CHECK(scalar == 3);
    TARGET(if (target : scalar == 0) map(to : copied))
    for (int i = 0; i < 1; i++) copied = 7 * omp_is_initial_device();
    CHECK(copied == 7);
}

static void sections(void) {
    int a[N] = {0}, *p = a, limit[1] = {0};
#pragma omp target data map(p[10 : 20]) map(to : limit)
    {
        CHECK(!PRESENT(a + 9) && PRESENT(a + 10) && !PRESENT(a + 30));
        increment(p, 10, 30);
        TARGET()
        for (int i = 0; i < 1; i++) limit[0] = 15;
        TARGET(num_teams(1))
        for (int i = 10; i < limit[0]; i++) a[i] *= 5;
    }
    CHECK(a[9] == 0 && a[14] == 5 && a[15] == 1 && a[29] == 1 && a[30] == 0 && !limit[0]);
}

typedef struct { int n; double *data; int spare[3]; } Vector;

static void pointers(Vector *v) {
    double *data = v->data;
    TARGET(map(v->data[:v->n]) num_teams(1))
    for (int i = 0; i < v->n; i++) v->data[i] = i;
    CHECK(v->data == data && data[5] == 5);

    Vector w = *v;
#pragma omp target enter data map(to : w)
#pragma omp target enter data map(to : w.data[:N])
    TARGET()
    for (int i = 0; i < N; i++) w.data[i] *= 2, w.spare[1] = 9;
#pragma omp target update from(w)
    CHECK(w.data == data && w.spare[1] == 9 && data[5] == 5);
#pragma omp target exit data map(from : w.data[:N]) map(release : w)
    CHECK(data[5] == 10 && !PRESENT(&w));

    TARGET(map(to : w.n) map(from : w.spare[:2]))
    for (int i = 0; i < 2; i++) w.spare[i] = w.n - 96;
    CHECK(w.n == N && w.spare[0] == 4 && w.spare[2] == 0);

    resident_pointer = data;
    TARGET(map(resident_pointer[:N]))
    for (int i = 0; i < N; i++) resident_pointer[i] += 1;
    CHECK(data[5] == 11);
}

static int look_up(int i) { return scale * table[i]; }

static void resident(void) {
    int out[4];
    scale = 100, table[1] = 20;
#pragma omp target update to(table[1 : 1])
    TARGET(map(from : out) map(scale))
    for (int i = 0; i < 4; i++) out[i] = look_up(i), table[i] = -i;
    CHECK(out[0] == 3 && out[1] == 60 && scale == 100 && table[3] == 4);
#pragma omp target update from(table)
    CHECK(table[3] == -3);
}

static void device_pointers(void) {
    int a[4] = {1, 2, 3, 4}, *p = a, *own = omp_target_alloc(sizeof a, 0), *inside;
    int host = omp_get_initial_device();
#pragma omp target data map(to : p[:4]) use_device_ptr(p)
    {
        inside = p;
        CHECK(!omp_target_memcpy(own, p, sizeof a, 0, 0, 0, 0));
    }
    TARGET(is_device_ptr(own) device(0))
    for (int i = 0; i < 4; i++) own[i] *= 10;
    CHECK(!omp_target_memcpy(a, own, 8, 0, 8, host, 0));
    CHECK(inside != a && p == a && a[0] == 30 && a[2] == 3);
    omp_target_free(own, 0);
}

int main(void) {
    static int in[N] = {5}, out[N];
    static double data[N];
    CHECK(omp_get_num_devices() == 1);
    counts();
    directions(in, out);
    CHECK(in[0] == 5 && out[0] == 6);
    directions(in, in);
    CHECK(in[0] == 6);
    sections();
    pointers(&(Vector){N, data});
    resident();
    device_pointers();
}
