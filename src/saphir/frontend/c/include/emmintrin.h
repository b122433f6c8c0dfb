/* SSE2. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))

/* Doubles. */
#define _mm_add_pd(a, b) __mm_infix(__m128d, __v2df, a, +, b)
#define _mm_sub_pd(a, b) __mm_infix(__m128d, __v2df, a, -, b)
#define _mm_mul_pd(a, b) __mm_infix(__m128d, __v2df, a, *, b)
#define _mm_div_pd(a, b) __mm_infix(__m128d, __v2df, a, /, b)
#define _mm_min_pd(a, b) __mm_binary(__m128d, __v2df, "fmin", a, b)
#define _mm_max_pd(a, b) __mm_binary(__m128d, __v2df, "fmax", a, b)
#define _mm_sqrt_pd(a) __mm_unary(__m128d, __v2df, "fsqrt", a)
#define _mm_and_pd(a, b) __mm_infix(__m128d, __v2du, a, &, b)
#define _mm_or_pd(a, b) __mm_infix(__m128d, __v2du, a, |, b)
#define _mm_xor_pd(a, b) __mm_infix(__m128d, __v2du, a, ^, b)
#define _mm_andnot_pd(a, b) __mm_infix(__m128d, __v2du, ~(__v2du)(a), &, b)
#define _mm_add_sd(a, b) __mm_lowest(__m128d, "fadd", a, b)
#define _mm_sub_sd(a, b) __mm_lowest(__m128d, "fsub", a, b)
#define _mm_mul_sd(a, b) __mm_lowest(__m128d, "fmul", a, b)
#define _mm_div_sd(a, b) __mm_lowest(__m128d, "fdiv", a, b)
#define _mm_min_sd(a, b) __mm_lowest(__m128d, "fmin", a, b)
#define _mm_max_sd(a, b) __mm_lowest(__m128d, "fmax", a, b)
#define _mm_sqrt_sd(a, b) \
  __mm_insert(__m128d, __v2df, a, __builtin_ir("fsqrt", _mm_cvtsd_f64(b)), 0)

#define _mm_cmpeq_pd(a, b) __mm_infix(__m128d, __v2df, a, ==, b)
#define _mm_cmpneq_pd(a, b) __mm_infix(__m128d, __v2df, a, !=, b)
#define _mm_cmplt_pd(a, b) __mm_infix(__m128d, __v2df, a, <, b)
#define _mm_cmple_pd(a, b) __mm_infix(__m128d, __v2df, a, <=, b)
#define _mm_cmpgt_pd(a, b) __mm_infix(__m128d, __v2df, a, >, b)
#define _mm_cmpge_pd(a, b) __mm_infix(__m128d, __v2df, a, >=, b)
#define _mm_cmpunord_pd(a, b) __mm_with_imm(__m128d, __v2df, "cmppd", a, b, 3)
#define _mm_cmpnlt_pd(a, b) __mm_with_imm(__m128d, __v2df, "cmppd", a, b, 5)
#define _mm_cmpnle_pd(a, b) __mm_with_imm(__m128d, __v2df, "cmppd", a, b, 6)
#define _mm_cmpord_pd(a, b) __mm_with_imm(__m128d, __v2df, "cmppd", a, b, 7)
#define _mm_cmpngt_pd(a, b) _mm_cmpnlt_pd(b, a)
#define _mm_cmpnge_pd(a, b) _mm_cmpnle_pd(b, a)
#define __mm_sd(f, a, b) __mm_with_both(__m128d, a, b, _mm_move_sd(__mm_x, f(__mm_x, __mm_y)))
#define _mm_cmpeq_sd(a, b) __mm_sd(_mm_cmpeq_pd, a, b)
#define _mm_cmpneq_sd(a, b) __mm_sd(_mm_cmpneq_pd, a, b)
#define _mm_cmplt_sd(a, b) __mm_sd(_mm_cmplt_pd, a, b)
#define _mm_cmple_sd(a, b) __mm_sd(_mm_cmple_pd, a, b)
#define _mm_cmpgt_sd(a, b) __mm_sd(_mm_cmpgt_pd, a, b)
#define _mm_cmpge_sd(a, b) __mm_sd(_mm_cmpge_pd, a, b)
#define _mm_cmpnlt_sd(a, b) __mm_sd(_mm_cmpnlt_pd, a, b)
#define _mm_cmpnle_sd(a, b) __mm_sd(_mm_cmpnle_pd, a, b)
#define _mm_cmpngt_sd(a, b) __mm_sd(_mm_cmpngt_pd, a, b)
#define _mm_cmpnge_sd(a, b) __mm_sd(_mm_cmpnge_pd, a, b)
#define _mm_cmpord_sd(a, b) __mm_sd(_mm_cmpord_pd, a, b)
#define _mm_cmpunord_sd(a, b) __mm_sd(_mm_cmpunord_pd, a, b)
#define _mm_comieq_sd(a, b) __mm_comi(__v2df, a, ==, b)
#define _mm_comineq_sd(a, b) __mm_comi(__v2df, a, !=, b)
#define _mm_comilt_sd(a, b) __mm_comi(__v2df, a, <, b)
#define _mm_comile_sd(a, b) __mm_comi(__v2df, a, <=, b)
#define _mm_comigt_sd(a, b) __mm_comi(__v2df, a, >, b)
#define _mm_comige_sd(a, b) __mm_comi(__v2df, a, >=, b)
#define _mm_ucomieq_sd _mm_comieq_sd
#define _mm_ucomineq_sd _mm_comineq_sd
#define _mm_ucomilt_sd _mm_comilt_sd
#define _mm_ucomile_sd _mm_comile_sd
#define _mm_ucomigt_sd _mm_comigt_sd
#define _mm_ucomige_sd _mm_comige_sd
#define _mm_movemask_pd(a) __mm_signs(__v2di, a)

#define _mm_setr_pd(...) (__extension__(__m128d){__VA_ARGS__})
#define _mm_set_pd(...) _mm_setr_pd(__mm_reverse2(__VA_ARGS__))
#define _mm_set_sd(x) _mm_setr_pd(x, 0)
#define _mm_set1_pd(x) __mm_splat(__m128d, __v2df, x)
#define _mm_set_pd1 _mm_set1_pd
#define _mm_setzero_pd() ((__m128d){0})
#define _mm_undefined_pd _mm_setzero_pd
#define _mm_shuffle_pd(a, b, imm) __mm_pick(__m128d, __v2df, 2, __mm_twos_of_both, imm, a, b)
#define _mm_unpacklo_pd(a, b) __mm_shuffle(__m128d, __v2df, a, b, 0, 2)
#define _mm_unpackhi_pd(a, b) __mm_shuffle(__m128d, __v2df, a, b, 1, 3)
#define _mm_move_sd(a, b) __mm_shuffle(__m128d, __v2df, a, b, 2, 1)

#define _mm_loadu_pd(p) __mm_load(__m128d, p)
#define _mm_load_pd _mm_loadu_pd
#define _mm_load_sd(p) _mm_set_sd(__mm_load(double, p))
#define _mm_load1_pd(p) _mm_set1_pd(__mm_load(double, p))
#define _mm_load_pd1 _mm_load1_pd
#define _mm_loadr_pd(p) __mm_permute(__m128d, __v2df, 2, __mm_twos, 1, _mm_load_pd(p))
#define _mm_loadl_pd(a, p) __mm_insert(__m128d, __v2df, a, __mm_load(double, p), 0)
#define _mm_loadh_pd(a, p) __mm_insert(__m128d, __v2df, a, __mm_load(double, p), 1)
#define _mm_storeu_pd(p, a) __mm_store(__m128d, p, a)
#define _mm_store_pd _mm_storeu_pd
#define _mm_stream_pd _mm_storeu_pd
#define _mm_store_sd _mm_storel_pi
#define _mm_storel_pd _mm_storel_pi
#define _mm_storeh_pd _mm_storeh_pi
#define _mm_store1_pd(p, a) _mm_store_pd(p, __mm_permute(__m128d, __v2df, 2, __mm_same, 0, a))
#define _mm_store_pd1 _mm_store1_pd
#define _mm_storer_pd(p, a) _mm_store_pd(p, __mm_permute(__m128d, __v2df, 2, __mm_twos, 1, a))

/* Conversions. */
#define __mm_padded(R, T, a) __mm_shuffle(R, T, a, (T){0}, 0, 1, 2, 3)
#define _mm_cvtepi32_ps(a) __mm_convert(__m128, __v4sf, (__v4si)(a))
#define _mm_cvtepi32_pd(a) __mm_convert(__m128d, __v2df, __mm_first(__v4si, 2, a))
#define _mm_cvtps_pd(a) __mm_convert(__m128d, __v2df, __mm_first(__v4sf, 2, a))
#define _mm_cvtpd_ps(a) __mm_padded(__m128, __v2sf, __mm_convert(__v2sf, __v2sf, (__v2df)(a)))
#define _mm_cvtps_epi32(a) __mm_unary(__m128i, __v4sf, "cvtps2dq", a)
#define _mm_cvttps_epi32(a) __mm_unary(__m128i, __v4sf, "cvttps2dq", a)
#define _mm_cvtpd_epi32(a) __mm_unary(__m128i, __v2df, "cvtpd2dq", a)
#define _mm_cvttpd_epi32(a) __mm_unary(__m128i, __v2df, "cvttpd2dq", a)
#define _mm_cvtsd_f64(a) (+((__v2df)(a))[0])
#define _mm_cvtsd_si32(a) __builtin_ir_as(0, "cvtsd2si", _mm_cvtsd_f64(a))
#define _mm_cvtsd_si64(a) __builtin_ir_as(0LL, "cvtsd2si", _mm_cvtsd_f64(a))
#define _mm_cvttsd_si32(a) __builtin_ir_as(0, "cvttsd2si", _mm_cvtsd_f64(a))
#define _mm_cvttsd_si64(a) __builtin_ir_as(0LL, "cvttsd2si", _mm_cvtsd_f64(a))
#define _mm_cvtsd_ss(a, b) __mm_insert(__m128, __v4sf, a, _mm_cvtsd_f64(b), 0)
#define _mm_cvtss_sd(a, b) __mm_insert(__m128d, __v2df, a, _mm_cvtss_f32(b), 0)
#define _mm_cvtsi32_sd(a, x) __mm_insert(__m128d, __v2df, a, (int)(x), 0)
#define _mm_cvtsi64_sd(a, x) __mm_insert(__m128d, __v2df, a, (long long)(x), 0)
#define _mm_cvtsi32_si128(x) _mm_setr_epi32(x, 0, 0, 0)
#define _mm_cvtsi64_si128(x) _mm_set_epi64x(0, x)
#define _mm_cvtsi128_si32(a) (+((__v4si)(a))[0])
#define _mm_cvtsi128_si64(a) (+((__v2di)(a))[0])
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_castpd_ps(a) ((__m128)(a))
#define _mm_castsi128_ps(a) ((__m128)(a))
#define _mm_castps_pd(a) ((__m128d)(a))
#define _mm_castsi128_pd(a) ((__m128d)(a))
#define _mm_castps_si128(a) ((__m128i)(a))
#define _mm_castpd_si128(a) ((__m128i)(a))

/* Integers. */
#define _mm_add_epi8(a, b) __mm_infix(__m128i, __v16qu, a, +, b)
#define _mm_add_epi16(a, b) __mm_infix(__m128i, __v8hu, a, +, b)
#define _mm_add_epi32(a, b) __mm_infix(__m128i, __v4su, a, +, b)
#define _mm_add_epi64(a, b) __mm_infix(__m128i, __v2du, a, +, b)
#define _mm_sub_epi8(a, b) __mm_infix(__m128i, __v16qu, a, -, b)
#define _mm_sub_epi16(a, b) __mm_infix(__m128i, __v8hu, a, -, b)
#define _mm_sub_epi32(a, b) __mm_infix(__m128i, __v4su, a, -, b)
#define _mm_sub_epi64(a, b) __mm_infix(__m128i, __v2du, a, -, b)
#define _mm_adds_epi8(a, b) __mm_binary(__m128i, __v16qi, "sadd_sat", a, b)
#define _mm_adds_epi16(a, b) __mm_binary(__m128i, __v8hi, "sadd_sat", a, b)
#define _mm_adds_epu8(a, b) __mm_binary(__m128i, __v16qi, "uadd_sat", a, b)
#define _mm_adds_epu16(a, b) __mm_binary(__m128i, __v8hi, "uadd_sat", a, b)
#define _mm_subs_epi8(a, b) __mm_binary(__m128i, __v16qi, "ssub_sat", a, b)
#define _mm_subs_epi16(a, b) __mm_binary(__m128i, __v8hi, "ssub_sat", a, b)
#define _mm_subs_epu8(a, b) __mm_binary(__m128i, __v16qi, "usub_sat", a, b)
#define _mm_subs_epu16(a, b) __mm_binary(__m128i, __v8hi, "usub_sat", a, b)
#define _mm_avg_epu8(a, b) __mm_binary(__m128i, __v16qi, "uavg", a, b)
#define _mm_avg_epu16(a, b) __mm_binary(__m128i, __v8hi, "uavg", a, b)
#define _mm_min_epu8(a, b) __mm_binary(__m128i, __v16qi, "umin", a, b)
#define _mm_max_epu8(a, b) __mm_binary(__m128i, __v16qi, "umax", a, b)
#define _mm_min_epi16(a, b) __mm_binary(__m128i, __v8hi, "smin", a, b)
#define _mm_max_epi16(a, b) __mm_binary(__m128i, __v8hi, "smax", a, b)
#define _mm_mullo_epi16(a, b) __mm_infix(__m128i, __v8hu, a, *, b)
#define _mm_mulhi_epi16(a, b) __mm_binary(__m128i, __v8hi, "smulh", a, b)
#define _mm_mulhi_epu16(a, b) __mm_binary(__m128i, __v8hi, "umulh", a, b)
#define _mm_mul_epu32(a, b) __mm_binary(__m128i, __v2di, "pmuludq", a, b)
#define _mm_madd_epi16(a, b) __mm_into(__m128i, __v4si, __v8hi, "pair_dot", a, b)
#define _mm_sad_epu8(a, b) __mm_into(__m128i, __v2di, __v16qi, "sum_abs_diff", a, b)
#define _mm_and_si128(a, b) __mm_infix(__m128i, __v2du, a, &, b)
#define _mm_or_si128(a, b) __mm_infix(__m128i, __v2du, a, |, b)
#define _mm_xor_si128(a, b) __mm_infix(__m128i, __v2du, a, ^, b)
#define _mm_andnot_si128(a, b) __mm_infix(__m128i, __v2du, ~(__v2du)(a), &, b)

#define _mm_cmpeq_epi8(a, b) __mm_infix(__m128i, __v16qs, a, ==, b)
#define _mm_cmpeq_epi16(a, b) __mm_infix(__m128i, __v8hi, a, ==, b)
#define _mm_cmpeq_epi32(a, b) __mm_infix(__m128i, __v4si, a, ==, b)
#define _mm_cmpgt_epi8(a, b) __mm_infix(__m128i, __v16qs, a, >, b)
#define _mm_cmpgt_epi16(a, b) __mm_infix(__m128i, __v8hi, a, >, b)
#define _mm_cmpgt_epi32(a, b) __mm_infix(__m128i, __v4si, a, >, b)
#define _mm_cmplt_epi8(a, b) __mm_infix(__m128i, __v16qs, a, <, b)
#define _mm_cmplt_epi16(a, b) __mm_infix(__m128i, __v8hi, a, <, b)
#define _mm_cmplt_epi32(a, b) __mm_infix(__m128i, __v4si, a, <, b)
#define _mm_movemask_epi8(a) __mm_signs(__v16qs, a)

#define _mm_slli_epi16(a, n) __mm_shift(__m128i, __v8hi, "shl", a, n)
#define _mm_slli_epi32(a, n) __mm_shift(__m128i, __v4si, "shl", a, n)
#define _mm_slli_epi64(a, n) __mm_shift(__m128i, __v2di, "shl", a, n)
#define _mm_srli_epi16(a, n) __mm_shift(__m128i, __v8hi, "lshr", a, n)
#define _mm_srli_epi32(a, n) __mm_shift(__m128i, __v4si, "lshr", a, n)
#define _mm_srli_epi64(a, n) __mm_shift(__m128i, __v2di, "lshr", a, n)
#define _mm_srai_epi16(a, n) __mm_shift(__m128i, __v8hi, "ashr", a, n)
#define _mm_srai_epi32(a, n) __mm_shift(__m128i, __v4si, "ashr", a, n)
#define _mm_sll_epi16(a, n) __mm_shift_by(__m128i, __v8hi, "psllw", a, n)
#define _mm_sll_epi32(a, n) __mm_shift_by(__m128i, __v4si, "pslld", a, n)
#define _mm_sll_epi64(a, n) __mm_shift_by(__m128i, __v2di, "psllq", a, n)
#define _mm_srl_epi16(a, n) __mm_shift_by(__m128i, __v8hi, "psrlw", a, n)
#define _mm_srl_epi32(a, n) __mm_shift_by(__m128i, __v4si, "psrld", a, n)
#define _mm_srl_epi64(a, n) __mm_shift_by(__m128i, __v2di, "psrlq", a, n)
#define _mm_sra_epi16(a, n) __mm_shift_by(__m128i, __v8hi, "psraw", a, n)
#define _mm_sra_epi32(a, n) __mm_shift_by(__m128i, __v4si, "psrad", a, n)
#define _mm_slli_si128(a, imm) __mm_permute(__m128i, __v16qi, 16, __mm_up, imm, a)
#define _mm_srli_si128(a, imm) __mm_permute(__m128i, __v16qi, 16, __mm_down, imm, a)
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128

#define _mm_setr_epi8(...) (__extension__(__m128i)(__v16qi){__VA_ARGS__})
#define _mm_setr_epi16(...) (__extension__(__m128i)(__v8hi){__VA_ARGS__})
#define _mm_setr_epi32(...) (__extension__(__m128i)(__v4si){__VA_ARGS__})
#define _mm_setr_epi64(a, b) _mm_set_epi64x((long long)(b), (long long)(a))
#define _mm_set_epi8(...) _mm_setr_epi8(__mm_reverse16(__VA_ARGS__))
#define _mm_set_epi16(...) _mm_setr_epi16(__mm_reverse8(__VA_ARGS__))
#define _mm_set_epi32(...) _mm_setr_epi32(__mm_reverse4(__VA_ARGS__))
#define _mm_set_epi64x(...) (__extension__(__m128i){__mm_reverse2(__VA_ARGS__)})
#define _mm_set_epi64(a, b) _mm_setr_epi64(b, a)
#define _mm_set1_epi8(x) __mm_splat(__m128i, __v16qi, x)
#define _mm_set1_epi16(x) __mm_splat(__m128i, __v8hi, x)
#define _mm_set1_epi32(x) __mm_splat(__m128i, __v4si, x)
#define _mm_set1_epi64x(x) __mm_splat(__m128i, __v2di, x)
#define _mm_set1_epi64(a) _mm_set1_epi64x((long long)(a))
#define _mm_setzero_si128() ((__m128i){0})
#define _mm_undefined_si128 _mm_setzero_si128
#define _mm_extract_epi16(a, imm) ((int)__mm_lane(__v8hu, a, imm))
#define _mm_insert_epi16(a, x, imm) __mm_insert(__m128i, __v8hi, a, x, imm)
#define _mm_move_epi64(a) __mm_shuffle(__m128i, __v2di, a, (__v2di){0}, 0, 2)
#define _mm_movepi64_pi64(a) ((__m64)_mm_cvtsi128_si64(a))
#define _mm_movpi64_epi64(a) _mm_cvtsi64_si128((long long)(a))
#define _mm_shuffle_epi32(a, imm) __mm_permute(__m128i, __v4si, 4, __mm_fours, imm, a)
#define _mm_shufflelo_epi16(a, imm) __mm_permute(__m128i, __v8hi, 8, __mm_low_four, imm, a)
#define _mm_shufflehi_epi16(a, imm) __mm_permute(__m128i, __v8hi, 8, __mm_high_four, imm, a)
#define _mm_unpacklo_epi8(a, b) __mm_pick(__m128i, __v16qi, 16, __mm_low, 16, a, b)
#define _mm_unpackhi_epi8(a, b) __mm_pick(__m128i, __v16qi, 16, __mm_high, 16, a, b)
#define _mm_unpacklo_epi16(a, b) __mm_shuffle(__m128i, __v8hi, a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define _mm_unpackhi_epi16(a, b) __mm_shuffle(__m128i, __v8hi, a, b, 4, 12, 5, 13, 6, 14, 7, 15)
#define _mm_unpacklo_epi32(a, b) __mm_shuffle(__m128i, __v4si, a, b, 0, 4, 1, 5)
#define _mm_unpackhi_epi32(a, b) __mm_shuffle(__m128i, __v4si, a, b, 2, 6, 3, 7)
#define _mm_unpacklo_epi64(a, b) __mm_shuffle(__m128i, __v2di, a, b, 0, 2)
#define _mm_unpackhi_epi64(a, b) __mm_shuffle(__m128i, __v2di, a, b, 1, 3)
#define _mm_packs_epi16(a, b) __mm_binary(__m128i, __v8hi, "packsswb", a, b)
#define _mm_packs_epi32(a, b) __mm_binary(__m128i, __v4si, "packssdw", a, b)
#define _mm_packus_epi16(a, b) __mm_binary(__m128i, __v8hi, "packuswb", a, b)

#define _mm_loadu_si128(p) __mm_load(__m128i, p)
#define _mm_load_si128 _mm_loadu_si128
#define _mm_loadu_si16(p) _mm_cvtsi32_si128(__mm_load(unsigned short, p))
#define _mm_loadu_si32(p) _mm_cvtsi32_si128(__mm_load(int, p))
#define _mm_loadu_si64(p) _mm_cvtsi64_si128(__mm_load(long long, p))
#define _mm_loadl_epi64 _mm_loadu_si64
#define _mm_storeu_si128(p, a) __mm_store(__m128i, p, a)
#define _mm_store_si128 _mm_storeu_si128
#define _mm_stream_si128 _mm_storeu_si128
#define _mm_storeu_si16(p, a) __mm_store(short, p, _mm_cvtsi128_si32(a))
#define _mm_storeu_si32(p, a) __mm_store(int, p, _mm_cvtsi128_si32(a))
#define _mm_storeu_si64 _mm_storel_pi
#define _mm_storel_epi64 _mm_storel_pi
#define _mm_stream_si32(p, x) __mm_store(int, p, x)
#define _mm_stream_si64(p, x) __mm_store(long long, p, x)
#define _mm_maskmoveu_si128(a, mask, p) __mm_maskstore(__v16qi, p, mask, a)
#define _mm_lfence() __mm_barrier("lfence")
#define _mm_mfence() __mm_barrier("mfence")
#define _mm_clflush(p) \
  __extension__({ __asm__ __volatile__("clflush %0" : : "m"(*(const char *)(p)) : "memory"); })

#endif
