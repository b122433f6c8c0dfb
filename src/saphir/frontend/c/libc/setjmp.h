/* <setjmp.h>: nonlocal jumps (C17 7.13). */

#ifndef _SAPHIR_LIBC_SETJMP_H
#define _SAPHIR_LIBC_SETJMP_H

#if defined _WIN32
typedef struct {
    _Alignas(16) long long __words[32];
} jmp_buf[1];

int setjmp(jmp_buf);
#define setjmp setjmp
__attribute__((__noreturn__)) void longjmp(jmp_buf, int);
#else
#ifdef __APPLE__
typedef int jmp_buf[48], sigjmp_buf[49];

int setjmp(jmp_buf), _setjmp(jmp_buf), sigsetjmp(sigjmp_buf, int);
#define setjmp setjmp
#else
typedef struct {
#ifdef __aarch64__
    long __words[39];
#else
    long __words[25];
#endif
} jmp_buf[1], sigjmp_buf[1];

int _setjmp(jmp_buf), __sigsetjmp(sigjmp_buf, int);
#define setjmp(buffer) _setjmp(buffer)
#define sigsetjmp(buffer, saves_mask) __sigsetjmp(buffer, saves_mask)
#endif

__attribute__((__noreturn__)) void longjmp(jmp_buf, int), _longjmp(jmp_buf, int),
    siglongjmp(sigjmp_buf, int);
#endif

#endif
