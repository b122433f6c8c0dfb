/* Arrays that know their length. With -DCHECKED, every access through AT tests its index. */
#include "../kernels/kernel.h"

#ifdef CHECKED
static inline size_t checked(size_t index, size_t length) {
    if (index >= length)
        abort();
    return index;
}
#define AT(array, length, index) (array)[checked(index, length)]
#else
#define AT(array, length, index) (array)[(void)(length), (index)]
#endif
