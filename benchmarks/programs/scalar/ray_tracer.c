/* Renders mirrored spheres with shadows. Small structures pass by value throughout. */
#include <math.h>

#include "../common.h"

enum { WIDTH = 1280, HEIGHT = SCALED(960), SPHERES = 32, BOUNCES = 4 };

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    Vector origin, direction;
} Ray;

typedef struct {
    Vector centre, colour;
    float radius, shine;
} Sphere;

typedef struct {
    const Sphere *sphere;
    float distance;
} Hit;

static Sphere scene[SPHERES];

static Vector add(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vector subtract(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static Vector scale(Vector a, float factor) {
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

static float dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector unit(Vector a) {
    return scale(a, 1 / sqrtf(dot(a, a)));
}

static Hit nearest(Ray ray) {
    Hit hit = {NULL, 1e30f};
    for (const Sphere *sphere = scene; sphere < scene + SPHERES; sphere++) {
        Vector towards = subtract(sphere->centre, ray.origin);
        float along = dot(towards, ray.direction);
        float inside = sphere->radius * sphere->radius - dot(towards, towards) + along * along;
        if (inside > 0) {
            float distance = along - sqrtf(inside);
            if (distance > 0.01f && distance < hit.distance)
                hit = (Hit){sphere, distance};
        }
    }
    return hit;
}

static Vector trace(Ray ray, Vector sun, int bounces) {
    Hit hit = nearest(ray);
    if (!hit.sphere)
        return scale((Vector){0.5f, 0.7f, 1}, 0.6f + 0.4f * ray.direction.y);
    Vector point = add(ray.origin, scale(ray.direction, hit.distance));
    Vector normal = unit(subtract(point, hit.sphere->centre));
    float light = dot(normal, sun);
    if (light < 0 || nearest((Ray){point, sun}).sphere)
        light = 0;
    Vector colour = scale(hit.sphere->colour, 0.1f + 0.9f * light);
    if (bounces == 0)
        return colour;
    Ray mirrored = {point, subtract(ray.direction, scale(normal, 2 * dot(ray.direction, normal)))};
    return add(colour, scale(trace(mirrored, sun, bounces - 1), hit.sphere->shine));
}

static unsigned to_byte(float level) {
    return level >= 1 ? 255 : level <= 0 ? 0 : (unsigned)(sqrtf(level) * 255);
}

static Vector random_vector(float low, float high) {
    Vector result;
    result.x = (float)random_between(low, high);
    result.y = (float)random_between(low, high);
    result.z = (float)random_between(low, high);
    return result;
}

int main(void) {
    scene[0] = (Sphere){{0, -105, 12}, {0.6f, 0.6f, 0.5f}, 100, 0.2f};
    for (int i = 1; i < SPHERES; i++) {
        scene[i].centre = add(random_vector(-5, 5), (Vector){0, 0, 12});
        scene[i].colour = random_vector(0.1f, 0.9f);
        scene[i].radius = (float)random_between(0.5, 1.5);
        scene[i].shine = (float)random_between(0.1, 0.7);
    }
    Vector sun = unit((Vector){-1, 2, -1});
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            Vector pixel = {(float)(column - WIDTH / 2), (float)(HEIGHT / 2 - row), HEIGHT};
            Vector colour = trace((Ray){{0, 0, 0}, unit(pixel)}, sun, BOUNCES);
            record(to_byte(colour.x) << 16 | to_byte(colour.y) << 8 | to_byte(colour.z));
        }
    }
    return report();
}
