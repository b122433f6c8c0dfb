/* A stack machine that dispatches with a switch. It runs Fibonacci, Collatz and a sieve. */
#include "../common.h"

enum { ROUNDS = SCALED(12) };

enum Opcode {
    PUSH, GET, SET, LOAD, STORE, ADD, SUBTRACT, MULTIPLY, HALVE, AND, LESS,
    JUMP, JUMP_IF_ZERO, CALL, RETURN
};

typedef struct {
    const int *resume;
    long *locals;
} Frame;

static int code[256], length;
static long heap[200000];

static long execute(int entry, long argument) {
    long stack[1024] = {argument}, *locals = stack, *top = stack + 4;
    Frame frames[128], *frame = frames;
    const int *pc = code + entry;
    for (;;) {
        switch (*pc++) {
        case PUSH: *top++ = *pc++; break;
        case GET: *top++ = locals[*pc++]; break;
        case SET: locals[*pc++] = *--top; break;
        case LOAD: top[-1] = heap[top[-1]]; break;
        case STORE: top -= 2; heap[top[0]] = top[1]; break;
        case ADD: top--; top[-1] += *top; break;
        case SUBTRACT: top--; top[-1] -= *top; break;
        case MULTIPLY: top--; top[-1] *= *top; break;
        case HALVE: top[-1] /= 2; break;
        case AND: top--; top[-1] &= *top; break;
        case LESS: top--; top[-1] = top[-1] < *top; break;
        case JUMP: pc = code + *pc; break;
        case JUMP_IF_ZERO: pc = *--top ? pc + 1 : code + *pc; break;
        case CALL:
            *frame++ = (Frame){pc + 1, locals};
            locals = top - 1;
            top += 3;
            pc = code + *pc;
            break;
        case RETURN:
            if (frame == frames)
                return top[-1];
            locals[0] = top[-1];
            top = locals + 1;
            frame--;
            locals = frame->locals;
            pc = frame->resume;
            break;
        default: require(0, "unknown opcode");
        }
    }
}

/* Appends code, and returns the place of its last word, so that a jump there can be patched. */
static int emit(const int *words, size_t size) {
    memcpy(code + length, words, size);
    length += (int)(size / sizeof *words);
    return length - 1;
}

#define EMIT(...) emit((int[]){__VA_ARGS__}, sizeof (int[]){__VA_ARGS__})
#define INCREASE(local, ...) GET, local, __VA_ARGS__, ADD, SET, local

static int assemble_fibonacci(void) {
    int entry = length;
    int large = EMIT(GET, 0, PUSH, 2, LESS, JUMP_IF_ZERO, 0);
    code[large] = EMIT(GET, 0, RETURN) + 1;
    EMIT(GET, 0, PUSH, 1, SUBTRACT, CALL, entry);
    EMIT(GET, 0, PUSH, 2, SUBTRACT, CALL, entry, ADD, RETURN);
    return entry;
}

static int assemble_collatz(void) {
    int entry = length;
    int loop = EMIT(PUSH, 0, SET, 1) + 1;
    int done = EMIT(PUSH, 1, GET, 0, LESS, JUMP_IF_ZERO, 0);
    int even = EMIT(INCREASE(1, PUSH, 1), GET, 0, PUSH, 1, AND, JUMP_IF_ZERO, 0);
    code[even] = EMIT(GET, 0, PUSH, 3, MULTIPLY, PUSH, 1, ADD, SET, 0, JUMP, loop) + 1;
    code[done] = EMIT(GET, 0, HALVE, SET, 0, JUMP, loop) + 1;
    EMIT(GET, 1, RETURN);
    return entry;
}

static int assemble_sieve(void) {
    int entry = length;
    int outer = EMIT(PUSH, 1, SET, 1, PUSH, 0, SET, 3) + 1;
    int done = EMIT(INCREASE(1, PUSH, 1), GET, 1, GET, 0, LESS, JUMP_IF_ZERO, 0);
    EMIT(GET, 1, LOAD, PUSH, 1, LESS, JUMP_IF_ZERO, outer);
    int inner = EMIT(INCREASE(3, PUSH, 1), GET, 1, GET, 1, MULTIPLY, SET, 2) + 1;
    EMIT(GET, 2, GET, 0, LESS, JUMP_IF_ZERO, outer);
    code[done] = EMIT(GET, 2, PUSH, 1, STORE, INCREASE(2, GET, 1), JUMP, inner) + 1;
    EMIT(GET, 3, RETURN);
    return entry;
}

int main(void) {
    int fibonacci = assemble_fibonacci();
    int collatz = assemble_collatz();
    int sieve = assemble_sieve();
    for (int round = 0; round < ROUNDS; round++) {
        require(execute(fibonacci, SHRINK > 1 ? 20 : 27) == (SHRINK > 1 ? 6765 : 196418),
                "wrong Fibonacci number");
        for (int i = 0; i < SCALED(4000); i++)
            record((uint64_t)execute(collatz, 1 + random_below(100000)));
        memset(heap, 0, sizeof heap);
        require(execute(sieve, EASED(200000)) == (SHRINK > 1 ? 2762 : 17984),
                "wrong count of primes");
    }
    return report();
}
