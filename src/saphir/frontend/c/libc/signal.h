/* <signal.h>: signal handling (C17 7.14). */

#ifndef _SAPHIR_LIBC_SIGNAL_H
#define _SAPHIR_LIBC_SIGNAL_H

#include <saphir_system.h>

typedef int sig_atomic_t;

#define SIG_ERR ((void (*)(int))-1)
#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)

#define SIGINT 2
#define SIGILL 4
#define SIGABRT __SAPHIR_BY_SYSTEM(6, 22, 6)
#define SIGFPE 8
#define SIGSEGV 11
#define SIGTERM 15
#ifndef _WIN32
#define SIGHUP 1
#define SIGQUIT 3
#define SIGTRAP 5
#define SIGBUS __SAPHIR_BY_SYSTEM(7, , 10)
#define SIGKILL 9
#define SIGUSR1 __SAPHIR_BY_SYSTEM(10, , 30)
#define SIGUSR2 __SAPHIR_BY_SYSTEM(12, , 31)
#define SIGPIPE 13
#define SIGALRM 14
#define SIGCHLD __SAPHIR_BY_SYSTEM(17, , 20)
#endif

void (*signal(int, void (*)(int)))(int);
int raise(int);

#endif
