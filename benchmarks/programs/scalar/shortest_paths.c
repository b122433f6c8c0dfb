/* Dijkstra's algorithm and breadth-first search on a grid of roads with a few long links. */
#include <limits.h>

#include "../common.h"

enum { SIDE = 160, TOWNS = SIDE * SIDE, MOST_ROADS = 6 * TOWNS, SOURCES = SCALED(130) };

typedef struct {
    int to, length;
} Road;

typedef struct {
    int towns;
    int *first_road;
    Road *roads;
} Map;

typedef struct {
    int distance, town;
} Visit;

typedef struct {
    Visit *items;
    size_t count;
} Heap;

static void push(Heap *heap, Visit visit) {
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].distance > visit.distance; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = visit;
}

static Visit pop(Heap *heap) {
    Visit *items = heap->items, least = items[0], last = items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        if (child + 1 < heap->count && items[child + 1].distance < items[child].distance)
            child++;
        if (last.distance <= items[child].distance)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}

static void find_distances(const Map *map, int source, int *distances, Heap *heap) {
    for (int town = 0; town < map->towns; town++)
        distances[town] = INT_MAX;
    distances[source] = 0;
    push(heap, (Visit){0, source});
    while (heap->count > 0) {
        Visit visit = pop(heap);
        if (visit.distance > distances[visit.town])
            continue;
        for (int i = map->first_road[visit.town]; i < map->first_road[visit.town + 1]; i++) {
            Road road = map->roads[i];
            if (visit.distance + road.length < distances[road.to]) {
                distances[road.to] = visit.distance + road.length;
                push(heap, (Visit){distances[road.to], road.to});
            }
        }
    }
}

static void count_hops(const Map *map, int source, int *hops, int *queue) {
    memset(hops, -1, (size_t)map->towns * sizeof *hops);
    hops[source] = 0;
    queue[0] = source;
    for (int front = 0, back = 1; front < back; front++) {
        int town = queue[front];
        for (int i = map->first_road[town]; i < map->first_road[town + 1]; i++) {
            int next = map->roads[i].to;
            if (hops[next] < 0) {
                hops[next] = hops[town] + 1;
                queue[back++] = next;
            }
        }
    }
}

static Map make_map(void) {
    static const int steps[4][2] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    Map map = {TOWNS, allocate(TOWNS + 1, sizeof(int)), allocate(MOST_ROADS, sizeof(Road))};
    int count = 0;
    for (int town = 0; town < TOWNS; town++) {
        for (int i = 0; i < 4; i++) {
            int row = town / SIDE + steps[i][0], column = town % SIDE + steps[i][1];
            if (row >= 0 && row < SIDE && column >= 0 && column < SIDE)
                map.roads[count++] = (Road){row * SIDE + column, 1 + random_below(100)};
        }
        if (random_below(50) == 0)
            map.roads[count++] = (Road){random_below(TOWNS), 1000};
        map.first_road[town + 1] = count;
    }
    return map;
}

int main(void) {
    static int distances[TOWNS], hops[TOWNS], queue[TOWNS];
    static Visit visits[MOST_ROADS];
    Map map = make_map();
    Heap heap = {visits, 0};
    for (int i = 0; i < SOURCES; i++) {
        int source = random_below(TOWNS);
        find_distances(&map, source, distances, &heap);
        count_hops(&map, source, hops, queue);
        for (int town = 0; town < TOWNS; town++)
            record((uint64_t)distances[town] * 1000 + (uint64_t)hops[town]);
    }
    free(map.first_road);
    free(map.roads);
    return report();
}
