#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>

#include "../../programs/language/check.h"

constexpr int SIZE = 1'000;
static_assert(SIZE == 0b11'1110'1000 && alignof(bool) == 1);
enum small : unsigned char;
enum small : unsigned char { LOW, HIGH [[deprecated]] = 255 };
struct [[gnu::packed]] tight { char c; [[maybe_unused]] int i; };
static thread_local bool flag = true;
[[nodiscard("why")]] static int first(...)
{
    va_list list;
    va_start(list);
    return va_arg(list, int);
}
static int ignore(int, int x [[maybe_unused]]) [[unsequenced]] { return x; }

int main()
{
    auto wide = 1L;
    static auto half = 0.5f;
    constexpr auto two = 2u;
    const volatile int fixed = 0;
    typeof_unqual(fixed) free = 1;
    CHECK(HAS_TYPE(wide, long) && HAS_TYPE(half, float) && HAS_TYPE(&free, int *));
    CHECK(HAS_TYPE(true, bool) && HAS_TYPE(nullptr, nullptr_t) && !HAS_TYPE(nullptr, void *));
    CHECK(HAS_TYPE(LOW, unsigned char) && HAS_TYPE(u8'a', unsigned char) && sizeof(struct tight) == 5);
    int *pointer = nullptr, zeros[OPAQUE(3)] = {};
    CHECK(pointer == nullptr && !zeros[2] && flag && first(4, 5) == 4 && ignore(1, 2) == 2);
    CHECK(ckd_add(&free, 2147483647, 1));
    switch (OPAQUE(2)) {
    case two:
        int declared = 3;
        CHECK(declared == 3);
        [[fallthrough]];
    default:
    }
    return failures;
}
