/* Pluck a guitar string, and draw it as it swings. */

#include <stdio.h>

enum { POINTS = 2048, COLUMNS = 64, ROWS = 7, FRAMES = 4, STEPS_PER_FRAME = 66400 };

/* One step of the wave equation: every point is pulled towards its two neighbours.
   `other` holds the previous heights, and is overwritten with the next. */
static void step(float *other, const float *now, int count) {
    for (int i = 1; i < count - 1; i++)
        other[i] = 1.5f * now[i] + 0.25f * (now[i - 1] + now[i + 1]) - other[i];
}

static void draw(const float *height) {
    for (int row = ROWS - 1; row >= 0; row--) {
        for (int column = 0; column < COLUMNS; column++) {
            float level = (height[column * (POINTS - 1) / (COLUMNS - 1)] + 1) * (ROWS - 1) / 2;
            putchar((int)(level + 0.5f) == row ? '*' : ' ');
        }
        putchar('\n');
    }
}

int main(void) {
    static float now[POINTS], before[POINTS];
    int finger = POINTS / 5;
    for (int i = 0; i < POINTS; i++) {
        float left = (float)i / finger, right = (float)(POINTS - 1 - i) / (POINTS - 1 - finger);
        now[i] = before[i] = i < finger ? left : right;
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        draw(now);
        for (int time = 0; time < STEPS_PER_FRAME; time += 2) {
            step(before, now, POINTS);
            step(now, before, POINTS);
        }
    }
    draw(now);
    return 0;
}
