/* What the headers of x86 intrinsics share.

   Every intrinsic is a macro that evaluates each argument once, since a macro that is never used
   costs next to nothing. A parameter called imm must be a constant. In the helpers, R is the type
   of the result, and T the type as which the operands are read. */
#ifndef __SAPHIR_VECTORS_H
#define __SAPHIR_VECTORS_H

#ifndef __x86_64__
#error "these intrinsics exist only on x86-64"
#endif

#define __mm_types(size, qi, qs, qu, hi, hu, si, su, di, du, sf, df, ps, pd, i) \
  typedef char qi __attribute__((__vector_size__(size))); \
  typedef signed char qs __attribute__((__vector_size__(size))); \
  typedef unsigned char qu __attribute__((__vector_size__(size))); \
  typedef short hi __attribute__((__vector_size__(size))); \
  typedef unsigned short hu __attribute__((__vector_size__(size))); \
  typedef int si __attribute__((__vector_size__(size))); \
  typedef unsigned su __attribute__((__vector_size__(size))); \
  typedef long long di __attribute__((__vector_size__(size))); \
  typedef unsigned long long du __attribute__((__vector_size__(size))); \
  typedef float sf __attribute__((__vector_size__(size))); \
  typedef double df __attribute__((__vector_size__(size))); \
  typedef float ps __attribute__((__vector_size__(size), __may_alias__)); \
  typedef double pd __attribute__((__vector_size__(size), __may_alias__)); \
  typedef long long i __attribute__((__vector_size__(size), __may_alias__)); \
  typedef float ps##_u __attribute__((__vector_size__(size), __may_alias__, __aligned__(1))); \
  typedef double pd##_u __attribute__((__vector_size__(size), __may_alias__, __aligned__(1))); \
  typedef long long i##_u __attribute__((__vector_size__(size), __may_alias__, __aligned__(1)))

__mm_types(16, __v16qi, __v16qs, __v16qu, __v8hi, __v8hu, __v4si, __v4su, __v2di, __v2du, __v4sf,
           __v2df, __m128, __m128d, __m128i);
typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef float __v2sf __attribute__((__vector_size__(8)));

/* Arithmetic. __builtin_ir names an opcode of the IR, or else an instruction. */
#define __mm_infix(R, T, a, op, b) ((R)((T)(a) op (T)(b)))
#define __mm_unary(R, T, name, a) ((R)__builtin_ir(name, (T)(a)))
#define __mm_binary(R, T, name, a, b) ((R)__builtin_ir(name, (T)(a), (T)(b)))
#define __mm_with_imm(R, T, name, a, b, imm) ((R)__builtin_ir(name, (T)(a), (T)(b), (int)(imm)))
#define __mm_into(R, U, T, name, a, b) ((R)__builtin_ir_as((U){0}, name, (T)(a), (T)(b)))
#define __mm_shift(R, T, name, a, n) ((R)__builtin_ir(name, (T)(a), (unsigned)(n)))
#define __mm_shift_by(R, T, name, a, n) ((R)__builtin_ir(name, (T)(a), (__v2di)(n)))
#define __mm_convert(R, U, a) ((R)__builtin_convertvector(a, U))
#define __mm_signs(T, a) __builtin_ir_as(0, "mask_bits", (T)(a))
#define __mm_blendv(R, T, a, b, mask) ((R)__builtin_ir("select", (T)(mask), (T)(b), (T)(a)))
#define __mm_with(T, a, ...) __extension__({ T __mm_x = (a); __VA_ARGS__; })
#define __mm_with_both(T, a, b, ...) __extension__({ T __mm_x = (a), __mm_y = (b); __VA_ARGS__; })

/* Memory, with no promise of its alignment or its type. */
#define __mm_load(T, p) __builtin_ir_as((T){0}, "load", (const void *)(p))
#define __mm_store(T, p, a) __builtin_ir("store", (void *)(p), (T)(a))
#define __mm_maskload(R, T, p, mask) \
  ((R)__builtin_ir_as((T){0}, "masked_load", (const void *)(p), (T)(mask)))
#define __mm_maskstore(T, p, mask, a) __builtin_ir("masked_store", (void *)(p), (T)(mask), (T)(a))

/* Lanes. */
#define __mm_count(T) (int)(sizeof(T) / sizeof((T){0}[0]))
#define __mm_splat(R, T, x) ((R)__builtin_ir_as((T){0}, "splat", x))
#define __mm_lane(T, a, imm) (((T)(a))[(imm) & (__mm_count(T) - 1)])
#define __mm_insert(R, T, a, x, imm) \
  ((R)__builtin_ir("insert", (T)(a), x, (imm) & (__mm_count(T) - 1)))
#define __mm_reverse2(a, b) b, a
#define __mm_reverse4(a, b, c, d) d, c, b, a
#define __mm_reverse8(a, b, c, d, ...) __mm_reverse4(__VA_ARGS__), d, c, b, a
#define __mm_reverse16(a, b, c, d, e, f, g, h, ...) \
  __mm_reverse8(__VA_ARGS__), h, g, f, e, d, c, b, a
#define __mm_reverse32(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  __mm_reverse16(__VA_ARGS__), p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a

/* Shuffles. Of N lanes, lane i is lane f(i, N, n) of a and b side by side. */
#define __mm_shuffle(R, T, a, b, ...) ((R)__builtin_shufflevector((T)(a), (T)(b), __VA_ARGS__))
#define __mm_pick(R, T, N, f, n, a, b) __mm_shuffle(R, T, a, b, __mm_each##N(f, 0, N, (n)))
#define __mm_permute(R, T, N, f, n, a) __mm_pick(R, T, N, f, n, a, (T){0})
#define __mm_first(T, N, a) \
  __builtin_shufflevector((T)(a), (T){0}, __mm_each##N(__mm_from, 0, N, 0))
#define __mm_each2(f, i, N, n) f((i), N, n), f((i + 1), N, n)
#define __mm_each4(f, i, N, n) __mm_each2(f, i, N, n), __mm_each2(f, i + 2, N, n)
#define __mm_each8(f, i, N, n) __mm_each4(f, i, N, n), __mm_each4(f, i + 4, N, n)
#define __mm_each16(f, i, N, n) __mm_each8(f, i, N, n), __mm_each8(f, i + 8, N, n)
#define __mm_each32(f, i, N, n) __mm_each16(f, i, N, n), __mm_each16(f, i + 16, N, n)

/* The patterns. Most stay within 16 bytes, which are n lanes in the first two. */
#define __mm_low(i, N, n) i / n * n + i % n / 2 + i % 2 * N
#define __mm_high(i, N, n) i / n * n + i % n / 2 + i % 2 * N + n / 2
#define __mm_from(i, N, n) i + n
#define __mm_same(i, N, n) n
#define __mm_pairs(i, N, n) (i & -2) + n
#define __mm_fours(i, N, imm) (i & -4) + (imm >> i % 4 * 2 & 3)
#define __mm_fours_of_both(i, N, imm) __mm_fours(i, N, imm) + i % 4 / 2 * N
#define __mm_low_four(i, N, imm) i & 4 ? i : __mm_fours(i, N, imm)
#define __mm_high_four(i, N, imm) i & 4 ? __mm_fours(i, N, imm) : i
#define __mm_twos(i, N, imm) (i & -2) + (imm >> i & 1)
#define __mm_twos_of_both(i, N, imm) __mm_twos(i, N, imm) + i % 2 * N
#define __mm_blend(i, N, imm) i + (imm >> i % 8 & 1) * N
#define __mm_up(i, N, imm) i % 16 < (imm & 255) ? N : i - (imm & 255)
#define __mm_down(i, N, imm) i % 16 + (imm & 255) > 15 ? N : i + (imm & 255)
#define __mm_across(i, N, n) i % 16 + n > 15 ? i + n - 16 + N : i + n
/* Both operands shift as one. A count beyond 16 takes a second step. */
#define __mm_alignr(R, T, N, a, b, imm) __mm_permute(R, T, N, __mm_down, \
  ((imm) & 255) > 16 ? ((imm) & 255) - 16 : 0, \
  __mm_pick(T, T, N, __mm_across, ((imm) & 255) > 16 ? 16 : (imm) & 255, b, a))

#endif
