/* A cluster of stars under gravity, with every pair's force summed directly. */
#include <math.h>

#include "../common.h"

enum { STARS = 48, STEPS = SCALED(45000) };

typedef struct {
    double position[3], velocity[3], mass;
} Star;

static const double softening = 0.01;

static void attract(Star *stars, int count, double time) {
    for (int i = 0; i < count; i++) {
        for (int j = i + 1; j < count; j++) {
            double apart[3], squared = softening;
            for (int axis = 0; axis < 3; axis++) {
                apart[axis] = stars[j].position[axis] - stars[i].position[axis];
                squared += apart[axis] * apart[axis];
            }
            double pull = time / (squared * sqrt(squared));
            for (int axis = 0; axis < 3; axis++) {
                stars[i].velocity[axis] += apart[axis] * stars[j].mass * pull;
                stars[j].velocity[axis] -= apart[axis] * stars[i].mass * pull;
            }
        }
    }
}

static void drift(Star *stars, int count, double time) {
    for (Star *star = stars; star < stars + count; star++)
        for (int axis = 0; axis < 3; axis++)
            star->position[axis] += star->velocity[axis] * time;
}

int main(void) {
    Star *stars = allocate(STARS, sizeof(Star));
    for (int i = 0; i < STARS; i++) {
        stars[i].mass = random_between(0.5, 2) / STARS;
        for (int axis = 0; axis < 3; axis++) {
            stars[i].position[axis] = random_between(-1, 1);
            stars[i].velocity[axis] = random_between(-0.3, 0.3);
        }
    }
    for (int step = 0; step < STEPS; step++) {
        attract(stars, STARS, 0.001);
        drift(stars, STARS, 0.001);
    }
    for (int i = 0; i < STARS; i++)
        for (int axis = 0; axis < 3; axis++)
            record_real(stars[i].position[axis]);
    free(stars);
    return report();
}
