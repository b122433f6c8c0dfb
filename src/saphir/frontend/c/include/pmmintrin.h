/* SSE3. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _mm_addsub_ps(a, b) __mm_binary(__m128, __v4sf, "addsubps", a, b)
#define _mm_addsub_pd(a, b) __mm_binary(__m128d, __v2df, "addsubpd", a, b)
#define _mm_hadd_ps(a, b) __mm_binary(__m128, __v4sf, "haddps", a, b)
#define _mm_hadd_pd(a, b) __mm_binary(__m128d, __v2df, "haddpd", a, b)
#define _mm_hsub_ps(a, b) __mm_binary(__m128, __v4sf, "hsubps", a, b)
#define _mm_hsub_pd(a, b) __mm_binary(__m128d, __v2df, "hsubpd", a, b)
#define _mm_moveldup_ps(a) __mm_permute(__m128, __v4sf, 4, __mm_pairs, 0, a)
#define _mm_movehdup_ps(a) __mm_permute(__m128, __v4sf, 4, __mm_pairs, 1, a)
#define _mm_movedup_pd(a) __mm_permute(__m128d, __v2df, 2, __mm_same, 0, a)
#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128

#define _MM_DENORMALS_ZERO_OFF 0x00
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(x) __mm_set_field(_MM_DENORMALS_ZERO_MASK, x)

#endif
