/* The intrinsics that work on general registers: BMI1, BMI2, LZCNT, carries, rotations. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <saphir_vectors.h>

typedef unsigned __mm_u32;
typedef unsigned long long __mm_u64;

/* Counts. That of zero is the width. */
#define _tzcnt_u16(x) __builtin_ir("ctz", (unsigned short)(x))
#define _tzcnt_u32(x) __builtin_ir("ctz", (__mm_u32)(x))
#define _tzcnt_u64(x) __builtin_ir("ctz", (__mm_u64)(x))
#define __lzcnt16(x) __builtin_ir("clz", (unsigned short)(x))
#define _lzcnt_u32(x) __builtin_ir("clz", (__mm_u32)(x))
#define _lzcnt_u64(x) __builtin_ir("clz", (__mm_u64)(x))
#define __tzcnt_u16 _tzcnt_u16
#define __tzcnt_u32 _tzcnt_u32
#define __tzcnt_u64 _tzcnt_u64
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64
#define __bsfd(x) __builtin_ctz(x)
#define __bsfq(x) __builtin_ctzll(x)
#define __bsrd(x) (31 ^ __builtin_clz(x))
#define __bsrq(x) (63 ^ __builtin_clzll(x))
#define _bit_scan_forward __bsfd
#define _bit_scan_reverse __bsrd
#define __popcntd _mm_popcnt_u32
#define __popcntq _mm_popcnt_u64
#define _popcnt32 _mm_popcnt_u32
#define _popcnt64 _mm_popcnt_u64

/* Fields of bits. */
#define _andn_u32(x, y) (~(__mm_u32)(x) & (__mm_u32)(y))
#define _andn_u64(x, y) (~(__mm_u64)(x) & (__mm_u64)(y))
#define _blsi_u32(x) __mm_with(__mm_u32, x, __mm_x & -__mm_x)
#define _blsi_u64(x) __mm_with(__mm_u64, x, __mm_x & -__mm_x)
#define _blsr_u32(x) __mm_with(__mm_u32, x, __mm_x & (__mm_x - 1))
#define _blsr_u64(x) __mm_with(__mm_u64, x, __mm_x & (__mm_x - 1))
#define _blsmsk_u32(x) __mm_with(__mm_u32, x, __mm_x ^ (__mm_x - 1))
#define _blsmsk_u64(x) __mm_with(__mm_u64, x, __mm_x ^ (__mm_x - 1))
#define __andn_u32 _andn_u32
#define __andn_u64 _andn_u64
#define __blsi_u32 _blsi_u32
#define __blsi_u64 _blsi_u64
#define __blsr_u32 _blsr_u32
#define __blsr_u64 _blsr_u64
#define __blsmsk_u32 _blsmsk_u32
#define __blsmsk_u64 _blsmsk_u64
#define __bextr_u32(x, y) __builtin_ir("bextr", (__mm_u32)(x), (__mm_u32)(y))
#define __bextr_u64(x, y) __builtin_ir("bextr", (__mm_u64)(x), (__mm_u64)(y))
#define _bextr_u32(x, start, n) __bextr_u32(x, ((start) & 255) | ((n) & 255) << 8)
#define _bextr_u64(x, start, n) __bextr_u64(x, ((start) & 255) | ((n) & 255) << 8)
#define _bzhi_u32(x, n) __builtin_ir("bzhi", (__mm_u32)(x), (__mm_u32)(n))
#define _bzhi_u64(x, n) __builtin_ir("bzhi", (__mm_u64)(x), (__mm_u64)(n))
#define _pdep_u32(x, y) __builtin_ir("pdep", (__mm_u32)(x), (__mm_u32)(y))
#define _pdep_u64(x, y) __builtin_ir("pdep", (__mm_u64)(x), (__mm_u64)(y))
#define _pext_u32(x, y) __builtin_ir("pext", (__mm_u32)(x), (__mm_u32)(y))
#define _pext_u64(x, y) __builtin_ir("pext", (__mm_u64)(x), (__mm_u64)(y))

/* Rotations and the order of bytes. */
#define __mm_rotate(T, x, n) __builtin_ir("rotl", (T)(x), (T)(n))
#define __rolb(x, n) __mm_rotate(unsigned char, x, n)
#define __rolw(x, n) __mm_rotate(unsigned short, x, n)
#define __rold(x, n) __mm_rotate(__mm_u32, x, n)
#define __rolq(x, n) __mm_rotate(__mm_u64, x, n)
#define __rorb(x, n) __rolb(x, -(__mm_u32)(n))
#define __rorw(x, n) __rolw(x, -(__mm_u32)(n))
#define __rord(x, n) __rold(x, -(__mm_u32)(n))
#define __rorq(x, n) __rolq(x, -(__mm_u64)(n))
#define _rotwl __rolw
#define _rotwr __rorw
#define _rotl __rold
#define _rotr __rord
#define _lrotl __rolq
#define _lrotr __rorq
#define __bswapd(x) ((int)__builtin_bswap32(x))
#define __bswapq(x) ((long long)__builtin_bswap64(x))
#define _bswap __bswapd
#define _bswap64 __bswapq

/* Arithmetic in several words. The upper half of W holds the carry. */
#define __mm_carry(W, T, op, carry, x, y, p) __extension__({ \
    W __mm_sum = (W)(T)(x) op (T)(y) op ((unsigned char)(carry) != 0); \
    *(p) = (T)__mm_sum; \
    (unsigned char)(__mm_sum >> 8 * sizeof(T) & 1); \
  })
#define _addcarry_u32(carry, x, y, p) __mm_carry(__mm_u64, __mm_u32, +, carry, x, y, p)
#define _addcarry_u64(carry, x, y, p) __mm_carry(__uint128_t, __mm_u64, +, carry, x, y, p)
#define _subborrow_u32(carry, x, y, p) __mm_carry(__mm_u64, __mm_u32, -, carry, x, y, p)
#define _subborrow_u64(carry, x, y, p) __mm_carry(__uint128_t, __mm_u64, -, carry, x, y, p)
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64
#define _mulx_u64(x, y, p) __mm_with(__uint128_t, (__uint128_t)(__mm_u64)(x) * (__mm_u64)(y), \
  *(p) = (__mm_u64)(__mm_x >> 64), (__mm_u64)__mm_x)

/* The processor's state. */
#define __mm_read_pair(text, ...) __extension__({ \
    __mm_u32 __mm_eax, __mm_edx; \
    __asm__ __volatile__(text : "=a"(__mm_eax), "=d"(__mm_edx) __VA_ARGS__); \
    (__mm_u64)__mm_edx << 32 | __mm_eax; \
  })
#define __rdtsc() __mm_read_pair("rdtsc", )
#define __rdtscp(p) __mm_read_pair("rdtscp", , "=c"(*(p)))
#define _xgetbv(x) __mm_read_pair("xgetbv", : "c"((__mm_u32)(x)))
#define _rdtsc __rdtsc
#define _rdtscp __rdtscp

#endif
