/* Round trips through each of Zstandard's strategies, from the fastest to the most thorough. */
#include "corpus.h"
#include "zstd.h"

enum { SIZE = 4 << 20 };

static const struct {
    int level, size, rounds;
} plan[] = {{-2, SIZE, 6},    {1, SIZE, 6},     {3, SIZE, 6},      {5, SIZE, 2},     {7, SIZE, 1},
            {10, SIZE / 2, 1}, {13, SIZE / 8, 1}, {16, SIZE / 8, 1}, {19, SIZE / 16, 1}};

int main(void) {
    char *text = make_corpus(SIZE), *packed = allocate(2, SIZE), *unpacked = allocate(1, SIZE);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    for (size_t step = 0; step < sizeof plan / sizeof *plan; step++) {
        size_t wanted = plan[step].size;
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, plan[step].level);
        for (int round = 0; round < SCALED(plan[step].rounds); round++) {
            size_t size = ZSTD_compress2(context, packed, 2 * SIZE, text, wanted);
            require(!ZSTD_isError(size), "cannot compress");
            record_bytes(packed, size);
            for (int i = 0; i < 2; i++)
                require(ZSTD_decompress(unpacked, SIZE, packed, size) == wanted, "cannot decompress");
            require(memcmp(text, unpacked, wanted) == 0, "the text differs");
        }
    }
    ZSTD_freeCCtx(context);
    return report();
}
