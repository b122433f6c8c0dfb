/* SSSE3. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#define _mm_abs_epi8(a) __mm_unary(__m128i, __v16qi, "abs", a)
#define _mm_abs_epi16(a) __mm_unary(__m128i, __v8hi, "abs", a)
#define _mm_abs_epi32(a) __mm_unary(__m128i, __v4si, "abs", a)
#define _mm_hadd_epi16(a, b) __mm_binary(__m128i, __v8hi, "phaddw", a, b)
#define _mm_hadd_epi32(a, b) __mm_binary(__m128i, __v4si, "phaddd", a, b)
#define _mm_hadds_epi16(a, b) __mm_binary(__m128i, __v8hi, "phaddsw", a, b)
#define _mm_hsub_epi16(a, b) __mm_binary(__m128i, __v8hi, "phsubw", a, b)
#define _mm_hsub_epi32(a, b) __mm_binary(__m128i, __v4si, "phsubd", a, b)
#define _mm_hsubs_epi16(a, b) __mm_binary(__m128i, __v8hi, "phsubsw", a, b)
#define _mm_maddubs_epi16(a, b) __mm_binary(__m128i, __v16qi, "pmaddubsw", a, b)
#define _mm_mulhrs_epi16(a, b) __mm_binary(__m128i, __v8hi, "pmulhrsw", a, b)
#define _mm_sign_epi8(a, b) __mm_binary(__m128i, __v16qi, "psignb", a, b)
#define _mm_sign_epi16(a, b) __mm_binary(__m128i, __v8hi, "psignw", a, b)
#define _mm_sign_epi32(a, b) __mm_binary(__m128i, __v4si, "psignd", a, b)
#define _mm_shuffle_epi8(a, b) __mm_binary(__m128i, __v16qi, "pshufb", a, b)
#define _mm_alignr_epi8(a, b, imm) __mm_alignr(__m128i, __v16qi, 16, a, b, imm)

#endif
