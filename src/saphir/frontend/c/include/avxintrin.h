/* AVX. Programs include <immintrin.h>. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

__mm_types(32, __v32qi, __v32qs, __v32qu, __v16hi, __v16hu, __v8si, __v8su, __v4di, __v4du, __v8sf,
           __v4df, __m256, __m256d, __m256i);

/* Arithmetic. */
#define _mm256_add_ps(a, b) __mm_infix(__m256, __v8sf, a, +, b)
#define _mm256_sub_ps(a, b) __mm_infix(__m256, __v8sf, a, -, b)
#define _mm256_mul_ps(a, b) __mm_infix(__m256, __v8sf, a, *, b)
#define _mm256_div_ps(a, b) __mm_infix(__m256, __v8sf, a, /, b)
#define _mm256_add_pd(a, b) __mm_infix(__m256d, __v4df, a, +, b)
#define _mm256_sub_pd(a, b) __mm_infix(__m256d, __v4df, a, -, b)
#define _mm256_mul_pd(a, b) __mm_infix(__m256d, __v4df, a, *, b)
#define _mm256_div_pd(a, b) __mm_infix(__m256d, __v4df, a, /, b)
#define _mm256_min_ps(a, b) __mm_binary(__m256, __v8sf, "fmin", a, b)
#define _mm256_max_ps(a, b) __mm_binary(__m256, __v8sf, "fmax", a, b)
#define _mm256_min_pd(a, b) __mm_binary(__m256d, __v4df, "fmin", a, b)
#define _mm256_max_pd(a, b) __mm_binary(__m256d, __v4df, "fmax", a, b)
#define _mm256_sqrt_ps(a) __mm_unary(__m256, __v8sf, "fsqrt", a)
#define _mm256_sqrt_pd(a) __mm_unary(__m256d, __v4df, "fsqrt", a)
#define _mm256_rcp_ps(a) __mm_unary(__m256, __v8sf, "rcpps", a)
#define _mm256_rsqrt_ps(a) __mm_unary(__m256, __v8sf, "rsqrtps", a)
#define _mm256_addsub_ps(a, b) __mm_binary(__m256, __v8sf, "addsubps", a, b)
#define _mm256_addsub_pd(a, b) __mm_binary(__m256d, __v4df, "addsubpd", a, b)
#define _mm256_hadd_ps(a, b) __mm_binary(__m256, __v8sf, "haddps", a, b)
#define _mm256_hadd_pd(a, b) __mm_binary(__m256d, __v4df, "haddpd", a, b)
#define _mm256_hsub_ps(a, b) __mm_binary(__m256, __v8sf, "hsubps", a, b)
#define _mm256_hsub_pd(a, b) __mm_binary(__m256d, __v4df, "hsubpd", a, b)
#define _mm256_dp_ps(a, b, imm) __mm_with_imm(__m256, __v8sf, "dpps", a, b, imm)
#define _mm256_round_ps(a, imm) ((__m256)__builtin_ir("roundps", (__v8sf)(a), (int)(imm)))
#define _mm256_round_pd(a, imm) ((__m256d)__builtin_ir("roundpd", (__v4df)(a), (int)(imm)))
#define _mm256_floor_ps(a) __mm_unary(__m256, __v8sf, "ffloor", a)
#define _mm256_floor_pd(a) __mm_unary(__m256d, __v4df, "ffloor", a)
#define _mm256_ceil_ps(a) __mm_unary(__m256, __v8sf, "fceil", a)
#define _mm256_ceil_pd(a) __mm_unary(__m256d, __v4df, "fceil", a)
#define _mm256_and_ps(a, b) __mm_infix(__m256, __v8su, a, &, b)
#define _mm256_or_ps(a, b) __mm_infix(__m256, __v8su, a, |, b)
#define _mm256_xor_ps(a, b) __mm_infix(__m256, __v8su, a, ^, b)
#define _mm256_andnot_ps(a, b) __mm_infix(__m256, __v8su, ~(__v8su)(a), &, b)
#define _mm256_and_pd(a, b) __mm_infix(__m256d, __v4du, a, &, b)
#define _mm256_or_pd(a, b) __mm_infix(__m256d, __v4du, a, |, b)
#define _mm256_xor_pd(a, b) __mm_infix(__m256d, __v4du, a, ^, b)
#define _mm256_andnot_pd(a, b) __mm_infix(__m256d, __v4du, ~(__v4du)(a), &, b)

/* Comparisons: Ordered or Unordered, and Quiet or Signalling. */
#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31
#define _mm_cmp_ps(a, b, imm) __mm_with_imm(__m128, __v4sf, "cmpps", a, b, imm)
#define _mm_cmp_pd(a, b, imm) __mm_with_imm(__m128d, __v2df, "cmppd", a, b, imm)
#define _mm_cmp_ss(a, b, imm) __mm_with(__m128, a, _mm_move_ss(__mm_x, _mm_cmp_ps(__mm_x, b, imm)))
#define _mm_cmp_sd(a, b, imm) __mm_with(__m128d, a, _mm_move_sd(__mm_x, _mm_cmp_pd(__mm_x, b, imm)))
#define _mm256_cmp_ps(a, b, imm) __mm_with_imm(__m256, __v8sf, "cmpps", a, b, imm)
#define _mm256_cmp_pd(a, b, imm) __mm_with_imm(__m256d, __v4df, "cmppd", a, b, imm)
#define _mm256_movemask_ps(a) __mm_signs(__v8si, a)
#define _mm256_movemask_pd(a) __mm_signs(__v4di, a)
#define _mm_testz_ps(a, b) (!_mm_movemask_ps(_mm_and_ps(a, b)))
#define _mm_testz_pd(a, b) (!_mm_movemask_pd(_mm_and_pd(a, b)))
#define _mm_testc_ps(a, b) (!_mm_movemask_ps(_mm_andnot_ps(a, b)))
#define _mm_testc_pd(a, b) (!_mm_movemask_pd(_mm_andnot_pd(a, b)))
#define _mm_testnzc_ps(a, b) __mm_testnzc(__m128, _mm_testz_ps, _mm_testc_ps, a, b)
#define _mm_testnzc_pd(a, b) __mm_testnzc(__m128d, _mm_testz_pd, _mm_testc_pd, a, b)
#define _mm256_testz_ps(a, b) (!_mm256_movemask_ps(_mm256_and_ps(a, b)))
#define _mm256_testz_pd(a, b) (!_mm256_movemask_pd(_mm256_and_pd(a, b)))
#define _mm256_testc_ps(a, b) (!_mm256_movemask_ps(_mm256_andnot_ps(a, b)))
#define _mm256_testc_pd(a, b) (!_mm256_movemask_pd(_mm256_andnot_pd(a, b)))
#define _mm256_testnzc_ps(a, b) __mm_testnzc(__m256, _mm256_testz_ps, _mm256_testc_ps, a, b)
#define _mm256_testnzc_pd(a, b) __mm_testnzc(__m256d, _mm256_testz_pd, _mm256_testc_pd, a, b)
#define _mm256_testz_si256(a, b) (__mm_signs(__v8si, ((__v8si)(a) & (__v8si)(b)) == 0) == 255)
#define _mm256_testc_si256(a, b) _mm256_testz_si256(~(__v8si)(a), b)
#define _mm256_testnzc_si256(a, b) \
  __mm_testnzc(__m256i, _mm256_testz_si256, _mm256_testc_si256, a, b)

/* Conversions. */
#define _mm256_cvtepi32_ps(a) __mm_convert(__m256, __v8sf, (__v8si)(a))
#define _mm256_cvtepi32_pd(a) __mm_convert(__m256d, __v4df, (__v4si)(a))
#define _mm256_cvtps_pd(a) __mm_convert(__m256d, __v4df, (__v4sf)(a))
#define _mm256_cvtpd_ps(a) __mm_convert(__m128, __v4sf, (__v4df)(a))
#define _mm256_cvtps_epi32(a) __mm_unary(__m256i, __v8sf, "cvtps2dq", a)
#define _mm256_cvttps_epi32(a) __mm_unary(__m256i, __v8sf, "cvttps2dq", a)
#define _mm256_cvtpd_epi32(a) ((__m128i)__builtin_ir_as((__v4si){0}, "cvtpd2dq", (__v4df)(a)))
#define _mm256_cvttpd_epi32(a) ((__m128i)__builtin_ir_as((__v4si){0}, "cvttpd2dq", (__v4df)(a)))
#define _mm256_cvtss_f32(a) (+((__v8sf)(a))[0])
#define _mm256_cvtsd_f64(a) (+((__v4df)(a))[0])
#define _mm256_cvtsi256_si32(a) (+((__v8si)(a))[0])
#define _mm256_castpd_ps(a) ((__m256)(a))
#define _mm256_castsi256_ps(a) ((__m256)(a))
#define _mm256_castps_pd(a) ((__m256d)(a))
#define _mm256_castsi256_pd(a) ((__m256d)(a))
#define _mm256_castps_si256(a) ((__m256i)(a))
#define _mm256_castpd_si256(a) ((__m256i)(a))

/* Halves. A cast to the wider type repeats its operand, where any value would do. */
#define __mm_half(R, a, imm) __mm_permute(R, __v4di, 2, __mm_from, (imm) % 2 * 2, a)
#define __mm_join(R, low, high) __mm_shuffle(R, __v2di, low, high, 0, 1, 2, 3)
#define __mm_widen(R, a) __mm_shuffle(R, __v2di, a, (__v2di){0}, 0, 1, 0, 1)
#define __mm_one_half(i, N, imm) i / 2 == imm % 2 ? 4 + i % 2 : i
#define __mm_insert_half(R, a, b, imm) \
  __mm_pick(R, __v4di, 4, __mm_one_half, imm, a, __mm_widen(__v4di, b))
#define __mm_halves(i, N, imm) (imm >> i / 2 * 4 & 3) * 2 + i % 2
#define __mm_zero_halves(i, N, imm) imm >> i / 2 * 4 & 8 ? 4 : i
#define __mm_permute_halves(R, a, b, imm) __mm_permute(R, __v4di, 4, __mm_zero_halves, imm, \
  __mm_pick(__v4di, __v4di, 4, __mm_halves, imm, a, b))
#define _mm256_castps256_ps128(a) __mm_half(__m128, a, 0)
#define _mm256_castpd256_pd128(a) __mm_half(__m128d, a, 0)
#define _mm256_castsi256_si128(a) __mm_half(__m128i, a, 0)
#define _mm256_castps128_ps256(a) __mm_widen(__m256, a)
#define _mm256_castpd128_pd256(a) __mm_widen(__m256d, a)
#define _mm256_castsi128_si256(a) __mm_widen(__m256i, a)
#define _mm256_zextps128_ps256(a) __mm_join(__m256, a, (__v2di){0})
#define _mm256_zextpd128_pd256(a) __mm_join(__m256d, a, (__v2di){0})
#define _mm256_zextsi128_si256(a) __mm_join(__m256i, a, (__v2di){0})
#define _mm256_extractf128_ps(a, imm) __mm_half(__m128, a, imm)
#define _mm256_extractf128_pd(a, imm) __mm_half(__m128d, a, imm)
#define _mm256_extractf128_si256(a, imm) __mm_half(__m128i, a, imm)
#define _mm256_insertf128_ps(a, b, imm) __mm_insert_half(__m256, a, b, imm)
#define _mm256_insertf128_pd(a, b, imm) __mm_insert_half(__m256d, a, b, imm)
#define _mm256_insertf128_si256(a, b, imm) __mm_insert_half(__m256i, a, b, imm)
#define _mm256_permute2f128_ps(a, b, imm) __mm_permute_halves(__m256, a, b, imm)
#define _mm256_permute2f128_pd(a, b, imm) __mm_permute_halves(__m256d, a, b, imm)
#define _mm256_permute2f128_si256(a, b, imm) __mm_permute_halves(__m256i, a, b, imm)
#define _mm256_setr_m128(a, b) __mm_join(__m256, a, b)
#define _mm256_setr_m128d(a, b) __mm_join(__m256d, a, b)
#define _mm256_setr_m128i(a, b) __mm_join(__m256i, a, b)
#define _mm256_set_m128(a, b) __mm_join(__m256, b, a)
#define _mm256_set_m128d(a, b) __mm_join(__m256d, b, a)
#define _mm256_set_m128i(a, b) __mm_join(__m256i, b, a)

/* Lanes. */
#define _mm256_setr_ps(...) (__extension__(__m256){__VA_ARGS__})
#define _mm256_setr_pd(...) (__extension__(__m256d){__VA_ARGS__})
#define _mm256_setr_epi8(...) (__extension__(__m256i)(__v32qi){__VA_ARGS__})
#define _mm256_setr_epi16(...) (__extension__(__m256i)(__v16hi){__VA_ARGS__})
#define _mm256_setr_epi32(...) (__extension__(__m256i)(__v8si){__VA_ARGS__})
#define _mm256_setr_epi64x(...) (__extension__(__m256i){__VA_ARGS__})
#define _mm256_set_ps(...) _mm256_setr_ps(__mm_reverse8(__VA_ARGS__))
#define _mm256_set_pd(...) _mm256_setr_pd(__mm_reverse4(__VA_ARGS__))
#define _mm256_set_epi8(...) _mm256_setr_epi8(__mm_reverse32(__VA_ARGS__))
#define _mm256_set_epi16(...) _mm256_setr_epi16(__mm_reverse16(__VA_ARGS__))
#define _mm256_set_epi32(...) _mm256_setr_epi32(__mm_reverse8(__VA_ARGS__))
#define _mm256_set_epi64x(...) _mm256_setr_epi64x(__mm_reverse4(__VA_ARGS__))
#define _mm256_set1_ps(x) __mm_splat(__m256, __v8sf, x)
#define _mm256_set1_pd(x) __mm_splat(__m256d, __v4df, x)
#define _mm256_set1_epi8(x) __mm_splat(__m256i, __v32qi, x)
#define _mm256_set1_epi16(x) __mm_splat(__m256i, __v16hi, x)
#define _mm256_set1_epi32(x) __mm_splat(__m256i, __v8si, x)
#define _mm256_set1_epi64x(x) __mm_splat(__m256i, __v4di, x)
#define _mm256_setzero_ps() ((__m256){0})
#define _mm256_setzero_pd() ((__m256d){0})
#define _mm256_setzero_si256() ((__m256i){0})
#define _mm256_undefined_ps _mm256_setzero_ps
#define _mm256_undefined_pd _mm256_setzero_pd
#define _mm256_undefined_si256 _mm256_setzero_si256
#define _mm256_extract_epi8(a, imm) ((int)__mm_lane(__v32qu, a, imm))
#define _mm256_extract_epi16(a, imm) ((int)__mm_lane(__v16hu, a, imm))
#define _mm256_extract_epi32(a, imm) (+__mm_lane(__v8si, a, imm))
#define _mm256_extract_epi64(a, imm) (+__mm_lane(__v4di, a, imm))
#define _mm256_insert_epi8(a, x, imm) __mm_insert(__m256i, __v32qi, a, x, imm)
#define _mm256_insert_epi16(a, x, imm) __mm_insert(__m256i, __v16hi, a, x, imm)
#define _mm256_insert_epi32(a, x, imm) __mm_insert(__m256i, __v8si, a, x, imm)
#define _mm256_insert_epi64(a, x, imm) __mm_insert(__m256i, __v4di, a, x, imm)
#define _mm256_blend_ps(a, b, imm) __mm_pick(__m256, __v8sf, 8, __mm_blend, imm, a, b)
#define _mm256_blend_pd(a, b, imm) __mm_pick(__m256d, __v4df, 4, __mm_blend, imm, a, b)
#define _mm256_blendv_ps(a, b, mask) __mm_blendv(__m256, __v8sf, a, b, mask)
#define _mm256_blendv_pd(a, b, mask) __mm_blendv(__m256d, __v4df, a, b, mask)
#define _mm256_shuffle_ps(a, b, imm) __mm_pick(__m256, __v8sf, 8, __mm_fours_of_both, imm, a, b)
#define _mm256_shuffle_pd(a, b, imm) __mm_pick(__m256d, __v4df, 4, __mm_twos_of_both, imm, a, b)
#define _mm_permute_ps(a, imm) __mm_permute(__m128, __v4sf, 4, __mm_fours, imm, a)
#define _mm_permute_pd(a, imm) __mm_permute(__m128d, __v2df, 2, __mm_twos, imm, a)
#define _mm256_permute_ps(a, imm) __mm_permute(__m256, __v8sf, 8, __mm_fours, imm, a)
#define _mm256_permute_pd(a, imm) __mm_permute(__m256d, __v4df, 4, __mm_twos, imm, a)
#define _mm_permutevar_ps(a, b) __mm_binary(__m128, __v4sf, "permilps", a, b)
#define _mm_permutevar_pd(a, b) __mm_binary(__m128d, __v2df, "permilpd", a, b)
#define _mm256_permutevar_ps(a, b) __mm_binary(__m256, __v8sf, "permilps", a, b)
#define _mm256_permutevar_pd(a, b) __mm_binary(__m256d, __v4df, "permilpd", a, b)
#define _mm256_moveldup_ps(a) __mm_permute(__m256, __v8sf, 8, __mm_pairs, 0, a)
#define _mm256_movehdup_ps(a) __mm_permute(__m256, __v8sf, 8, __mm_pairs, 1, a)
#define _mm256_movedup_pd(a) __mm_permute(__m256d, __v4df, 4, __mm_pairs, 0, a)
#define _mm256_unpacklo_ps(a, b) __mm_shuffle(__m256, __v8sf, a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define _mm256_unpackhi_ps(a, b) __mm_shuffle(__m256, __v8sf, a, b, 2, 10, 3, 11, 6, 14, 7, 15)
#define _mm256_unpacklo_pd(a, b) __mm_shuffle(__m256d, __v4df, a, b, 0, 4, 2, 6)
#define _mm256_unpackhi_pd(a, b) __mm_shuffle(__m256d, __v4df, a, b, 1, 5, 3, 7)

/* Memory. */
#define _mm256_loadu_ps(p) __mm_load(__m256, p)
#define _mm256_loadu_pd(p) __mm_load(__m256d, p)
#define _mm256_loadu_si256(p) __mm_load(__m256i, p)
#define _mm256_load_ps _mm256_loadu_ps
#define _mm256_load_pd _mm256_loadu_pd
#define _mm256_load_si256 _mm256_loadu_si256
#define _mm256_lddqu_si256 _mm256_loadu_si256
#define _mm256_loadu2_m128(p, q) _mm256_set_m128(_mm_loadu_ps(p), _mm_loadu_ps(q))
#define _mm256_loadu2_m128d(p, q) ((__m256d)_mm256_loadu2_m128(p, q))
#define _mm256_loadu2_m128i(p, q) ((__m256i)_mm256_loadu2_m128(p, q))
#define _mm_broadcast_ss _mm_load1_ps
#define _mm256_broadcast_ss(p) _mm256_set1_ps(__mm_load(float, p))
#define _mm256_broadcast_sd(p) _mm256_set1_pd(__mm_load(double, p))
#define _mm256_broadcast_ps(p) __mm_widen(__m256, _mm_loadu_ps(p))
#define _mm256_broadcast_pd(p) __mm_widen(__m256d, _mm_loadu_pd(p))
#define _mm256_storeu_ps(p, a) __mm_store(__m256, p, a)
#define _mm256_storeu_pd(p, a) __mm_store(__m256d, p, a)
#define _mm256_storeu_si256(p, a) __mm_store(__m256i, p, a)
#define _mm256_store_ps _mm256_storeu_ps
#define _mm256_store_pd _mm256_storeu_pd
#define _mm256_store_si256 _mm256_storeu_si256
#define _mm256_stream_ps _mm256_storeu_ps
#define _mm256_stream_pd _mm256_storeu_pd
#define _mm256_stream_si256 _mm256_storeu_si256
#define _mm256_storeu2_m128(p, q, a) __mm_with(__m256, (__m256)(a), \
  _mm_storeu_ps(q, __mm_half(__m128, __mm_x, 0)), _mm_storeu_ps(p, __mm_half(__m128, __mm_x, 1)))
#define _mm256_storeu2_m128d _mm256_storeu2_m128
#define _mm256_storeu2_m128i _mm256_storeu2_m128
#define _mm_maskload_ps(p, mask) __mm_maskload(__m128, __v4si, p, mask)
#define _mm_maskload_pd(p, mask) __mm_maskload(__m128d, __v2di, p, mask)
#define _mm256_maskload_ps(p, mask) __mm_maskload(__m256, __v8si, p, mask)
#define _mm256_maskload_pd(p, mask) __mm_maskload(__m256d, __v4di, p, mask)
#define _mm_maskstore_ps(p, mask, a) __mm_maskstore(__v4si, p, mask, a)
#define _mm_maskstore_pd(p, mask, a) __mm_maskstore(__v2di, p, mask, a)
#define _mm256_maskstore_ps(p, mask, a) __mm_maskstore(__v8si, p, mask, a)
#define _mm256_maskstore_pd(p, mask, a) __mm_maskstore(__v4di, p, mask, a)

/* No variable loses its value to these. */
#define __mm_clear(text) __extension__({ \
    __asm__ __volatile__(text : : : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", \
      "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"); \
  })
#define _mm256_zeroupper() __mm_clear("vzeroupper")
#define _mm256_zeroall() __mm_clear("vzeroall")

#endif
