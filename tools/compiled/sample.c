/* What a fresh compiled build must compile as pure Python does. It needs no headers. */

#define SQUARE(x) ((x) * (x))

struct point { double x, y; };

static double norm(struct point p) { return SQUARE(p.x) + SQUARE(p.y); }

int count_within(const struct point *points, int n, double radius) {
    int count = 0;
    for (int i = 0; i < n; i++)
        count += norm(points[i]) <= SQUARE(radius);
    return count;
}

unsigned hash(const char *text) {
    unsigned value = 5381;
    while (*text) {
        switch (*text++) {
        case ' ': continue;
        case '-': value ^= value >> 3; break;
        default: value = value * 33 + text[-1] % 7;
        }
    }
    return value;
}
