/* AES and carry-less multiplication. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _mm_aesenc_si128(a, b) __mm_binary(__m128i, __v2di, "aesenc", a, b)
#define _mm_aesenclast_si128(a, b) __mm_binary(__m128i, __v2di, "aesenclast", a, b)
#define _mm_aesdec_si128(a, b) __mm_binary(__m128i, __v2di, "aesdec", a, b)
#define _mm_aesdeclast_si128(a, b) __mm_binary(__m128i, __v2di, "aesdeclast", a, b)
#define _mm_aesimc_si128(a) __mm_unary(__m128i, __v2di, "aesimc", a)
#define _mm_aeskeygenassist_si128(a, imm) \
  ((__m128i)__builtin_ir("aeskeygenassist", (__v2di)(a), (int)(imm)))
#define _mm_clmulepi64_si128(a, b, imm) __mm_with_imm(__m128i, __v2di, "pclmulqdq", a, b, imm)

#endif
