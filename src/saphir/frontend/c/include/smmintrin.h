/* SSE4.1 and SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12

#define _mm_round_ps(a, imm) ((__m128)__builtin_ir("roundps", (__v4sf)(a), (int)(imm)))
#define _mm_round_pd(a, imm) ((__m128d)__builtin_ir("roundpd", (__v2df)(a), (int)(imm)))
#define _mm_floor_ps(a) __mm_unary(__m128, __v4sf, "ffloor", a)
#define _mm_floor_pd(a) __mm_unary(__m128d, __v2df, "ffloor", a)
#define _mm_ceil_ps(a) __mm_unary(__m128, __v4sf, "fceil", a)
#define _mm_ceil_pd(a) __mm_unary(__m128d, __v2df, "fceil", a)
#define _mm_round_ss(a, b, imm) _mm_move_ss(a, _mm_round_ps(b, imm))
#define _mm_round_sd(a, b, imm) _mm_move_sd(a, _mm_round_pd(b, imm))
#define _mm_floor_ss(a, b) _mm_move_ss(a, _mm_floor_ps(b))
#define _mm_floor_sd(a, b) _mm_move_sd(a, _mm_floor_pd(b))
#define _mm_ceil_ss(a, b) _mm_move_ss(a, _mm_ceil_ps(b))
#define _mm_ceil_sd(a, b) _mm_move_sd(a, _mm_ceil_pd(b))
#define _mm_dp_ps(a, b, imm) __mm_with_imm(__m128, __v4sf, "dpps", a, b, imm)
#define _mm_dp_pd(a, b, imm) __mm_with_imm(__m128d, __v2df, "dppd", a, b, imm)

#define _mm_min_epi8(a, b) __mm_binary(__m128i, __v16qi, "smin", a, b)
#define _mm_max_epi8(a, b) __mm_binary(__m128i, __v16qi, "smax", a, b)
#define _mm_min_epu16(a, b) __mm_binary(__m128i, __v8hi, "umin", a, b)
#define _mm_max_epu16(a, b) __mm_binary(__m128i, __v8hi, "umax", a, b)
#define _mm_min_epi32(a, b) __mm_binary(__m128i, __v4si, "smin", a, b)
#define _mm_max_epi32(a, b) __mm_binary(__m128i, __v4si, "smax", a, b)
#define _mm_min_epu32(a, b) __mm_binary(__m128i, __v4si, "umin", a, b)
#define _mm_max_epu32(a, b) __mm_binary(__m128i, __v4si, "umax", a, b)
#define _mm_mullo_epi32(a, b) __mm_infix(__m128i, __v4su, a, *, b)
#define _mm_mul_epi32(a, b) __mm_binary(__m128i, __v2di, "pmuldq", a, b)
#define _mm_minpos_epu16(a) __mm_unary(__m128i, __v8hi, "phminposuw", a)
#define _mm_mpsadbw_epu8(a, b, imm) __mm_with_imm(__m128i, __v16qi, "mpsadbw", a, b, imm)
#define _mm_packus_epi32(a, b) __mm_binary(__m128i, __v4si, "packusdw", a, b)
#define _mm_cmpeq_epi64(a, b) __mm_infix(__m128i, __v2di, a, ==, b)
#define _mm_cmpgt_epi64(a, b) __mm_infix(__m128i, __v2di, a, >, b)

#define __mm_testnzc(R, testz, testc, a, b) \
  __mm_with_both(R, a, b, !testz(__mm_x, __mm_y) & !testc(__mm_x, __mm_y))
#define _mm_testz_si128(a, b) (__mm_signs(__v4si, ((__v4si)(a) & (__v4si)(b)) == 0) == 15)
#define _mm_testc_si128(a, b) _mm_testz_si128(~(__v4si)(a), b)
#define _mm_testnzc_si128(a, b) __mm_testnzc(__m128i, _mm_testz_si128, _mm_testc_si128, a, b)
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128

#define _mm_blend_epi16(a, b, imm) __mm_pick(__m128i, __v8hi, 8, __mm_blend, imm, a, b)
#define _mm_blend_ps(a, b, imm) __mm_pick(__m128, __v4sf, 4, __mm_blend, imm, a, b)
#define _mm_blend_pd(a, b, imm) __mm_pick(__m128d, __v2df, 2, __mm_blend, imm, a, b)
#define _mm_blendv_epi8(a, b, mask) __mm_blendv(__m128i, __v16qi, a, b, mask)
#define _mm_blendv_ps(a, b, mask) __mm_blendv(__m128, __v4sf, a, b, mask)
#define _mm_blendv_pd(a, b, mask) __mm_blendv(__m128d, __v2df, a, b, mask)
#define _mm_extract_epi8(a, imm) ((int)__mm_lane(__v16qu, a, imm))
#define _mm_extract_epi32(a, imm) (+__mm_lane(__v4si, a, imm))
#define _mm_extract_epi64(a, imm) (+__mm_lane(__v2di, a, imm))
#define _mm_extract_ps _mm_extract_epi32
#define _mm_insert_epi8(a, x, imm) __mm_insert(__m128i, __v16qi, a, x, imm)
#define _mm_insert_epi32(a, x, imm) __mm_insert(__m128i, __v4si, a, x, imm)
#define _mm_insert_epi64(a, x, imm) __mm_insert(__m128i, __v2di, a, x, imm)
#define __mm_one_of_second(i, N, imm) i == (imm >> 4 & 3) ? 4 + (imm >> 6 & 3) : i
#define _mm_insert_ps(a, b, imm) __mm_permute(__m128, __v4sf, 4, __mm_blend, imm, \
  __mm_pick(__v4sf, __v4sf, 4, __mm_one_of_second, imm, a, b))
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_EXTRACT_FLOAT(x, a, imm) ((x) = __mm_lane(__v4sf, a, imm))
#define _MM_PICK_OUT_PS(a, imm) _mm_set_ss(__mm_lane(__v4sf, a, imm))
#define _mm_stream_load_si128 _mm_loadu_si128

#define _mm_cvtepi8_epi16(a) __mm_convert(__m128i, __v8hi, __mm_first(__v16qs, 8, a))
#define _mm_cvtepi8_epi32(a) __mm_convert(__m128i, __v4si, __mm_first(__v16qs, 4, a))
#define _mm_cvtepi8_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v16qs, 2, a))
#define _mm_cvtepi16_epi32(a) __mm_convert(__m128i, __v4si, __mm_first(__v8hi, 4, a))
#define _mm_cvtepi16_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v8hi, 2, a))
#define _mm_cvtepi32_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v4si, 2, a))
#define _mm_cvtepu8_epi16(a) __mm_convert(__m128i, __v8hi, __mm_first(__v16qu, 8, a))
#define _mm_cvtepu8_epi32(a) __mm_convert(__m128i, __v4si, __mm_first(__v16qu, 4, a))
#define _mm_cvtepu8_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v16qu, 2, a))
#define _mm_cvtepu16_epi32(a) __mm_convert(__m128i, __v4si, __mm_first(__v8hu, 4, a))
#define _mm_cvtepu16_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v8hu, 2, a))
#define _mm_cvtepu32_epi64(a) __mm_convert(__m128i, __v2di, __mm_first(__v4su, 2, a))

#define _mm_crc32_u8(crc, x) __builtin_ir("crc32b", (unsigned)(crc), (unsigned char)(x))
#define _mm_crc32_u16(crc, x) __builtin_ir("crc32w", (unsigned)(crc), (unsigned short)(x))
#define _mm_crc32_u32(crc, x) __mm_binary(unsigned, unsigned, "crc32l", crc, x)
#define _mm_crc32_u64(crc, x) __mm_binary(unsigned long long, unsigned long long, "crc32q", crc, x)

/* Comparisons of strings. These are inline assembly, for their fixed registers and flags. */
#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0C
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40
#define __mm_strings(R, name, output, clobber, a, b, imm, ...) __extension__({ \
    R __mm_result; \
    __asm__(name " %3, %2, %1" : output(__mm_result) \
            : "x"((__m128i)(a)), "x"((__m128i)(b)), "i"((imm) & 255), ##__VA_ARGS__ : clobber); \
    __mm_result; \
  })
#define __mm_lengths(R, name, output, clobber, a, m, b, n, imm) \
  __mm_strings(R, name, output, clobber, a, b, imm, "a"((int)(m)), "d"((int)(n)))
#define _mm_cmpistrm(a, b, imm) __mm_strings(__m128i, "pcmpistrm", "=Yz", "cc", a, b, imm)
#define _mm_cmpistri(a, b, imm) __mm_strings(int, "pcmpistri", "=c", "cc", a, b, imm)
#define _mm_cmpistra(a, b, imm) __mm_strings(int, "pcmpistri", "=@cca", "rcx", a, b, imm)
#define _mm_cmpistrc(a, b, imm) __mm_strings(int, "pcmpistri", "=@ccc", "rcx", a, b, imm)
#define _mm_cmpistro(a, b, imm) __mm_strings(int, "pcmpistri", "=@cco", "rcx", a, b, imm)
#define _mm_cmpistrs(a, b, imm) __mm_strings(int, "pcmpistri", "=@ccs", "rcx", a, b, imm)
#define _mm_cmpistrz(a, b, imm) __mm_strings(int, "pcmpistri", "=@ccz", "rcx", a, b, imm)
#define _mm_cmpestrm(a, m, b, n, imm) \
  __mm_lengths(__m128i, "pcmpestrm", "=Yz", "cc", a, m, b, n, imm)
#define _mm_cmpestri(a, m, b, n, imm) __mm_lengths(int, "pcmpestri", "=c", "cc", a, m, b, n, imm)
#define _mm_cmpestra(a, m, b, n, imm) \
  __mm_lengths(int, "pcmpestri", "=@cca", "rcx", a, m, b, n, imm)
#define _mm_cmpestrc(a, m, b, n, imm) \
  __mm_lengths(int, "pcmpestri", "=@ccc", "rcx", a, m, b, n, imm)
#define _mm_cmpestro(a, m, b, n, imm) \
  __mm_lengths(int, "pcmpestri", "=@cco", "rcx", a, m, b, n, imm)
#define _mm_cmpestrs(a, m, b, n, imm) \
  __mm_lengths(int, "pcmpestri", "=@ccs", "rcx", a, m, b, n, imm)
#define _mm_cmpestrz(a, m, b, n, imm) \
  __mm_lengths(int, "pcmpestri", "=@ccz", "rcx", a, m, b, n, imm)

#endif
