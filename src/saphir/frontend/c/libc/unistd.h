/* <unistd.h>: the everyday part of POSIX's system calls. */

#ifndef _SAPHIR_LIBC_UNISTD_H
#define _SAPHIR_LIBC_UNISTD_H

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

ssize_t read(int, void *, size_t), write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int), dup(int), dup2(int, int), isatty(int), unlink(const char *);
pid_t getpid(void);
unsigned sleep(unsigned);
int usleep(unsigned);
__SAPHIR_NORETURN void _exit(int);

#ifndef _WIN32
#define _SC_PAGESIZE __SAPHIR_BY_SYSTEM(30, , 29)
#define _SC_NPROCESSORS_ONLN __SAPHIR_BY_SYSTEM(84, , 58)

char *getcwd(char *, size_t);
int pipe(int[2]);
long sysconf(int);
#endif

#endif
