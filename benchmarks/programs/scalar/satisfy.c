/* Decides random Boolean formulas by backtracking, with two watched literals in each clause. */
#include "../common.h"

enum { VARIABLES = SHRINK > 1 ? 60 : 100, CLAUSES = VARIABLES * 43 / 10, ROUNDS = SCALED(300) };
enum { UNSET, TRUE, FALSE };

/* Literal 2v is the variable v, and 2v + 1 its negation. */
typedef struct {
    int literals[3];
} Clause;

typedef struct {
    Clause **items;
    int count, capacity;
} List;

typedef struct {
    Clause clauses[CLAUSES];
    List watchers[2 * VARIABLES];
    char values[2 * VARIABLES];
    float activity[2 * VARIABLES];
    int trail[VARIABLES], assigned, examined;
    long conflicts;
} Solver;

static void append(List *list, Clause *clause) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = realloc(list->items, list->capacity * sizeof *list->items);
        require(list->items != NULL, "out of memory");
    }
    list->items[list->count++] = clause;
}

static void assign(Solver *solver, int literal) {
    solver->values[literal] = TRUE;
    solver->values[literal ^ 1] = FALSE;
    solver->trail[solver->assigned++] = literal;
}

/* Returns a clause that has become false, if there is one. */
static Clause *propagate(Solver *solver) {
    while (solver->examined < solver->assigned) {
        int lost = solver->trail[solver->examined++] ^ 1;
        List *list = &solver->watchers[lost];
        for (int i = 0; i < list->count; i++) {
            Clause *clause = list->items[i];
            int *literals = clause->literals, other = literals[0] ^ literals[1] ^ lost;
            if (solver->values[other] == TRUE)
                continue;
            if (solver->values[literals[2]] != FALSE) {
                *clause = (Clause){{other, literals[2], lost}};
                append(&solver->watchers[literals[1]], clause);
                list->items[i--] = list->items[--list->count];
            } else if (solver->values[other] == FALSE) {
                return clause;
            } else {
                assign(solver, other);
            }
        }
    }
    return NULL;
}

static int most_active(const Solver *solver) {
    int best = -1;
    for (int literal = 0; literal < 2 * VARIABLES; literal++)
        if (solver->values[literal] == UNSET)
            if (best < 0 || solver->activity[literal] > solver->activity[best])
                best = literal;
    return best;
}

static int solve(Solver *solver) {
    const Clause *conflict = propagate(solver);
    if (conflict) {
        solver->conflicts++;
        for (int i = 0; i < 3; i++)
            solver->activity[conflict->literals[i]] += 0.125f;
        return 0;
    }
    int literal = most_active(solver), mark = solver->assigned;
    if (literal < 0)
        return 1;
    for (int flip = 0; flip < 2; flip++) {
        assign(solver, literal ^ flip);
        if (solve(solver))
            return 1;
        while (solver->assigned > mark) {
            int undone = solver->trail[--solver->assigned];
            solver->values[undone] = solver->values[undone ^ 1] = UNSET;
        }
        solver->examined = mark;
    }
    return 0;
}

static Clause random_clause(void) {
    for (;;) {
        int a = random_below(2 * VARIABLES), b = random_below(2 * VARIABLES);
        int c = random_below(2 * VARIABLES);
        if (a / 2 != b / 2 && b / 2 != c / 2 && a / 2 != c / 2)
            return (Clause){{a, b, c}};
    }
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        Solver *solver = allocate(1, sizeof *solver);
        for (Clause *clause = solver->clauses; clause < solver->clauses + CLAUSES; clause++) {
            *clause = random_clause();
            for (int i = 0; i < 3; i++)
                solver->activity[clause->literals[i]]++;
            for (int i = 0; i < 2; i++)
                append(&solver->watchers[clause->literals[i]], clause);
        }
        record((uint64_t)solve(solver));
        record((uint64_t)solver->conflicts);
        for (int literal = 0; literal < 2 * VARIABLES; literal++)
            free(solver->watchers[literal].items);
        free(solver);
    }
    return report();
}
