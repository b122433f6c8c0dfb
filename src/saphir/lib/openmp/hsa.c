/* Runs HSAIL that gccbrig has compiled for this processor. The device's memory is a heap apart. */

#include "device.h"

#define LARGEST_GROUP 1024
#define HSA_ALIGNMENT 256

/* HSA's kernel dispatch packet. The grid is counted in threads. */
typedef struct {
    unsigned short header, dimensions, group_size[3], reserved;
    unsigned grid_size[3], private_bytes, group_bytes;
    void *unused[4];
} Packet;

/* What gccbrig's run time takes. It fills in the rest. */
typedef struct {
    Packet *packet;
    long unused[12];
    void *arguments;
} Dispatch;

static const char *hsa_open(void) {
    system_share_math_library(); /* gccbrig's run time uses it, and does not say so. */
    if (system_open_library("libhsail-rt.so.0")) return NULL;
    return "gccbrig's run time, libhsail-rt.so.0, cannot be loaded";
}

static void hsa_switch(void) {}

static void *hsa_find(void *module, const char *name) {
    void *address = system_find(module, name);
    if (!address) __saphir_fail("%s: the HSA module lacks '%s'", directive, name);
    return address;
}

static char *hsa_find_variable(void *module, const char *name) { return hsa_find(module, name); }

static void *hsa_load(Image *image) {
    void *module = system_load_library(image->code, image->code_size);
    if (!module) {
        const char *reason = system_library_error();
        __saphir_fail("%s: cannot load the HSA module: %s", directive, reason ? reason : "no room");
    }
    for (long i = 0; i < image->kernel_count; i++) {
        image->kernels[i].function = hsa_find(module, image->kernels[i].name);
        image->kernels[i].largest_group = LARGEST_GROUP;
    }
    return module;
}

static char *hsa_allocate(size_t size) {
    return aligned_alloc(HSA_ALIGNMENT, (size / HSA_ALIGNMENT + 1) * HSA_ALIGNMENT);
}

static void hsa_release(char *memory) { free(memory); }
static void hsa_copy_in(char *to, const void *from, size_t size) { memcpy(to, from, size); }
static void hsa_copy_out(void *to, const char *from, size_t size) { memcpy(to, from, size); }

static void hsa_run(Kernel *kernel, void *arguments, int groups, int group_size) {
    Packet packet = {
        .dimensions = 1,
        .group_size = {group_size, 1, 1},
        .grid_size = {groups * group_size, 1, 1},
        .private_bytes = kernel->private_bytes,
        .group_bytes = kernel->group_bytes,
    };
    Dispatch dispatch = {.packet = &packet, .arguments = arguments};
    char *group_memory = hsa_allocate(kernel->group_bytes);
    if (!group_memory) __saphir_fail("out of memory");
    ((void (*)(Dispatch *, void *))kernel->function)(&dispatch, group_memory);
    free(group_memory);
}

/* One processor runs the groups in turn, so few will do. */
static Driver hsa_driver = {
    hsa_open,    hsa_switch,  hsa_switch,   hsa_load, hsa_find_variable,      hsa_allocate,
    hsa_release, hsa_copy_in, hsa_copy_out, hsa_run,  .usual_group_size = 64, .enough_groups = 4,
};
