/* What the compiler embeds for a device, and what a device's driver must offer. */

#pragma once

#include "runtime.h"

/* driver/offload.py writes these three, in words of eight bytes. The last members start as zero. */
typedef struct {
    const char *name;
    const char *where; /* The loop's file and line. */
    long argument_bytes, can_fail, group_bytes, private_bytes;
    void *function;
    long largest_group;
} Kernel;

/* A variable of `declare target`. */
typedef struct {
    const char *name;
    char *host;
    long size;
} Resident;

typedef struct Image Image;
struct Image {
    long is_hsa;
    const char *code; /* PTX text, or the shared library that gccbrig made of HSAIL. */
    long code_size;
    Kernel *kernels;
    long kernel_count;
    Resident *residents;
    long resident_count;
    Image *next;
};

/* Only `open` may fail: it returns why there is no device. The others end the program. */
typedef struct {
    const char *(*open)(void);
    void (*enter)(void); /* A thread calls this before the functions below, and `leave` after. */
    void (*leave)(void);
    void *(*load)(Image *image); /* Fills in the kernels, and returns the module. */
    char *(*find_variable)(void *module, const char *name);
    char *(*allocate)(size_t size); /* Null if the memory is full. */
    void (*release)(char *memory);
    void (*copy_in)(char *device, const void *host, size_t size);
    void (*copy_out)(void *host, const char *device, size_t size);
    void (*run)(Kernel *kernel, void *arguments, int groups, int group_size);
    int usual_group_size;
    int enough_groups; /* To keep the whole device busy. */
} Driver;

/* The directive that is being carried out, for messages. */
static const char *directive;
