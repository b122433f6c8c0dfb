/* The part of the OpenMP run time that offloads, as one object. There is at most one device. */

#include <omp.h>

#include "cuda.c"
#include "hsa.c"
#include "blocks.c"
#include "maps.c"

#define INITIAL_DEVICE -1
#define DEFAULT_DEVICE -2
#define MOST_GROUPS (1 << 20)

static Lock device_lock;
static Image *waiting_images; /* Those that have yet to be loaded. */
static const char *absence = "no part of the program was compiled with -foffload";
static int is_probed, is_open;

/* Each module with kernels calls this as it starts. */
void __saphir_register_image(Image *image) {
    Driver *needed = image->is_hsa ? &hsa_driver : &cuda_driver;
    __saphir_lock(&device_lock);
    if (driver && driver != needed) __saphir_fail("the program mixes two kinds of -foffload");
    driver = needed;
    image->next = waiting_images;
    waiting_images = image;
    __saphir_unlock(&device_lock);
}

/* Returns why there is no device, or null if there is one. */
const char *__saphir_missing_device(void) {
    __saphir_lock(&device_lock);
    if (driver && !is_probed) {
        int is_disabled = __saphir_variable_is("OMP_TARGET_OFFLOAD", "disabled");
        absence = is_disabled ? "OMP_TARGET_OFFLOAD is DISABLED" : driver->open();
        is_probed = 1;
    }
    const char *reason = absence;
    __saphir_unlock(&device_lock);
    return reason;
}

static void load_image(Image *image) {
    void *module = driver->load(image);
    for (Resident *variable = image->residents; variable < image->residents + image->resident_count;
         variable++) {
        if (find_block(variable->host, variable->size))
            __saphir_fail("%s: the device has '%s' twice", directive, variable->name);
        Block *block = insert_block(__saphir_zeros(sizeof *block), variable->host, variable->size);
        block->shift = (size_t)driver->find_variable(module, variable->name) - (size_t)block->start;
    }
}

static void begin(const char *where) {
    __saphir_lock(&device_lock);
    directive = where;
    driver->enter();
    for (; waiting_images; waiting_images = waiting_images->next) load_image(waiting_images);
}

static void end(void) {
    driver->leave();
    __saphir_unlock(&device_lock);
}

/* Returns the handle that a directive goes on with, which is null for the host. */
Driver *__saphir_choose_device(const char *where, long number, int is_wanted, int lacks_code) {
    if (number == DEFAULT_DEVICE) number = __saphir_thread()->controls.device;
    if (!is_wanted || number == INITIAL_DEVICE) return NULL;
    const char *reason = __saphir_missing_device();
    if (!reason && number == 1) return NULL; /* The host comes after the devices. */
    if (!reason && number) reason = "none has that number";
    if (reason && __saphir_variable_is("OMP_TARGET_OFFLOAD", "mandatory"))
        __saphir_fail("%s: OMP_TARGET_OFFLOAD is MANDATORY, but there is no device: %s", where,
                      reason);
    if (!reason && lacks_code) /* On the host, it would miss the data that is on the device. */
        __saphir_fail("%s: this loop was compiled without -foffload, unlike others", where);
    return reason ? NULL : driver;
}

static void apply(void (*action)(Map *, long), const char *where, Map *maps, long count) {
    begin(where);
    action(maps, count);
    end();
}

void __saphir_enter_data(Driver *device, const char *where, Map *maps, long count) {
    for (long i = 0; i < count; i++) maps[i].translated = maps[i].base;
    if (device) apply(enter_maps, where, maps, count);
}

void __saphir_exit_data(Driver *device, const char *where, Map *maps, long count) {
    if (device) apply(exit_maps, where, maps, count);
}

void __saphir_update_data(Driver *device, const char *where, Map *maps, long count) {
    if (device) apply(update_maps, where, maps, count);
}

/* A kernel that can fail takes, as its last argument, where to leave a status. */
static int run_kernel(Kernel *kernel, char *arguments, int groups, int group_size) {
    int status = 0;
    Block *block = kernel->can_fail ? new_block((char *)&status, sizeof status) : NULL;
    if (block) {
        char *address = on_device(block, block->start);
        memcpy(arguments + kernel->argument_bytes - sizeof address, &address, sizeof address);
        copy_block(block, block->start, sizeof status, 1);
    }
    driver->run(kernel, arguments, groups, group_size);
    if (block) {
        copy_block(block, block->start, sizeof status, 0);
        delete_block(block);
    }
    return status;
}

/* The kernel strides over the iterations, so `count` only helps to size the grid. */
int __saphir_run_target(Driver *device, Image *image, int number, long count, int groups,
                        Body *body, void *record, int threads, int schedule, long chunk) {
    if (!device) return __saphir_run_parallel(body, record, threads, schedule, chunk);
    Kernel *kernel = &image->kernels[number];
    begin(kernel->where);
    if (threads <= 0) threads = driver->usual_group_size;
    if (threads > kernel->largest_group) threads = kernel->largest_group;
    if (groups <= 0) {
        long needed = count > 0 ? (count - 1) / threads + 1 : 1;
        groups = needed < driver->enough_groups ? needed : driver->enough_groups;
    }
    int status = run_kernel(kernel, record, groups < MOST_GROUPS ? groups : MOST_GROUPS, threads);
    end();
    return status;
}

void *__saphir_device_allocate(size_t size) {
    begin("omp_target_alloc");
    void *memory = driver->allocate(size + KEPT_ALIGNMENT);
    end();
    return memory;
}

void __saphir_device_free(void *memory) {
    begin("omp_target_free");
    driver->release(memory);
    end();
}

int __saphir_device_has(const void *pointer) {
    begin("omp_target_is_present");
    int is_present = find_block(pointer, 0) != NULL;
    end();
    return is_present;
}

void __saphir_device_copy(char *to, const char *from, size_t size, int is_inward) {
    begin("omp_target_memcpy");
    if (is_inward) driver->copy_in(to, from, size);
    else driver->copy_out(to, from, size);
    end();
}

HIDDEN int omp_get_num_devices(void) { return !__saphir_missing_device(); }
HIDDEN int omp_get_initial_device(void) { return omp_get_num_devices(); }

static int is_host(int number) {
    return number == INITIAL_DEVICE || number == omp_get_initial_device();
}

static int is_device(int number) { return number == 0 && omp_get_num_devices(); }

HIDDEN void *omp_target_alloc(size_t size, int number) {
    if (!size) return NULL;
    if (is_host(number)) return malloc(size);
    return is_device(number) ? __saphir_device_allocate(size) : NULL;
}

HIDDEN void omp_target_free(void *memory, int number) {
    if (is_host(number)) free(memory);
    else if (memory && is_device(number)) __saphir_device_free(memory);
}

HIDDEN int omp_target_is_present(const void *pointer, int number) {
    return is_host(number) || (is_device(number) && __saphir_device_has(pointer));
}

HIDDEN int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset,
                             size_t from_offset, int to_number, int from_number) {
    int is_inward = is_device(to_number), is_outward = is_device(from_number);
    if (!(is_inward || is_host(to_number)) || !(is_outward || is_host(from_number))) return 1;
    if (!size) return 0;
    char *target = (char *)to + to_offset;
    const char *source = (const char *)from + from_offset;
    if (is_inward && is_outward) {
        char *between = __saphir_zeros(size);
        __saphir_device_copy(between, source, size, 0);
        __saphir_device_copy(target, between, size, 1);
        free(between);
    } else if (is_inward || is_outward) {
        __saphir_device_copy(target, source, size, is_inward);
    } else {
        memmove(target, source, size);
    }
    return 0;
}
