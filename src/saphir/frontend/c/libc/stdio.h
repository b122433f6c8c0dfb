/* <stdio.h>: input and output (C17 7.21), with some of POSIX. */

#ifndef _SAPHIR_LIBC_STDIO_H
#define _SAPHIR_LIBC_STDIO_H

#include <saphir_types.h>

typedef struct _IO_FILE FILE;
#if defined _WIN32 || defined __APPLE__
typedef long long fpos_t;
#else
typedef struct {
    long __words[2];
} fpos_t;
#endif

#define _IOFBF 0
#define _IOLBF __SAPHIR_BY_SYSTEM(1, 0x40, 1)
#define _IONBF __SAPHIR_BY_SYSTEM(2, 4, 2)
#define BUFSIZ __SAPHIR_BY_SYSTEM(8192, 512, 1024)
#define EOF (-1)
#define FILENAME_MAX __SAPHIR_BY_SYSTEM(4096, 260, 1024)
#define FOPEN_MAX __SAPHIR_BY_SYSTEM(16, 20, 20)
#define L_tmpnam __SAPHIR_BY_SYSTEM(20, 260, 1024)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define TMP_MAX __SAPHIR_BY_SYSTEM(238328, __INT_MAX__, 308915776)

#if defined _WIN32
__SAPHIR_CONST FILE *__acrt_iob_func(unsigned);
#elif defined __APPLE__
extern FILE *__stdinp, *__stdoutp, *__stderrp;
#else
extern FILE *stdin, *stdout, *stderr;
#endif
#define stdin __SAPHIR_BY_SYSTEM(stdin, __acrt_iob_func(0), __stdinp)
#define stdout __SAPHIR_BY_SYSTEM(stdout, __acrt_iob_func(1), __stdoutp)
#define stderr __SAPHIR_BY_SYSTEM(stderr, __acrt_iob_func(2), __stderrp)

int remove(const char *), rename(const char *, const char *);
char *tmpnam(char *);
FILE *tmpfile(void), *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
int fclose(FILE *), fflush(FILE *), setvbuf(FILE *, char *, int, size_t);
void setbuf(FILE *, char *);

int printf(const char *, ...), vprintf(const char *, __builtin_va_list);
int fprintf(FILE *, const char *, ...), vfprintf(FILE *, const char *, __builtin_va_list);
int sprintf(char *, const char *, ...), vsprintf(char *, const char *, __builtin_va_list);
int snprintf(char *, size_t, const char *, ...);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);

int scanf(const char *, ...) __SAPHIR_C99(scanf);
int fscanf(FILE *, const char *, ...) __SAPHIR_C99(fscanf);
int sscanf(const char *, const char *, ...) __SAPHIR_C99(sscanf);
int vscanf(const char *, __builtin_va_list) __SAPHIR_C99(vscanf);
int vfscanf(FILE *, const char *, __builtin_va_list) __SAPHIR_C99(vfscanf);
int vsscanf(const char *, const char *, __builtin_va_list) __SAPHIR_C99(vsscanf);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
int fputs(const char *, FILE *), puts(const char *);
char *fgets(char *, int, FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);

int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *), fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

FILE *fdopen(int, const char *), *popen(const char *, const char *);
int fileno(FILE *), fseeko(FILE *, off_t, int), pclose(FILE *);
off_t ftello(FILE *);
#ifndef _WIN32
FILE *fmemopen(void *, size_t, const char *), *open_memstream(char **, size_t *);
int dprintf(int, const char *, ...);
ssize_t getdelim(char **, size_t *, int, FILE *), getline(char **, size_t *, FILE *);
#endif

#endif
