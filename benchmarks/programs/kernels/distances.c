/* Measures how far each point in space is from a centre. */
#include "kernel.h"

typedef struct {
    float x, y, z;
} Point;

KERNEL void measure(float *out, const Point *points, Point centre, int n) {
    for (int i = 0; i < n; i++) {
        float x = points[i].x - centre.x, y = points[i].y - centre.y, z = points[i].z - centre.z;
        out[i] = x * x + y * y + z * z;
    }
}

int main(void) {
    int n = opaque(1500);
    ARRAY(float, points, 3 * n, -1, 1);
    ARRAY(float, out, n, -1, 1);
    REPEAT(400000) measure(out, (Point *)points, (Point){0.25f, 0.5f, (float)(round % 8)}, n);
    RECORD(out, n);
    return report();
}
