/* <saphir_system.h>: chooses among glibc, the Universal C Runtime of Windows, and libSystem. */

#ifndef _SAPHIR_LIBC_SAPHIR_SYSTEM_H
#define _SAPHIR_LIBC_SAPHIR_SYSTEM_H

#if defined _WIN32
#define __SAPHIR_BY_SYSTEM(on_linux, on_windows, on_macos) on_windows
#elif defined __APPLE__
#define __SAPHIR_BY_SYSTEM(on_linux, on_windows, on_macos) on_macos
#else
#define __SAPHIR_BY_SYSTEM(on_linux, on_windows, on_macos) on_linux
#endif

/* Under their plain names, glibc's scanning functions take %a for an old extension. */
#define __SAPHIR_C99(name) __SAPHIR_BY_SYSTEM(__asm__("__isoc99_" #name), , )

#endif
