/* A plugin for qemu-user that prints how many instructions a program has executed.
   Debian ships no header for plugins, so what this needs of qemu's interface is declared here. */
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);

/* The version of that interface, which must be one that qemu still takes. */
int qemu_plugin_version = VERSION;

static uint64_t total;

static void executed(unsigned cpu, void *length) { total += (uintptr_t)length; }

static void translated(uint64_t plugin, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void finished(uint64_t plugin, void *unused) {
    fprintf(stderr, "summary: %" PRIu64 "\n", total);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    qemu_plugin_register_atexit_cb(plugin, finished, NULL);
    return 0;
}
