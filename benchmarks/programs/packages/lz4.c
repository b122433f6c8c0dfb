/* Round trips through LZ4's fast, thorough and framed formats. */
#include "corpus.h"
#include "lz4.h"
#include "lz4frame.h"
#include "lz4hc.h"

enum { SIZE = 4 << 20 };

static void check_block(const char *text, const char *packed, int size, char *unpacked) {
    record_bytes(packed, size);
    for (int i = 0; i < 4; i++)
        require(LZ4_decompress_safe(packed, unpacked, size, SIZE) == SIZE, "a block is damaged");
    require(memcmp(text, unpacked, SIZE) == 0, "a block differs");
}

static void check_frame(const char *text, char *packed, size_t room, char *unpacked) {
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    size_t size = LZ4F_compressFrame(packed, room, text, SIZE, &preferences), written = SIZE;
    LZ4F_dctx *context;
    require(!LZ4F_isError(size), "cannot make a frame");
    record_bytes(packed, size);
    LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    require(LZ4F_decompress(context, unpacked, &written, packed, &size, NULL) == 0, "bad frame");
    require(written == SIZE && memcmp(text, unpacked, SIZE) == 0, "a frame differs");
    LZ4F_freeDecompressionContext(context);
}

int main(void) {
    char *text = make_corpus(SIZE), *packed = allocate(2, SIZE), *unpacked = allocate(1, SIZE);
    for (int round = 0; round < SCALED(16); round++) {
        check_block(text, packed, LZ4_compress_fast(text, packed, SIZE, 2 * SIZE, 1 + round % 4), unpacked);
        check_frame(text, packed, 2 * SIZE, unpacked);
    }
    for (int level = 3; level <= 9; level += 3)
        check_block(text, packed, LZ4_compress_HC(text, packed, SIZE, 2 * SIZE, level), unpacked);
    return report();
}
