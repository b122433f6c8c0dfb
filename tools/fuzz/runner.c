/* Calls machine code that it is sent, and answers with what each call did. See runner.py.

   It runs as a process of its own, under qemu if the code is for another machine. A fault or an
   endless loop ends only the call. Each buffer touches pages that cannot be accessed. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

typedef uint64_t word;

enum { FIND, LOAD, CALL };
enum { RETURNED = 0, STOPPED = 100 };
enum { BUFFERS = 3, ARGUMENTS = 6, ROOM = 1 << 17, PITCH = 1 << 21, IMAGE = 1 << 24 };

static char *image, *first_image, *rooms;
static word image_size, variables;
static sigjmp_buf escape;
static word result, trace;

void observe(unsigned number) { trace = trace * 1000003 + number + 1; }
void fail(unsigned code) { result = code; siglongjmp(escape, STOPPED); }
void stop(unsigned code) { if (!code) fail(code); }

static void on_signal(int number) { siglongjmp(escape, number); }
static void get(void *to, size_t size) { if (fread(to, 1, size, stdin) != size) exit(0); }
static word get_word(void) { word w; get(&w, sizeof w); return w; }
static void put_word(word w) { fwrite(&w, sizeof w, 1, stdout); }

static void set_timer(word milliseconds) {
    struct itimerval timer = {{0, 0}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static word microseconds_since_last_asked(void) {
    static clock_t last;
    clock_t before = last;
    return (last = clock()) - before;
}

/* A path replaces the library that is open. */
static void find(void) {
    static void *library;
    char path[4096] = "", name[256] = "";
    get(path, get_word());
    get(name, get_word());
    if (*path) {
        if (library) dlclose(library);
        library = dlopen(path, RTLD_NOW);
    }
    put_word((word)dlsym(*path ? library : RTLD_DEFAULT, name));
}

static void load(void) {
    image_size = get_word();
    variables = get_word();
    first_image = realloc(first_image, image_size);
    get(first_image, image_size);
    /* Fresh pages, so that qemu forgets what it has translated. */
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    mmap(image, image_size, PROT_READ | PROT_WRITE, flags, -1, 0);
    memcpy(image, first_image, image_size);
    mprotect(image, variables, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(image, image + variables);
}

static void call(void) {
    static struct {
        word entry, milliseconds, returns_double, watched, watched_size, at_end, sizes[BUFFERS];
        struct { word buffer, number; } arguments[ARGUMENTS]; /* Buffers count from 1. */
    } c;
    static char *starts[1 + BUFFERS];
    get(&c, sizeof c);
    for (int i = 0; i < BUFFERS; i++) {
        starts[1 + i] = rooms + i * PITCH + (c.at_end ? ROOM - c.sizes[i] : 0);
        get(starts[1 + i], c.sizes[i]);
    }
    word a[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        a[i] = (word)starts[c.arguments[i].buffer] + c.arguments[i].number;
    memcpy(image + variables, first_image + variables, image_size - variables);
    result = trace = 0;
    feclearexcept(FE_INVALID);
    int status = sigsetjmp(escape, 1);
    if (status == RETURNED) {
        set_timer(c.milliseconds);
        if (c.returns_double) {
            double number = ((double (*)())c.entry)(a[0], a[1], a[2], a[3], a[4], a[5]);
            memcpy(&result, &number, sizeof result);
        } else
            result = ((word (*)())c.entry)(a[0], a[1], a[2], a[3], a[4], a[5]);
    }
    set_timer(0);
    put_word(status);
    put_word(fetestexcept(FE_INVALID));
    put_word(result);
    put_word(trace);
    put_word(microseconds_since_last_asked());
    for (int i = 0; i < BUFFERS; i++) fwrite(starts[1 + i], 1, c.sizes[i], stdout);
    if (c.watched_size) fwrite((void *)c.watched, 1, c.watched_size, stdout);
}

int main(void) {
    static char signal_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, 0);

    /* Far from everything else, which a wild index then misses. */
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    rooms = mmap((void *)(1ul << 38), (1 + BUFFERS) * PITCH, PROT_NONE, flags, -1, 0);
    rooms += PITCH;
    for (int i = 0; i < BUFFERS; i++) mprotect(rooms + i * PITCH, ROOM, PROT_READ | PROT_WRITE);
    image = mmap(NULL, IMAGE, PROT_NONE, flags, -1, 0);
    put_word((word)image);
    for (;;) {
        fflush(stdout);
        word request = get_word();
        (request == FIND ? find : request == LOAD ? load : call)();
    }
}
