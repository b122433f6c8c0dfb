/* SSE, without the intrinsics that compute in MMX registers. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <saphir_vectors.h>
#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _MM_TRANSPOSE4_PS(a, b, c, d) do { \
    __m128 __ab0 = _mm_unpacklo_ps(a, b), __cd0 = _mm_unpacklo_ps(c, d); \
    __m128 __ab1 = _mm_unpackhi_ps(a, b), __cd1 = _mm_unpackhi_ps(c, d); \
    (a) = _mm_movelh_ps(__ab0, __cd0), (b) = _mm_movehl_ps(__cd0, __ab0); \
    (c) = _mm_movelh_ps(__ab1, __cd1), (d) = _mm_movehl_ps(__cd1, __ab1); \
  } while (0)

/* Arithmetic. */
#define _mm_add_ps(a, b) __mm_infix(__m128, __v4sf, a, +, b)
#define _mm_sub_ps(a, b) __mm_infix(__m128, __v4sf, a, -, b)
#define _mm_mul_ps(a, b) __mm_infix(__m128, __v4sf, a, *, b)
#define _mm_div_ps(a, b) __mm_infix(__m128, __v4sf, a, /, b)
#define _mm_min_ps(a, b) __mm_binary(__m128, __v4sf, "fmin", a, b)
#define _mm_max_ps(a, b) __mm_binary(__m128, __v4sf, "fmax", a, b)
#define _mm_sqrt_ps(a) __mm_unary(__m128, __v4sf, "fsqrt", a)
#define _mm_rcp_ps(a) __mm_unary(__m128, __v4sf, "rcpps", a)
#define _mm_rsqrt_ps(a) __mm_unary(__m128, __v4sf, "rsqrtps", a)
#define _mm_and_ps(a, b) __mm_infix(__m128, __v4su, a, &, b)
#define _mm_or_ps(a, b) __mm_infix(__m128, __v4su, a, |, b)
#define _mm_xor_ps(a, b) __mm_infix(__m128, __v4su, a, ^, b)
#define _mm_andnot_ps(a, b) __mm_infix(__m128, __v4su, ~(__v4su)(a), &, b)

/* The lowest lane alone. The others are those of the first operand. */
#define __mm_lowest(T, name, a, b) \
  __mm_with_both(T, a, b, __mm_insert(T, T, __mm_x, __builtin_ir(name, __mm_x[0], __mm_y[0]), 0))
#define _mm_add_ss(a, b) __mm_lowest(__m128, "fadd", a, b)
#define _mm_sub_ss(a, b) __mm_lowest(__m128, "fsub", a, b)
#define _mm_mul_ss(a, b) __mm_lowest(__m128, "fmul", a, b)
#define _mm_div_ss(a, b) __mm_lowest(__m128, "fdiv", a, b)
#define _mm_min_ss(a, b) __mm_lowest(__m128, "fmin", a, b)
#define _mm_max_ss(a, b) __mm_lowest(__m128, "fmax", a, b)
#define _mm_sqrt_ss(a) \
  __mm_with(__m128, a, __mm_insert(__m128, __v4sf, __mm_x, __builtin_ir("fsqrt", __mm_x[0]), 0))
#define _mm_rcp_ss(a) __mm_with(__m128, a, _mm_move_ss(__mm_x, _mm_rcp_ps(__mm_x)))
#define _mm_rsqrt_ss(a) __mm_with(__m128, a, _mm_move_ss(__mm_x, _mm_rsqrt_ps(__mm_x)))

/* Comparisons. */
#define _mm_cmpeq_ps(a, b) __mm_infix(__m128, __v4sf, a, ==, b)
#define _mm_cmpneq_ps(a, b) __mm_infix(__m128, __v4sf, a, !=, b)
#define _mm_cmplt_ps(a, b) __mm_infix(__m128, __v4sf, a, <, b)
#define _mm_cmple_ps(a, b) __mm_infix(__m128, __v4sf, a, <=, b)
#define _mm_cmpgt_ps(a, b) __mm_infix(__m128, __v4sf, a, >, b)
#define _mm_cmpge_ps(a, b) __mm_infix(__m128, __v4sf, a, >=, b)
#define _mm_cmpunord_ps(a, b) __mm_with_imm(__m128, __v4sf, "cmpps", a, b, 3)
#define _mm_cmpnlt_ps(a, b) __mm_with_imm(__m128, __v4sf, "cmpps", a, b, 5)
#define _mm_cmpnle_ps(a, b) __mm_with_imm(__m128, __v4sf, "cmpps", a, b, 6)
#define _mm_cmpord_ps(a, b) __mm_with_imm(__m128, __v4sf, "cmpps", a, b, 7)
#define _mm_cmpngt_ps(a, b) _mm_cmpnlt_ps(b, a)
#define _mm_cmpnge_ps(a, b) _mm_cmpnle_ps(b, a)
#define __mm_ss(f, a, b) __mm_with_both(__m128, a, b, _mm_move_ss(__mm_x, f(__mm_x, __mm_y)))
#define _mm_cmpeq_ss(a, b) __mm_ss(_mm_cmpeq_ps, a, b)
#define _mm_cmpneq_ss(a, b) __mm_ss(_mm_cmpneq_ps, a, b)
#define _mm_cmplt_ss(a, b) __mm_ss(_mm_cmplt_ps, a, b)
#define _mm_cmple_ss(a, b) __mm_ss(_mm_cmple_ps, a, b)
#define _mm_cmpgt_ss(a, b) __mm_ss(_mm_cmpgt_ps, a, b)
#define _mm_cmpge_ss(a, b) __mm_ss(_mm_cmpge_ps, a, b)
#define _mm_cmpnlt_ss(a, b) __mm_ss(_mm_cmpnlt_ps, a, b)
#define _mm_cmpnle_ss(a, b) __mm_ss(_mm_cmpnle_ps, a, b)
#define _mm_cmpngt_ss(a, b) __mm_ss(_mm_cmpngt_ps, a, b)
#define _mm_cmpnge_ss(a, b) __mm_ss(_mm_cmpnge_ps, a, b)
#define _mm_cmpord_ss(a, b) __mm_ss(_mm_cmpord_ps, a, b)
#define _mm_cmpunord_ss(a, b) __mm_ss(_mm_cmpunord_ps, a, b)
#define __mm_comi(T, a, op, b) (((T)(a))[0] op ((T)(b))[0])
#define _mm_comieq_ss(a, b) __mm_comi(__v4sf, a, ==, b)
#define _mm_comineq_ss(a, b) __mm_comi(__v4sf, a, !=, b)
#define _mm_comilt_ss(a, b) __mm_comi(__v4sf, a, <, b)
#define _mm_comile_ss(a, b) __mm_comi(__v4sf, a, <=, b)
#define _mm_comigt_ss(a, b) __mm_comi(__v4sf, a, >, b)
#define _mm_comige_ss(a, b) __mm_comi(__v4sf, a, >=, b)
#define _mm_ucomieq_ss _mm_comieq_ss
#define _mm_ucomineq_ss _mm_comineq_ss
#define _mm_ucomilt_ss _mm_comilt_ss
#define _mm_ucomile_ss _mm_comile_ss
#define _mm_ucomigt_ss _mm_comigt_ss
#define _mm_ucomige_ss _mm_comige_ss
#define _mm_movemask_ps(a) __mm_signs(__v4si, a)

/* Conversions. What does not fit gives the least integer, unlike a cast. */
#define _mm_cvtss_f32(a) (+((__v4sf)(a))[0])
#define _mm_cvtss_si32(a) __builtin_ir_as(0, "cvtss2si", _mm_cvtss_f32(a))
#define _mm_cvtss_si64(a) __builtin_ir_as(0LL, "cvtss2si", _mm_cvtss_f32(a))
#define _mm_cvttss_si32(a) __builtin_ir_as(0, "cvttss2si", _mm_cvtss_f32(a))
#define _mm_cvttss_si64(a) __builtin_ir_as(0LL, "cvttss2si", _mm_cvtss_f32(a))
#define _mm_cvtsi32_ss(a, x) __mm_insert(__m128, __v4sf, a, (int)(x), 0)
#define _mm_cvtsi64_ss(a, x) __mm_insert(__m128, __v4sf, a, (long long)(x), 0)
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss

/* Lanes. */
#define _mm_setr_ps(...) (__extension__(__m128){__VA_ARGS__})
#define _mm_set_ps(...) _mm_setr_ps(__mm_reverse4(__VA_ARGS__))
#define _mm_set_ss(x) _mm_setr_ps(x, 0, 0, 0)
#define _mm_set1_ps(x) __mm_splat(__m128, __v4sf, x)
#define _mm_set_ps1 _mm_set1_ps
#define _mm_setzero_ps() ((__m128){0})
#define _mm_undefined_ps _mm_setzero_ps
#define _mm_shuffle_ps(a, b, imm) __mm_pick(__m128, __v4sf, 4, __mm_fours_of_both, imm, a, b)
#define _mm_unpacklo_ps(a, b) __mm_shuffle(__m128, __v4sf, a, b, 0, 4, 1, 5)
#define _mm_unpackhi_ps(a, b) __mm_shuffle(__m128, __v4sf, a, b, 2, 6, 3, 7)
#define _mm_movelh_ps(a, b) __mm_shuffle(__m128, __v4sf, a, b, 0, 1, 4, 5)
#define _mm_movehl_ps(a, b) __mm_shuffle(__m128, __v4sf, a, b, 6, 7, 2, 3)
#define _mm_move_ss(a, b) __mm_shuffle(__m128, __v4sf, a, b, 4, 1, 2, 3)

/* Memory. A streaming store is a plain one. */
#define _mm_loadu_ps(p) __mm_load(__m128, p)
#define _mm_load_ps _mm_loadu_ps
#define _mm_load_ss(p) _mm_set_ss(__mm_load(float, p))
#define _mm_load1_ps(p) _mm_set1_ps(__mm_load(float, p))
#define _mm_load_ps1 _mm_load1_ps
#define _mm_loadr_ps(p) __mm_permute(__m128, __v4sf, 4, __mm_fours, 0x1B, _mm_load_ps(p))
#define _mm_loadl_pi(a, p) __mm_insert(__m128, __v2df, a, __mm_load(double, p), 0)
#define _mm_loadh_pi(a, p) __mm_insert(__m128, __v2df, a, __mm_load(double, p), 1)
#define _mm_storeu_ps(p, a) __mm_store(__m128, p, a)
#define _mm_store_ps _mm_storeu_ps
#define _mm_stream_ps _mm_storeu_ps
#define _mm_store_ss(p, a) __mm_store(float, p, _mm_cvtss_f32(a))
#define _mm_store1_ps(p, a) _mm_store_ps(p, __mm_permute(__m128, __v4sf, 4, __mm_same, 0, a))
#define _mm_store_ps1 _mm_store1_ps
#define _mm_storer_ps(p, a) _mm_store_ps(p, __mm_permute(__m128, __v4sf, 4, __mm_fours, 0x1B, a))
#define _mm_storel_pi(p, a) __mm_store(double, p, ((__v2df)(a))[0])
#define _mm_storeh_pi(p, a) __mm_store(double, p, ((__v2df)(a))[1])

enum _mm_hint {
  _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0
};
#define _mm_prefetch(p, imm) __builtin_prefetch(p, (imm) >> 2 & 1, (imm) & 3)
#define __mm_barrier(text) __extension__({ __asm__ __volatile__(text : : : "memory"); })
#define _mm_sfence() __mm_barrier("sfence")
#define _mm_pause() __mm_barrier("pause")

/* The control and status register. */
#define _mm_getcsr() \
  __mm_with(unsigned, 0, __asm__ __volatile__("stmxcsr %0" : "=m"(__mm_x)); __mm_x)
#define _mm_setcsr(x) __mm_with(unsigned, x, __asm__ __volatile__("ldmxcsr %0" : : "m"(__mm_x)))
#define __mm_set_field(mask, x) _mm_setcsr((_mm_getcsr() & ~(mask)) | (x))
#define _MM_EXCEPT_INVALID 0x01
#define _MM_EXCEPT_DENORM 0x02
#define _MM_EXCEPT_DIV_ZERO 0x04
#define _MM_EXCEPT_OVERFLOW 0x08
#define _MM_EXCEPT_UNDERFLOW 0x10
#define _MM_EXCEPT_INEXACT 0x20
#define _MM_EXCEPT_MASK 0x3F
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(x) __mm_set_field(_MM_EXCEPT_MASK, x)
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1F80
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(x) __mm_set_field(_MM_MASK_MASK, x)
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(x) __mm_set_field(_MM_ROUND_MASK, x)
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(x) __mm_set_field(_MM_FLUSH_ZERO_MASK, x)

/* Programs count on getting SSE2 from this header too. */
#include <emmintrin.h>

#endif
