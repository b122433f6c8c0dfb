/* AVX2. Programs include <immintrin.h>. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

/* Arithmetic. */
#define _mm256_abs_epi8(a) __mm_unary(__m256i, __v32qi, "abs", a)
#define _mm256_abs_epi16(a) __mm_unary(__m256i, __v16hi, "abs", a)
#define _mm256_abs_epi32(a) __mm_unary(__m256i, __v8si, "abs", a)
#define _mm256_add_epi8(a, b) __mm_infix(__m256i, __v32qu, a, +, b)
#define _mm256_add_epi16(a, b) __mm_infix(__m256i, __v16hu, a, +, b)
#define _mm256_add_epi32(a, b) __mm_infix(__m256i, __v8su, a, +, b)
#define _mm256_add_epi64(a, b) __mm_infix(__m256i, __v4du, a, +, b)
#define _mm256_adds_epi8(a, b) __mm_binary(__m256i, __v32qi, "sadd_sat", a, b)
#define _mm256_adds_epi16(a, b) __mm_binary(__m256i, __v16hi, "sadd_sat", a, b)
#define _mm256_adds_epu8(a, b) __mm_binary(__m256i, __v32qi, "uadd_sat", a, b)
#define _mm256_adds_epu16(a, b) __mm_binary(__m256i, __v16hi, "uadd_sat", a, b)
#define _mm256_and_si256(a, b) __mm_infix(__m256i, __v4du, a, &, b)
#define _mm256_andnot_si256(a, b) __mm_infix(__m256i, __v4du, ~(__v4du)(a), &, b)
#define _mm256_avg_epu8(a, b) __mm_binary(__m256i, __v32qi, "uavg", a, b)
#define _mm256_avg_epu16(a, b) __mm_binary(__m256i, __v16hi, "uavg", a, b)
#define _mm256_blendv_epi8(a, b, mask) __mm_blendv(__m256i, __v32qi, a, b, mask)
#define _mm256_cmpeq_epi8(a, b) __mm_infix(__m256i, __v32qs, a, ==, b)
#define _mm256_cmpeq_epi16(a, b) __mm_infix(__m256i, __v16hi, a, ==, b)
#define _mm256_cmpeq_epi32(a, b) __mm_infix(__m256i, __v8si, a, ==, b)
#define _mm256_cmpeq_epi64(a, b) __mm_infix(__m256i, __v4di, a, ==, b)
#define _mm256_cmpgt_epi8(a, b) __mm_infix(__m256i, __v32qs, a, >, b)
#define _mm256_cmpgt_epi16(a, b) __mm_infix(__m256i, __v16hi, a, >, b)
#define _mm256_cmpgt_epi32(a, b) __mm_infix(__m256i, __v8si, a, >, b)
#define _mm256_cmpgt_epi64(a, b) __mm_infix(__m256i, __v4di, a, >, b)
#define _mm256_hadd_epi16(a, b) __mm_binary(__m256i, __v16hi, "phaddw", a, b)
#define _mm256_hadd_epi32(a, b) __mm_binary(__m256i, __v8si, "phaddd", a, b)
#define _mm256_hadds_epi16(a, b) __mm_binary(__m256i, __v16hi, "phaddsw", a, b)
#define _mm256_hsub_epi16(a, b) __mm_binary(__m256i, __v16hi, "phsubw", a, b)
#define _mm256_hsub_epi32(a, b) __mm_binary(__m256i, __v8si, "phsubd", a, b)
#define _mm256_hsubs_epi16(a, b) __mm_binary(__m256i, __v16hi, "phsubsw", a, b)
#define _mm256_madd_epi16(a, b) __mm_into(__m256i, __v8si, __v16hi, "pair_dot", a, b)
#define _mm256_maddubs_epi16(a, b) __mm_binary(__m256i, __v32qi, "pmaddubsw", a, b)
#define _mm256_max_epu8(a, b) __mm_binary(__m256i, __v32qi, "umax", a, b)
#define _mm256_max_epi16(a, b) __mm_binary(__m256i, __v16hi, "smax", a, b)
#define _mm256_max_epi8(a, b) __mm_binary(__m256i, __v32qi, "smax", a, b)
#define _mm256_max_epu16(a, b) __mm_binary(__m256i, __v16hi, "umax", a, b)
#define _mm256_max_epi32(a, b) __mm_binary(__m256i, __v8si, "smax", a, b)
#define _mm256_max_epu32(a, b) __mm_binary(__m256i, __v8si, "umax", a, b)
#define _mm256_min_epu8(a, b) __mm_binary(__m256i, __v32qi, "umin", a, b)
#define _mm256_min_epi16(a, b) __mm_binary(__m256i, __v16hi, "smin", a, b)
#define _mm256_min_epi8(a, b) __mm_binary(__m256i, __v32qi, "smin", a, b)
#define _mm256_min_epu16(a, b) __mm_binary(__m256i, __v16hi, "umin", a, b)
#define _mm256_min_epi32(a, b) __mm_binary(__m256i, __v8si, "smin", a, b)
#define _mm256_min_epu32(a, b) __mm_binary(__m256i, __v8si, "umin", a, b)
#define _mm256_movemask_epi8(a) __mm_signs(__v32qs, a)
#define _mm256_mpsadbw_epu8(a, b, imm) __mm_with_imm(__m256i, __v32qi, "mpsadbw", a, b, imm)
#define _mm256_mul_epu32(a, b) __mm_binary(__m256i, __v4di, "pmuludq", a, b)
#define _mm256_mul_epi32(a, b) __mm_binary(__m256i, __v4di, "pmuldq", a, b)
#define _mm256_mulhi_epi16(a, b) __mm_binary(__m256i, __v16hi, "smulh", a, b)
#define _mm256_mulhi_epu16(a, b) __mm_binary(__m256i, __v16hi, "umulh", a, b)
#define _mm256_mulhrs_epi16(a, b) __mm_binary(__m256i, __v16hi, "pmulhrsw", a, b)
#define _mm256_mullo_epi16(a, b) __mm_infix(__m256i, __v16hu, a, *, b)
#define _mm256_mullo_epi32(a, b) __mm_infix(__m256i, __v8su, a, *, b)
#define _mm256_or_si256(a, b) __mm_infix(__m256i, __v4du, a, |, b)
#define _mm256_packs_epi16(a, b) __mm_binary(__m256i, __v16hi, "packsswb", a, b)
#define _mm256_packs_epi32(a, b) __mm_binary(__m256i, __v8si, "packssdw", a, b)
#define _mm256_packus_epi16(a, b) __mm_binary(__m256i, __v16hi, "packuswb", a, b)
#define _mm256_packus_epi32(a, b) __mm_binary(__m256i, __v8si, "packusdw", a, b)
#define _mm256_sad_epu8(a, b) __mm_into(__m256i, __v4di, __v32qi, "sum_abs_diff", a, b)
#define _mm256_shuffle_epi8(a, b) __mm_binary(__m256i, __v32qi, "pshufb", a, b)
#define _mm256_sign_epi8(a, b) __mm_binary(__m256i, __v32qi, "psignb", a, b)
#define _mm256_sign_epi16(a, b) __mm_binary(__m256i, __v16hi, "psignw", a, b)
#define _mm256_sign_epi32(a, b) __mm_binary(__m256i, __v8si, "psignd", a, b)
#define _mm256_sll_epi16(a, n) __mm_shift_by(__m256i, __v16hi, "psllw", a, n)
#define _mm256_sll_epi32(a, n) __mm_shift_by(__m256i, __v8si, "pslld", a, n)
#define _mm256_sll_epi64(a, n) __mm_shift_by(__m256i, __v4di, "psllq", a, n)
#define _mm256_slli_epi16(a, n) __mm_shift(__m256i, __v16hi, "shl", a, n)
#define _mm256_slli_epi32(a, n) __mm_shift(__m256i, __v8si, "shl", a, n)
#define _mm256_slli_epi64(a, n) __mm_shift(__m256i, __v4di, "shl", a, n)
#define _mm256_sra_epi16(a, n) __mm_shift_by(__m256i, __v16hi, "psraw", a, n)
#define _mm256_sra_epi32(a, n) __mm_shift_by(__m256i, __v8si, "psrad", a, n)
#define _mm256_srai_epi16(a, n) __mm_shift(__m256i, __v16hi, "ashr", a, n)
#define _mm256_srai_epi32(a, n) __mm_shift(__m256i, __v8si, "ashr", a, n)
#define _mm256_srl_epi16(a, n) __mm_shift_by(__m256i, __v16hi, "psrlw", a, n)
#define _mm256_srl_epi32(a, n) __mm_shift_by(__m256i, __v8si, "psrld", a, n)
#define _mm256_srl_epi64(a, n) __mm_shift_by(__m256i, __v4di, "psrlq", a, n)
#define _mm256_srli_epi16(a, n) __mm_shift(__m256i, __v16hi, "lshr", a, n)
#define _mm256_srli_epi32(a, n) __mm_shift(__m256i, __v8si, "lshr", a, n)
#define _mm256_srli_epi64(a, n) __mm_shift(__m256i, __v4di, "lshr", a, n)
#define _mm256_sub_epi8(a, b) __mm_infix(__m256i, __v32qu, a, -, b)
#define _mm256_sub_epi16(a, b) __mm_infix(__m256i, __v16hu, a, -, b)
#define _mm256_sub_epi32(a, b) __mm_infix(__m256i, __v8su, a, -, b)
#define _mm256_sub_epi64(a, b) __mm_infix(__m256i, __v4du, a, -, b)
#define _mm256_subs_epi8(a, b) __mm_binary(__m256i, __v32qi, "ssub_sat", a, b)
#define _mm256_subs_epi16(a, b) __mm_binary(__m256i, __v16hi, "ssub_sat", a, b)
#define _mm256_subs_epu8(a, b) __mm_binary(__m256i, __v32qi, "usub_sat", a, b)
#define _mm256_subs_epu16(a, b) __mm_binary(__m256i, __v16hi, "usub_sat", a, b)
#define _mm256_xor_si256(a, b) __mm_infix(__m256i, __v4du, a, ^, b)
#define _mm_sllv_epi32(a, n) __mm_binary(__m128i, __v4si, "psllvd", a, n)
#define _mm_sllv_epi64(a, n) __mm_binary(__m128i, __v2di, "psllvq", a, n)
#define _mm_srlv_epi32(a, n) __mm_binary(__m128i, __v4si, "psrlvd", a, n)
#define _mm_srlv_epi64(a, n) __mm_binary(__m128i, __v2di, "psrlvq", a, n)
#define _mm_srav_epi32(a, n) __mm_binary(__m128i, __v4si, "psravd", a, n)
#define _mm256_sllv_epi32(a, n) __mm_binary(__m256i, __v8si, "psllvd", a, n)
#define _mm256_sllv_epi64(a, n) __mm_binary(__m256i, __v4di, "psllvq", a, n)
#define _mm256_srlv_epi32(a, n) __mm_binary(__m256i, __v8si, "psrlvd", a, n)
#define _mm256_srlv_epi64(a, n) __mm_binary(__m256i, __v4di, "psrlvq", a, n)
#define _mm256_srav_epi32(a, n) __mm_binary(__m256i, __v8si, "psravd", a, n)

/* Conversions. */
#define _mm256_cvtepi8_epi16(a) __mm_convert(__m256i, __v16hi, (__v16qs)(a))
#define _mm256_cvtepi8_epi32(a) __mm_convert(__m256i, __v8si, __mm_first(__v16qs, 8, a))
#define _mm256_cvtepi8_epi64(a) __mm_convert(__m256i, __v4di, __mm_first(__v16qs, 4, a))
#define _mm256_cvtepi16_epi32(a) __mm_convert(__m256i, __v8si, (__v8hi)(a))
#define _mm256_cvtepi16_epi64(a) __mm_convert(__m256i, __v4di, __mm_first(__v8hi, 4, a))
#define _mm256_cvtepi32_epi64(a) __mm_convert(__m256i, __v4di, (__v4si)(a))
#define _mm256_cvtepu8_epi16(a) __mm_convert(__m256i, __v16hi, (__v16qu)(a))
#define _mm256_cvtepu8_epi32(a) __mm_convert(__m256i, __v8si, __mm_first(__v16qu, 8, a))
#define _mm256_cvtepu8_epi64(a) __mm_convert(__m256i, __v4di, __mm_first(__v16qu, 4, a))
#define _mm256_cvtepu16_epi32(a) __mm_convert(__m256i, __v8si, (__v8hu)(a))
#define _mm256_cvtepu16_epi64(a) __mm_convert(__m256i, __v4di, __mm_first(__v8hu, 4, a))
#define _mm256_cvtepu32_epi64(a) __mm_convert(__m256i, __v4di, (__v4su)(a))

/* Lanes. */
#define _mm256_slli_si256(a, imm) __mm_permute(__m256i, __v32qi, 32, __mm_up, imm, a)
#define _mm256_srli_si256(a, imm) __mm_permute(__m256i, __v32qi, 32, __mm_down, imm, a)
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm256_alignr_epi8(a, b, imm) __mm_alignr(__m256i, __v32qi, 32, a, b, imm)
#define _mm_blend_epi32(a, b, imm) __mm_pick(__m128i, __v4si, 4, __mm_blend, imm, a, b)
#define _mm256_blend_epi32(a, b, imm) __mm_pick(__m256i, __v8si, 8, __mm_blend, imm, a, b)
#define _mm256_blend_epi16(a, b, imm) __mm_pick(__m256i, __v16hi, 16, __mm_blend, imm, a, b)
#define _mm256_shuffle_epi32(a, imm) __mm_permute(__m256i, __v8si, 8, __mm_fours, imm, a)
#define _mm256_shufflelo_epi16(a, imm) __mm_permute(__m256i, __v16hi, 16, __mm_low_four, imm, a)
#define _mm256_shufflehi_epi16(a, imm) __mm_permute(__m256i, __v16hi, 16, __mm_high_four, imm, a)
#define _mm256_unpacklo_epi8(a, b) __mm_pick(__m256i, __v32qi, 32, __mm_low, 16, a, b)
#define _mm256_unpackhi_epi8(a, b) __mm_pick(__m256i, __v32qi, 32, __mm_high, 16, a, b)
#define _mm256_unpacklo_epi16(a, b) __mm_pick(__m256i, __v16hi, 16, __mm_low, 8, a, b)
#define _mm256_unpackhi_epi16(a, b) __mm_pick(__m256i, __v16hi, 16, __mm_high, 8, a, b)
#define _mm256_unpacklo_epi32(a, b) __mm_shuffle(__m256i, __v8si, a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define _mm256_unpackhi_epi32(a, b) __mm_shuffle(__m256i, __v8si, a, b, 2, 10, 3, 11, 6, 14, 7, 15)
#define _mm256_unpacklo_epi64(a, b) __mm_shuffle(__m256i, __v4di, a, b, 0, 4, 2, 6)
#define _mm256_unpackhi_epi64(a, b) __mm_shuffle(__m256i, __v4di, a, b, 1, 5, 3, 7)
#define _mm256_permute4x64_epi64(a, imm) __mm_permute(__m256i, __v4di, 4, __mm_fours, imm, a)
#define _mm256_permute4x64_pd(a, imm) __mm_permute(__m256d, __v4df, 4, __mm_fours, imm, a)
#define _mm256_permutevar8x32_epi32(a, b) __mm_binary(__m256i, __v8si, "permd", b, a)
#define _mm256_permutevar8x32_ps(a, b) __mm_binary(__m256, __v8si, "permd", b, a)
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
#define _mm_broadcastb_epi8(a) __mm_permute(__m128i, __v16qi, 16, __mm_same, 0, a)
#define _mm_broadcastw_epi16(a) __mm_permute(__m128i, __v8hi, 8, __mm_same, 0, a)
#define _mm_broadcastd_epi32(a) __mm_permute(__m128i, __v4si, 4, __mm_same, 0, a)
#define _mm_broadcastq_epi64(a) __mm_permute(__m128i, __v2di, 2, __mm_same, 0, a)
#define _mm_broadcastss_ps(a) __mm_permute(__m128, __v4sf, 4, __mm_same, 0, a)
#define _mm_broadcastsd_pd _mm_movedup_pd
#define _mm256_broadcastb_epi8(a) __mm_permute(__m256i, __v16qi, 32, __mm_same, 0, a)
#define _mm256_broadcastw_epi16(a) __mm_permute(__m256i, __v8hi, 16, __mm_same, 0, a)
#define _mm256_broadcastd_epi32(a) __mm_permute(__m256i, __v4si, 8, __mm_same, 0, a)
#define _mm256_broadcastq_epi64(a) __mm_permute(__m256i, __v2di, 4, __mm_same, 0, a)
#define _mm256_broadcastss_ps(a) __mm_permute(__m256, __v4sf, 8, __mm_same, 0, a)
#define _mm256_broadcastsd_pd(a) __mm_permute(__m256d, __v2df, 4, __mm_same, 0, a)
#define _mm256_broadcastsi128_si256(a) __mm_widen(__m256i, a)
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

/* Memory. */
#define _mm256_stream_load_si256 _mm256_loadu_si256
#define _mm_maskload_epi32(p, mask) __mm_maskload(__m128i, __v4si, p, mask)
#define _mm_maskload_epi64(p, mask) __mm_maskload(__m128i, __v2di, p, mask)
#define _mm256_maskload_epi32(p, mask) __mm_maskload(__m256i, __v8si, p, mask)
#define _mm256_maskload_epi64(p, mask) __mm_maskload(__m256i, __v4di, p, mask)
#define _mm_maskstore_epi32 _mm_maskstore_ps
#define _mm_maskstore_epi64 _mm_maskstore_pd
#define _mm256_maskstore_epi32 _mm256_maskstore_ps
#define _mm256_maskstore_epi64 _mm256_maskstore_pd

/* Gathers. T holds the lanes that are loaded. */
#define __mm_gather_where(T, mask, p, index, scale) \
  __builtin_ir_as((T){0}, "gather", (const void *)(p), mask, index, (long long)(scale))
#define __mm_gather(R, T, p, index, scale) ((R)__mm_gather_where(T, ~(T){0}, p, index, scale))
#define __mm_gather_or(R, T, a, p, index, mask, scale) __mm_with(T, (T)(mask), \
  __mm_blendv(R, T, a, __mm_gather_where(T, __mm_x, p, index, scale), __mm_x))
#define __mm_two(a) __mm_first(__v4si, 2, a)
#define _mm_i32gather_epi32(p, index, scale) \
  __mm_gather(__m128i, __v4si, p, (__v4si)(index), scale)
#define _mm_mask_i32gather_epi32(a, p, index, mask, scale) \
  __mm_gather_or(__m128i, __v4si, a, p, (__v4si)(index), mask, scale)
#define _mm_i32gather_ps(p, index, scale) ((__m128)_mm_i32gather_epi32(p, index, scale))
#define _mm_mask_i32gather_ps(a, p, index, mask, scale) \
  ((__m128)_mm_mask_i32gather_epi32(a, p, index, mask, scale))
#define _mm_i32gather_epi64(p, index, scale) \
  __mm_gather(__m128i, __v2di, p, __mm_two(index), scale)
#define _mm_mask_i32gather_epi64(a, p, index, mask, scale) \
  __mm_gather_or(__m128i, __v2di, a, p, __mm_two(index), mask, scale)
#define _mm_i32gather_pd(p, index, scale) ((__m128d)_mm_i32gather_epi64(p, index, scale))
#define _mm_mask_i32gather_pd(a, p, index, mask, scale) \
  ((__m128d)_mm_mask_i32gather_epi64(a, p, index, mask, scale))
#define _mm_i64gather_epi32(p, index, scale) \
  __mm_padded(__m128i, __v2si, __mm_gather(__v2si, __v2si, p, (__v2di)(index), scale))
#define _mm_mask_i64gather_epi32(a, p, index, mask, scale) __mm_padded(__m128i, __v2si, \
  __mm_gather_or(__v2si, __v2si, __mm_two(a), p, (__v2di)(index), __mm_two(mask), scale))
#define _mm_i64gather_ps(p, index, scale) ((__m128)_mm_i64gather_epi32(p, index, scale))
#define _mm_mask_i64gather_ps(a, p, index, mask, scale) \
  ((__m128)_mm_mask_i64gather_epi32(a, p, index, mask, scale))
#define _mm_i64gather_epi64(p, index, scale) \
  __mm_gather(__m128i, __v2di, p, (__v2di)(index), scale)
#define _mm_mask_i64gather_epi64(a, p, index, mask, scale) \
  __mm_gather_or(__m128i, __v2di, a, p, (__v2di)(index), mask, scale)
#define _mm_i64gather_pd(p, index, scale) ((__m128d)_mm_i64gather_epi64(p, index, scale))
#define _mm_mask_i64gather_pd(a, p, index, mask, scale) \
  ((__m128d)_mm_mask_i64gather_epi64(a, p, index, mask, scale))
#define _mm256_i32gather_epi32(p, index, scale) \
  __mm_gather(__m256i, __v8si, p, (__v8si)(index), scale)
#define _mm256_mask_i32gather_epi32(a, p, index, mask, scale) \
  __mm_gather_or(__m256i, __v8si, a, p, (__v8si)(index), mask, scale)
#define _mm256_i32gather_ps(p, index, scale) ((__m256)_mm256_i32gather_epi32(p, index, scale))
#define _mm256_mask_i32gather_ps(a, p, index, mask, scale) \
  ((__m256)_mm256_mask_i32gather_epi32(a, p, index, mask, scale))
#define _mm256_i32gather_epi64(p, index, scale) \
  __mm_gather(__m256i, __v4di, p, (__v4si)(index), scale)
#define _mm256_mask_i32gather_epi64(a, p, index, mask, scale) \
  __mm_gather_or(__m256i, __v4di, a, p, (__v4si)(index), mask, scale)
#define _mm256_i32gather_pd(p, index, scale) ((__m256d)_mm256_i32gather_epi64(p, index, scale))
#define _mm256_mask_i32gather_pd(a, p, index, mask, scale) \
  ((__m256d)_mm256_mask_i32gather_epi64(a, p, index, mask, scale))
#define _mm256_i64gather_epi32(p, index, scale) \
  __mm_gather(__m128i, __v4si, p, (__v4di)(index), scale)
#define _mm256_mask_i64gather_epi32(a, p, index, mask, scale) \
  __mm_gather_or(__m128i, __v4si, a, p, (__v4di)(index), mask, scale)
#define _mm256_i64gather_ps(p, index, scale) ((__m128)_mm256_i64gather_epi32(p, index, scale))
#define _mm256_mask_i64gather_ps(a, p, index, mask, scale) \
  ((__m128)_mm256_mask_i64gather_epi32(a, p, index, mask, scale))
#define _mm256_i64gather_epi64(p, index, scale) \
  __mm_gather(__m256i, __v4di, p, (__v4di)(index), scale)
#define _mm256_mask_i64gather_epi64(a, p, index, mask, scale) \
  __mm_gather_or(__m256i, __v4di, a, p, (__v4di)(index), mask, scale)
#define _mm256_i64gather_pd(p, index, scale) ((__m256d)_mm256_i64gather_epi64(p, index, scale))
#define _mm256_mask_i64gather_pd(a, p, index, mask, scale) \
  ((__m256d)_mm256_mask_i64gather_epi64(a, p, index, mask, scale))

#endif
