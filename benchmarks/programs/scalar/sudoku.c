/* Makes Sudoku puzzles by backtracking: removes each clue that a unique solution can do without. */
#include "../common.h"

enum { PUZZLES = SCALED(200), CELLS = 81, ALL_DIGITS = 0x3fe };

typedef struct {
    unsigned char digits[CELLS];
    unsigned short rows[9], columns[9], boxes[9];
} Grid;

static int box_of(int cell) {
    return cell / 27 * 3 + cell % 9 / 3;
}

static void toggle(Grid *grid, int cell, int digit) {
    grid->digits[cell] ^= digit;
    grid->rows[cell / 9] ^= 1 << digit;
    grid->columns[cell % 9] ^= 1 << digit;
    grid->boxes[box_of(cell)] ^= 1 << digit;
}

static unsigned candidates(const Grid *grid, int cell) {
    unsigned taken = grid->rows[cell / 9] | grid->columns[cell % 9] | grid->boxes[box_of(cell)];
    return ALL_DIGITS & ~taken;
}

static int count_bits(unsigned bits) {
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static int tightest_cell(const Grid *grid) {
    int best = -1, fewest = 10;
    for (int cell = 0; cell < CELLS && fewest > 1; cell++) {
        if (grid->digits[cell])
            continue;
        int count = count_bits(candidates(grid, cell));
        if (count < fewest) {
            fewest = count;
            best = cell;
        }
    }
    return best;
}

static int count_solutions(Grid *grid, int enough) {
    int cell = tightest_cell(grid), found = 0;
    if (cell < 0)
        return 1;
    unsigned choices = candidates(grid, cell);
    for (int digit = 1; digit <= 9 && found < enough; digit++) {
        if (choices >> digit & 1) {
            toggle(grid, cell, digit);
            found += count_solutions(grid, enough - found);
            toggle(grid, cell, digit);
        }
    }
    return found;
}

static int fill(Grid *grid, int cell) {
    if (cell == CELLS)
        return 1;
    for (int i = 0, start = random_below(9); i < 9; i++) {
        int digit = 1 + (start + i) % 9;
        if (candidates(grid, cell) >> digit & 1) {
            toggle(grid, cell, digit);
            if (fill(grid, cell + 1))
                return 1;
            toggle(grid, cell, digit);
        }
    }
    return 0;
}

int main(void) {
    for (int puzzle = 0; puzzle < PUZZLES; puzzle++) {
        Grid grid = {0};
        require(fill(&grid, 0), "an empty grid has no solution");
        for (int i = 0; i < CELLS; i++) {
            int cell = (puzzle + 31 * i) % CELLS, digit = grid.digits[cell];
            toggle(&grid, cell, digit);
            if (count_solutions(&grid, 2) > 1)
                toggle(&grid, cell, digit);
            record(grid.digits[cell]);
        }
    }
    return report();
}
