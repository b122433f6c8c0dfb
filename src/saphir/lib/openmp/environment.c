/* The OMP_* variables, and how the run time reports trouble. */

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>

#include "runtime.h"

#define MOST_LEVELS 8

static int listed_threads[MOST_LEVELS]; /* OMP_NUM_THREADS may list a number for each level. */
static size_t stack_size;

HIDDEN _Noreturn void __saphir_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("saphir: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    exit(1);
}

HIDDEN void *__saphir_zeros(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) __saphir_fail("out of memory");
    return memory;
}

static const char *past_spaces(const char *text) {
    while (isspace((unsigned char)*text)) text++;
    return text;
}

/* Steps over a word, in either case, if it comes next. */
static int take(const char **text, const char *word) {
    const char *next = past_spaces(*text);
    for (; *word; word++, next++)
        if (tolower((unsigned char)*next) != *word) return 0;
    *text = past_spaces(next);
    return 1;
}

/* Returns -1 if no number comes next that an int can hold. */
static int take_number(const char **text) {
    char *end;
    long long number = strtoll(*text, &end, 10);
    if (end == *text || number < 0 || number > INT_MAX) return -1;
    *text = past_spaces(end);
    return number;
}

static void ignore(const char *name) {
    fprintf(stderr, "saphir: warning: ignoring %s=%s, which is not valid\n", name, getenv(name));
}

static const char *variable(const char *name) {
    const char *text = getenv(name);
    return text && *past_spaces(text) ? text : NULL;
}

HIDDEN int __saphir_variable_is(const char *name, const char *word) {
    const char *text = variable(name);
    return text && take(&text, word) && !*text;
}

static void read_number(const char *name, int least, int *setting) {
    const char *text = variable(name);
    if (!text) return;
    int number = take_number(&text);
    if (number < least || *text) ignore(name);
    else *setting = number;
}

static void read_threads(const char *name) {
    const char *text = variable(name);
    if (!text) return;
    int level = 0, number;
    do {
        number = take_number(&text);
        if (level < MOST_LEVELS) listed_threads[level++] = number;
    } while (number > 0 && take(&text, ","));
    if (number > 0 && !*text) return;
    memset(listed_threads, 0, sizeof listed_threads);
    ignore(name);
}

static void read_schedule(const char *name, Controls *controls) {
    static const char *const kinds[] = {"", "static", "dynamic", "guided", "auto"};
    const char *text = variable(name);
    if (!text) return;
    if (!take(&text, "monotonic:")) take(&text, "nonmonotonic:");
    int kind = AUTO;
    while (!take(&text, kinds[kind])) kind--;
    int chunk = take(&text, ",") ? take_number(&text) : 0;
    if (kind == RUNTIME || chunk < 0 || *text) ignore(name);
    else controls->schedule = kind, controls->chunk = chunk;
}

static void read_stack_size(const char *name) {
    const char *text = variable(name);
    if (!text) return;
    int64_t number = take_number(&text);
    int shift = take(&text, "b") ? 0 : take(&text, "m") ? 20 : take(&text, "g") ? 30 : 10;
    if (shift == 10) take(&text, "k");
    if (number < 1 || *text) ignore(name);
    else stack_size = number << shift;
}

HIDDEN void __saphir_read_controls(Controls *controls) {
    read_threads("OMP_NUM_THREADS");
    int is_nested = listed_threads[1] || __saphir_variable_is("OMP_NESTED", "true");
    *controls = (Controls){
        .threads = listed_threads[0],
        .thread_limit = INT_MAX,
        .most_active_levels = is_nested ? INT_MAX : 1,
        .is_dynamic = __saphir_variable_is("OMP_DYNAMIC", "true"),
        .schedule = STATIC,
    };
    read_number("OMP_THREAD_LIMIT", 1, &controls->thread_limit);
    read_number("OMP_MAX_ACTIVE_LEVELS", 0, &controls->most_active_levels);
    read_number("OMP_DEFAULT_DEVICE", 0, &controls->device);
    read_schedule("OMP_SCHEDULE", controls);
    read_stack_size("OMP_STACKSIZE");
}

HIDDEN int __saphir_threads_at_level(int level) {
    return level < MOST_LEVELS ? listed_threads[level] : 0;
}

HIDDEN size_t __saphir_stack_size(void) { return stack_size; }
