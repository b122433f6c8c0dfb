/* SSE4.2, which programs expect of <smmintrin.h> too. */
#include <smmintrin.h>
