/* Quicksort and heapsort on integers, and a merge sort on records through a comparator. */
#include "../common.h"

enum { COUNT = EASED(50000), ROUNDS = SCALED(30) };

typedef struct {
    int department, salary;
    long id;
} Employee;

static void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

static void insertion_sort(int *items, int count) {
    for (int i = 1; i < count; i++) {
        int item = items[i], j = i;
        for (; j > 0 && items[j - 1] > item; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

static void quicksort(int *items, int count) {
    while (count > 16) {
        int pivot = items[count / 2], low = 0, high = count - 1;
        while (low <= high) {
            while (items[low] < pivot)
                low++;
            while (items[high] > pivot)
                high--;
            if (low <= high)
                swap(&items[low++], &items[high--]);
        }
        quicksort(items, high + 1);
        items += low;
        count -= low;
    }
    insertion_sort(items, count);
}

static void sift_down(int *heap, int parent, int count) {
    for (int child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && heap[child + 1] > heap[child])
            child++;
        if (heap[parent] >= heap[child])
            return;
        swap(&heap[parent], &heap[child]);
    }
}

static void heap_sort(int *items, int count) {
    for (int i = count / 2 - 1; i >= 0; i--)
        sift_down(items, i, count);
    while (--count > 0) {
        swap(&items[0], &items[count]);
        sift_down(items, 0, count);
    }
}

static void merge_sort(Employee *items, Employee *spare, size_t count,
                       int (*compare)(const Employee *, const Employee *)) {
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half, out = 0;
    merge_sort(items, spare, half, compare);
    merge_sort(items + half, spare, count - half, compare);
    for (size_t i = 0; i < half; i++)
        spare[i] = items[i];
    while (left < half && right < count)
        items[out++] = compare(&items[right], &spare[left]) < 0 ? items[right++] : spare[left++];
    while (left < half)
        items[out++] = spare[left++];
}

static int by_salary(const Employee *a, const Employee *b) {
    return (a->salary > b->salary) - (a->salary < b->salary);
}

static int by_department(const Employee *a, const Employee *b) {
    return a->department != b->department ? a->department - b->department : by_salary(b, a);
}

int main(void) {
    static int first[COUNT], second[COUNT];
    static Employee staff[COUNT], spare[COUNT];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            first[i] = second[i] = random_below(1000000);
            staff[i] = (Employee){random_below(40), random_below(90000), i};
        }
        quicksort(first, COUNT);
        heap_sort(second, COUNT);
        merge_sort(staff, spare, COUNT, round % 2 ? by_salary : by_department);
        require(memcmp(first, second, sizeof first) == 0, "the sorts disagree");
        for (int i = 0; i < COUNT; i++)
            record((uint64_t)(first[i] + staff[i].id));
    }
    return report();
}
