#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

#define _mm_popcnt_u32(x) __builtin_popcount(x)
#define _mm_popcnt_u64(x) ((long long)__builtin_popcountll(x))

#endif
