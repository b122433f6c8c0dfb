/* Plays chess against itself by alpha-beta search on a 0x88 board, until a king is taken. */
#include "../common.h"

enum { PLIES = SCALED(100), DEPTH = SHRINK > 1 ? 3 : 5, MOST_MOVES = 256, WON = 20000 };
enum { EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, KIND = 7, BLACK = 8 };

typedef struct {
    uint8_t from, to;
    int16_t promise;
} Move;

static const int worth[] = {0, 100, 300, 320, 500, 900, WON};
static const int8_t steps[][9] = {
    [KNIGHT] = {14, 18, 31, 33, -14, -18, -31, -33}, [BISHOP] = {15, 17, -15, -17},
    [ROOK] = {1, 16, -1, -16},                       [QUEEN] = {1, 15, 16, 17, -1, -15, -16, -17},
    [KING] = {1, 15, 16, 17, -1, -15, -16, -17},
};
static uint8_t board[128];
static Move chosen;

static int centrality(int square) {
    return 14 - abs(2 * (square & 7) - 7) - abs(2 * (square >> 4) - 7);
}

static int is_enemy(int square, int side) {
    return !(square & 0x88) && board[square] && (board[square] & BLACK) != side;
}

static Move *add(Move *out, int from, int to) {
    *out = (Move){from, to, worth[board[to] & KIND] + centrality(to) - centrality(from)};
    return out + 1;
}

static Move *generate(Move *out, int side) {
    for (int from = 0; from < 128; from = (from + 9) & ~8) {
        int kind = board[from] & KIND;
        if (kind == EMPTY || (board[from] & BLACK) != side)
            continue;
        if (kind == PAWN) {
            int ahead = from + (side ? -16 : 16);
            if (!(ahead & 0x88) && !board[ahead])
                out = add(out, from, ahead);
            for (int to = ahead - 1; to <= ahead + 1; to += 2)
                if (is_enemy(to, side))
                    out = add(out, from, to);
            continue;
        }
        for (const int8_t *step = steps[kind]; *step; step++)
            for (int to = from + *step; !(to & 0x88); to += *step) {
                if (!board[to] || is_enemy(to, side))
                    out = add(out, from, to);
                if (board[to] || kind == KNIGHT || kind == KING)
                    break;
            }
    }
    return out;
}

static void bring_best_first(Move *first, Move *end) {
    Move *best = first;
    for (Move *move = first + 1; move < end; move++)
        if (move->promise > best->promise)
            best = move;
    Move other = *first;
    *first = *best;
    *best = other;
}

static int search(int side, int depth, int score, int alpha, int beta) {
    if (depth == 0 || score < -WON / 2)
        return score;
    Move moves[MOST_MOVES], *end = generate(moves, side);
    for (Move *move = moves; move < end && alpha < beta; move++) {
        bring_best_first(move, end);
        uint8_t piece = board[move->from], taken = board[move->to];
        board[move->to] = piece;
        board[move->from] = EMPTY;
        int result = -search(side ^ BLACK, depth - 1, -score - move->promise, -beta, -alpha);
        board[move->from] = piece;
        board[move->to] = taken;
        if (result > alpha) {
            alpha = result;
            if (depth == DEPTH)
                chosen = *move;
        }
    }
    return alpha;
}

static void set_up(void) {
    static const uint8_t officers[] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};
    memset(board, EMPTY, sizeof board);
    for (int file = 0; file < 8; file++) {
        board[0x00 + file] = officers[file];
        board[0x10 + file] = PAWN;
        board[0x60 + file] = PAWN | BLACK;
        board[0x70 + file] = officers[file] | BLACK;
    }
}

int main(void) {
    set_up();
    for (int ply = 0; ply < PLIES; ply++) {
        record((uint64_t)search(ply % 2 * BLACK, DEPTH, 0, -3 * WON, 3 * WON));
        int taken = board[chosen.to] & KIND;
        board[chosen.to] = board[chosen.from];
        board[chosen.from] = EMPTY;
        if (taken == KING)
            set_up();
    }
    return report();
}
