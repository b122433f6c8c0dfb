/* <stdio.h>: input and output (C17 7.21), with some of POSIX. */

#ifndef _SAPHIR_LIBC_STDIO_H
#define _SAPHIR_LIBC_STDIO_H

#include <saphir_types.h>

typedef struct _IO_FILE FILE;
typedef struct {
    long __words[2];
} fpos_t;

#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define BUFSIZ 8192
#define EOF (-1)
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define TMP_MAX 238328

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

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

/* Under their plain names, glibc's take %a for an old extension. */
int scanf(const char *, ...) __asm__("__isoc99_scanf");
int fscanf(FILE *, const char *, ...) __asm__("__isoc99_fscanf");
int sscanf(const char *, const char *, ...) __asm__("__isoc99_sscanf");
int vscanf(const char *, __builtin_va_list) __asm__("__isoc99_vscanf");
int vfscanf(FILE *, const char *, __builtin_va_list) __asm__("__isoc99_vfscanf");
int vsscanf(const char *, const char *, __builtin_va_list) __asm__("__isoc99_vsscanf");

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
int fputs(const char *, FILE *), puts(const char *);
char *fgets(char *, int, FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);

int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *), fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

FILE *fdopen(int, const char *), *fmemopen(void *, size_t, const char *);
FILE *open_memstream(char **, size_t *), *popen(const char *, const char *);
int dprintf(int, const char *, ...), fileno(FILE *), fseeko(FILE *, off_t, int), pclose(FILE *);
off_t ftello(FILE *);
ssize_t getdelim(char **, size_t *, int, FILE *), getline(char **, size_t *, FILE *);

#endif
