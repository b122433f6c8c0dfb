/* A B-tree of short strings: insertions, searches and walks in order through a callback. */
#include "../common.h"

enum { KEYS = EASED(40000), ROUNDS = SCALED(25), ORDER = 15, LETTERS = 11 };

typedef struct {
    unsigned char name[LETTERS + 1];
    int count;
} Entry;

typedef struct Page {
    int used;
    Entry entries[ORDER];
    struct Page *children[ORDER + 1];
} Page;

static int compare(const unsigned char *a, const unsigned char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a - *b;
}

/* Finds the first entry that is not below the name, and says whether it is equal. */
static int locate(const Page *page, const unsigned char *name, int *place) {
    int low = 0, high = page->used;
    while (low < high) {
        int middle = (low + high) / 2, order = compare(page->entries[middle].name, name);
        if (order == 0) {
            *place = middle;
            return 1;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return 0;
}

static void open_gap(Page *page, int place, Entry entry, Page *right) {
    for (int i = page->used++; i > place; i--) {
        page->entries[i] = page->entries[i - 1];
        page->children[i + 1] = page->children[i];
    }
    page->entries[place] = entry;
    page->children[place + 1] = right;
}

static void split(Page *parent, int place) {
    Page *left = parent->children[place], *right = allocate(1, sizeof *right);
    left->used = right->used = ORDER / 2;
    for (int i = 0; i < ORDER / 2; i++)
        right->entries[i] = left->entries[ORDER / 2 + 1 + i];
    for (int i = 0; i <= ORDER / 2; i++)
        right->children[i] = left->children[ORDER / 2 + 1 + i];
    open_gap(parent, place, left->entries[ORDER / 2], right);
}

static Page *insert(Page *root, Entry entry) {
    if (root->used == ORDER) {
        Page *above = allocate(1, sizeof *above);
        above->children[0] = root;
        split(root = above, 0);
    }
    Page *page = root;
    int place;
    while (!locate(page, entry.name, &place)) {
        if (!page->children[0]) {
            open_gap(page, place, entry, NULL);
            return root;
        }
        if (page->children[place]->used == ORDER)
            split(page, place);
        else
            page = page->children[place];
    }
    page->entries[place].count += entry.count;
    return root;
}

static int count_of(const Page *page, const unsigned char *name) {
    for (int place; page; page = page->children[place])
        if (locate(page, name, &place))
            return page->entries[place].count;
    return 0;
}

static void consume(Page *page, void (*visit)(const Entry *)) {
    if (!page)
        return;
    for (int i = 0; i < page->used; i++) {
        consume(page->children[i], visit);
        visit(&page->entries[i]);
    }
    consume(page->children[page->used], visit);
    free(page);
}

static void record_entry(const Entry *entry) {
    record(entry->name[2] + 256 * (uint64_t)entry->count);
}

static Entry random_entry(void) {
    Entry entry = {.count = 1};
    for (int i = 0, length = 3 + random_below(LETTERS - 2); i < length; i++)
        entry.name[i] = 'a' + random_below(4);
    return entry;
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        Page *root = allocate(1, sizeof *root);
        for (int i = 0; i < KEYS; i++) {
            root = insert(root, random_entry());
            Entry wanted = random_entry();
            record((uint64_t)count_of(root, wanted.name));
        }
        consume(root, record_entry);
    }
    return report();
}
