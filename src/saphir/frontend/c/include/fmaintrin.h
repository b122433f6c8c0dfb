/* Fused multiplication and addition. Programs include <immintrin.h>. */
#ifndef _FMAINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED

#include <avxintrin.h>

/* s and t are the signs of the product and of the addend. */
#define __mm_fma(T, s, t, a, b, c) __builtin_ir("fma", s(T)(a), (T)(b), t(T)(c))
#define __mm_fma_lowest(T, s, t, a, b, c) __mm_with(T, a, \
  __mm_insert(T, T, __mm_x, __builtin_ir("fma", s __mm_x[0], ((T)(b))[0], t((T)(c))[0]), 0))
/* Negates the even lanes if `blend` is 0x55, and the odd ones if it is 0xAA. */
#define __mm_negate(T, N, blend, c) \
  __mm_with(T, c, __mm_pick(T, T, N, __mm_blend, blend, __mm_x, -__mm_x))

#define _mm_fmadd_ps(a, b, c) __mm_fma(__m128, +, +, a, b, c)
#define _mm_fmsub_ps(a, b, c) __mm_fma(__m128, +, -, a, b, c)
#define _mm_fnmadd_ps(a, b, c) __mm_fma(__m128, -, +, a, b, c)
#define _mm_fnmsub_ps(a, b, c) __mm_fma(__m128, -, -, a, b, c)
#define _mm_fmaddsub_ps(a, b, c) _mm_fmadd_ps(a, b, __mm_negate(__m128, 4, 0x55, c))
#define _mm_fmsubadd_ps(a, b, c) _mm_fmadd_ps(a, b, __mm_negate(__m128, 4, 0xAA, c))
#define _mm_fmadd_pd(a, b, c) __mm_fma(__m128d, +, +, a, b, c)
#define _mm_fmsub_pd(a, b, c) __mm_fma(__m128d, +, -, a, b, c)
#define _mm_fnmadd_pd(a, b, c) __mm_fma(__m128d, -, +, a, b, c)
#define _mm_fnmsub_pd(a, b, c) __mm_fma(__m128d, -, -, a, b, c)
#define _mm_fmaddsub_pd(a, b, c) _mm_fmadd_pd(a, b, __mm_negate(__m128d, 2, 0x55, c))
#define _mm_fmsubadd_pd(a, b, c) _mm_fmadd_pd(a, b, __mm_negate(__m128d, 2, 0xAA, c))
#define _mm256_fmadd_ps(a, b, c) __mm_fma(__m256, +, +, a, b, c)
#define _mm256_fmsub_ps(a, b, c) __mm_fma(__m256, +, -, a, b, c)
#define _mm256_fnmadd_ps(a, b, c) __mm_fma(__m256, -, +, a, b, c)
#define _mm256_fnmsub_ps(a, b, c) __mm_fma(__m256, -, -, a, b, c)
#define _mm256_fmaddsub_ps(a, b, c) _mm256_fmadd_ps(a, b, __mm_negate(__m256, 8, 0x55, c))
#define _mm256_fmsubadd_ps(a, b, c) _mm256_fmadd_ps(a, b, __mm_negate(__m256, 8, 0xAA, c))
#define _mm256_fmadd_pd(a, b, c) __mm_fma(__m256d, +, +, a, b, c)
#define _mm256_fmsub_pd(a, b, c) __mm_fma(__m256d, +, -, a, b, c)
#define _mm256_fnmadd_pd(a, b, c) __mm_fma(__m256d, -, +, a, b, c)
#define _mm256_fnmsub_pd(a, b, c) __mm_fma(__m256d, -, -, a, b, c)
#define _mm256_fmaddsub_pd(a, b, c) _mm256_fmadd_pd(a, b, __mm_negate(__m256d, 4, 0x55, c))
#define _mm256_fmsubadd_pd(a, b, c) _mm256_fmadd_pd(a, b, __mm_negate(__m256d, 4, 0xAA, c))
#define _mm_fmadd_ss(a, b, c) __mm_fma_lowest(__m128, +, +, a, b, c)
#define _mm_fmsub_ss(a, b, c) __mm_fma_lowest(__m128, +, -, a, b, c)
#define _mm_fnmadd_ss(a, b, c) __mm_fma_lowest(__m128, -, +, a, b, c)
#define _mm_fnmsub_ss(a, b, c) __mm_fma_lowest(__m128, -, -, a, b, c)
#define _mm_fmadd_sd(a, b, c) __mm_fma_lowest(__m128d, +, +, a, b, c)
#define _mm_fmsub_sd(a, b, c) __mm_fma_lowest(__m128d, +, -, a, b, c)
#define _mm_fnmadd_sd(a, b, c) __mm_fma_lowest(__m128d, -, +, a, b, c)
#define _mm_fnmsub_sd(a, b, c) __mm_fma_lowest(__m128d, -, -, a, b, c)

#endif
