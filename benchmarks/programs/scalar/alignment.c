/* Aligns mutated DNA by dynamic programming with affine gaps, and traces each alignment back. */
#include "../common.h"

enum { LENGTH = 500, PAIRS = SCALED(700), MATCH = 2, MISMATCH = -3, OPEN = -5, EXTEND = -1 };
enum { IMPOSSIBLE = -1000000 };

static int scores[2 * LENGTH + 1][LENGTH + 1];

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int similarity(char a, char b) {
    return a == b ? MATCH : MISMATCH;
}

static int align(const char *a, int rows, const char *b, int columns) {
    int gaps_above[LENGTH + 1];
    for (int j = 1; j <= columns; j++) {
        scores[0][j] = OPEN + (j - 1) * EXTEND;
        gaps_above[j] = IMPOSSIBLE;
    }
    for (int i = 1; i <= rows; i++) {
        int gap_left = IMPOSSIBLE;
        scores[i][0] = OPEN + (i - 1) * EXTEND;
        for (int j = 1; j <= columns; j++) {
            gap_left = larger(gap_left + EXTEND, scores[i][j - 1] + OPEN);
            gaps_above[j] = larger(gaps_above[j] + EXTEND, scores[i - 1][j] + OPEN);
            int paired = scores[i - 1][j - 1] + similarity(a[i - 1], b[j - 1]);
            scores[i][j] = larger(paired, larger(gap_left, gaps_above[j]));
        }
    }
    return scores[rows][columns];
}

static int count_matches(const char *a, int i, const char *b, int j) {
    int matches = 0;
    while (i > 0 && j > 0) {
        if (scores[i][j] == scores[i - 1][j - 1] + similarity(a[i - 1], b[j - 1])) {
            matches += a[--i] == b[--j];
            continue;
        }
        for (int gap = 1, cost = OPEN;; gap++, cost += EXTEND) {
            if (gap <= i && scores[i][j] == scores[i - gap][j] + cost) {
                i -= gap;
                break;
            }
            if (gap <= j && scores[i][j] == scores[i][j - gap] + cost) {
                j -= gap;
                break;
            }
        }
    }
    return matches;
}

static char random_base(void) {
    return "ACGT"[random_below(4)];
}

int main(void) {
    char original[LENGTH], mutant[2 * LENGTH];
    for (int pair = 0; pair < PAIRS; pair++) {
        int columns = LENGTH - random_below(50), rows = 0;
        for (int j = 0; j < columns; j++) {
            int change = random_below(30);
            original[j] = random_base();
            if (change != 0)
                mutant[rows++] = change < 4 ? random_base() : original[j];
            if (change == 4)
                mutant[rows++] = random_base();
        }
        record((uint64_t)align(mutant, rows, original, columns));
        record((uint64_t)count_matches(mutant, rows, original, columns));
    }
    return report();
}
