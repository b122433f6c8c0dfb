/* Counts words in a growing open-addressed table, with deletions. */
#include "../common.h"

enum { WORDS = 20000, LONGEST = 15, OPERATIONS = EASED(200000), ROUNDS = SCALED(40) };

typedef struct {
    const char *key;
    uint32_t hash;
    int count;
} Entry;

typedef struct {
    Entry *entries;
    size_t capacity, used;
} Table;

static uint32_t hash_of(const char *text) {
    uint32_t hash = 2166136261u;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 16777619u;
    return hash;
}

static int same_text(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static Entry *find(const Table *table, const char *key, uint32_t hash) {
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        Entry *entry = &table->entries[i];
        if (!entry->key || (entry->hash == hash && same_text(entry->key, key)))
            return entry;
    }
}

static void grow(Table *table) {
    Table old = *table;
    table->capacity *= 2;
    table->entries = allocate(table->capacity, sizeof(Entry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(table, old.entries[i].key, old.entries[i].hash) = old.entries[i];
    free(old.entries);
}

static void count(Table *table, const char *key) {
    if (table->used * 4 >= table->capacity * 3)
        grow(table);
    uint32_t hash = hash_of(key);
    Entry *entry = find(table, key, hash);
    if (!entry->key) {
        *entry = (Entry){key, hash, 0};
        table->used++;
    }
    entry->count++;
}

/* Later entries move back into the hole, so the table needs no tombstones. */
static void forget(Table *table, const char *key) {
    Entry *entries = table->entries;
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(find(table, key, hash_of(key)) - entries);
    if (!entries[hole].key)
        return;
    for (size_t i = (hole + 1) & mask; entries[i].key; i = (i + 1) & mask) {
        if (((i - entries[i].hash) & mask) >= ((i - hole) & mask)) {
            entries[hole] = entries[i];
            hole = i;
        }
    }
    entries[hole].key = NULL;
    table->used--;
}

int main(void) {
    static char words[WORDS][LONGEST + 1];
    for (int i = 0; i < WORDS; i++)
        for (int j = 2 + random_below(LONGEST - 2); j >= 0; j--)
            words[i][j] = (char)('a' + random_below(26));

    for (int round = 0; round < ROUNDS; round++) {
        Table table = {allocate(8, sizeof(Entry)), 8, 0};
        for (int i = 0; i < OPERATIONS; i++) {
            const char *word = words[random_below(1 + random_below(WORDS))];
            if (i % 8 == 7)
                forget(&table, word);
            else
                count(&table, word);
        }
        for (size_t i = 0; i < table.capacity; i++)
            if (table.entries[i].key)
                record(table.entries[i].hash + (uint32_t)table.entries[i].count);
        free(table.entries);
    }
    return report();
}
