/* A tariff whose quotients are needed on some paths first, and on all paths later. */
#include "../common.h"

enum { PARCELS = 1000, ROUNDS = SCALED(900) };

typedef struct { int weight, volume, zone, urgent; } Parcel;

static int surcharges[8], oversized;

__attribute__((noinline)) static long invoice(const Parcel *parcels, int step, int rate) {
    long total = 0;
    for (const Parcel *p = parcels; p < parcels + PARCELS; p++) {
        int weight = p->weight, volume = p->volume, zone = p->zone;
        if (p->urgent)
            surcharges[zone] += (weight / step + 1) * rate;
        if (zone > 1)
            oversized += (volume * 3 + weight) / rate * zone;
        total += (weight / step + 1) * rate + (volume * 3 + weight) / rate * zone;
    }
    return total;
}

int main(void) {
    static Parcel parcels[PARCELS];
    for (int i = 0; i < PARCELS; i++) {
        parcels[i].weight = random_below(5000);
        parcels[i].volume = random_below(900);
        parcels[i].zone = random_below(8);
        parcels[i].urgent = random_below(4);
    }
    for (int round = 0; round < ROUNDS; round++) {
        memset(surcharges, 0, sizeof surcharges);
        oversized = 0;
        record((uint64_t)invoice(parcels, 50 + round % 7, 3 + round % 5));
        record((uint64_t)(surcharges[round % 8] + oversized));
    }
    return report();
}
