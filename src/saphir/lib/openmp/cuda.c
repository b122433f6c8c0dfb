/* Runs PTX through NVIDIA's driver, which is loaded when a program first asks for a device. */

#include "device.h"

/* Numbers from the CUDA driver API. Every function returns 0 for success. */
enum { MULTIPROCESSOR_COUNT = 16, MAX_THREADS_PER_BLOCK = 0, OUT_OF_MEMORY = 2 };
enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6 };
enum { LAUNCH_END, LAUNCH_BUFFER, LAUNCH_BUFFER_SIZE };

/* Several times what a multiprocessor holds at once, so that the last wave is a small part. */
#define GROUPS_PER_MULTIPROCESSOR 32

#define CUDA_FUNCTIONS(X)                                                                      \
    X(cuGetErrorString, int, const char **)                                                    \
    X(cuInit, unsigned)                                                                        \
    X(cuDeviceGet, int *, int)                                                                 \
    X(cuDeviceGetAttribute, int *, int, int)                                                   \
    X(cuDevicePrimaryCtxRetain, void **, int)                                                  \
    X(cuCtxPushCurrent_v2, void *)                                                             \
    X(cuCtxPopCurrent_v2, void **)                                                             \
    X(cuCtxSynchronize, void)                                                                  \
    X(cuModuleLoadDataEx, void **, const void *, unsigned, int *, void **)                     \
    X(cuModuleGetFunction, void **, void *, const char *)                                      \
    X(cuModuleGetGlobal_v2, char **, size_t *, void *, const char *)                           \
    X(cuFuncGetAttribute, int *, int, void *)                                                  \
    X(cuMemAlloc_v2, char **, size_t)                                                          \
    X(cuMemFree_v2, char *)                                                                    \
    X(cuMemcpyHtoD_v2, char *, const void *, size_t)                                           \
    X(cuMemcpyDtoH_v2, void *, const char *, size_t)                                           \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
      unsigned, void *, void **, void **)

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
CUDA_FUNCTIONS(DECLARE)

static Driver cuda_driver;
static void *cuda_context;

static const char *cuda_message(int result) {
    const char *text = NULL;
    cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

static void cuda_check(int result, const char *name) {
    if (result) __saphir_fail("%s: %s failed: %s", directive, name, cuda_message(result));
}

#define CUDA(name, ...) cuda_check(name(__VA_ARGS__), #name)

static const char *cuda_open(void) {
    void *library = system_open_library("libcuda.so.1");
    if (!library) return "NVIDIA's driver, libcuda.so.1, cannot be loaded";
#define FIND(name, ...) \
    if (!(name = system_find(library, #name))) return "NVIDIA's driver lacks " #name;
    CUDA_FUNCTIONS(FIND)
    int device, multiprocessors, result = cuInit(0);
    if (!result) result = cuDeviceGet(&device, 0);
    if (!result) result = cuDeviceGetAttribute(&multiprocessors, MULTIPROCESSOR_COUNT, device);
    if (!result) result = cuDevicePrimaryCtxRetain(&cuda_context, device);
    if (result) return cuda_message(result);
    cuda_driver.enough_groups = multiprocessors * GROUPS_PER_MULTIPROCESSOR;
    return NULL;
}

/* Other code in this thread may have a context of its own, which must be current again later. */
static void cuda_enter(void) { CUDA(cuCtxPushCurrent_v2, cuda_context); }

static void cuda_leave(void) {
    void *ours;
    CUDA(cuCtxPopCurrent_v2, &ours);
}

static void *cuda_load(Image *image) {
    char log[2048] = "";
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};
    void *module, *values[] = {log, (void *)sizeof log};
    int result = cuModuleLoadDataEx(&module, image->code, 2, options, values);
    if (result)
        __saphir_fail("%s: the driver refused the PTX: %s\n%s", image->kernels[0].where,
                      cuda_message(result), log);
    for (Kernel *kernel = image->kernels; kernel < image->kernels + image->kernel_count; kernel++) {
        int largest;
        CUDA(cuModuleGetFunction, &kernel->function, module, kernel->name);
        CUDA(cuFuncGetAttribute, &largest, MAX_THREADS_PER_BLOCK, kernel->function);
        kernel->largest_group = largest;
    }
    return module;
}

static char *cuda_find_variable(void *module, const char *name) {
    char *address;
    size_t size;
    CUDA(cuModuleGetGlobal_v2, &address, &size, module, name);
    return address;
}

static char *cuda_allocate(size_t size) {
    char *memory;
    int result = cuMemAlloc_v2(&memory, size);
    if (result == OUT_OF_MEMORY) return NULL;
    cuda_check(result, "cuMemAlloc_v2");
    return memory;
}

static void cuda_release(char *memory) { CUDA(cuMemFree_v2, memory); }

static void cuda_copy_in(char *device, const void *host, size_t size) {
    CUDA(cuMemcpyHtoD_v2, device, host, size);
}

static void cuda_copy_out(void *host, const char *device, size_t size) {
    CUDA(cuMemcpyDtoH_v2, host, device, size);
}

static void cuda_run(Kernel *kernel, void *arguments, int groups, int group_size) {
    size_t size = kernel->argument_bytes;
    void *extra[] = {(void *)LAUNCH_BUFFER, arguments, (void *)LAUNCH_BUFFER_SIZE, &size,
                     (void *)LAUNCH_END};
    CUDA(cuLaunchKernel, kernel->function, groups, 1, 1, group_size, 1, 1, 0, NULL, NULL,
         size ? extra : NULL);
    cuda_check(cuCtxSynchronize(), "the target loop");
}

static Driver cuda_driver = {
    cuda_open,    cuda_enter,   cuda_leave,    cuda_load, cuda_find_variable, cuda_allocate,
    cuda_release, cuda_copy_in, cuda_copy_out, cuda_run,  .usual_group_size = 256,
};
