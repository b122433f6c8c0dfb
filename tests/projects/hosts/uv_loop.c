/* An idle callback starts a timer, which raises a signal, whose handler ends the loop. */
#include <signal.h>
#include <stdio.h>
#include <uv.h>

static uv_idle_t idle;
static uv_timer_t timer;
static uv_signal_t handler;
static int idles, ticks;

static void on_signal(uv_signal_t *handle, int number) {
    printf("%d idles, %d ticks, signal %d\n", idles, ticks, number);
    uv_signal_stop(handle);
}

static void on_timer(uv_timer_t *handle) {
    if (++ticks < 3) return;
    uv_timer_stop(handle);
    raise(SIGUSR1);
}

static void on_idle(uv_idle_t *handle) {
    if (++idles < 100) return;
    uv_idle_stop(handle);
    uv_timer_start(&timer, on_timer, 1, 1);
}

int main(void) {
    uv_loop_t *loop = uv_default_loop();
    uv_idle_init(loop, &idle);
    uv_timer_init(loop, &timer);
    uv_signal_init(loop, &handler);
    uv_signal_start(&handler, on_signal, SIGUSR1);
    uv_idle_start(&idle, on_idle);
    /* The library returns this structure by value. */
    uv_buf_t buffer = uv_buf_init("abc", 3);
    return uv_run(loop, UV_RUN_DEFAULT) || buffer.len != 3 || buffer.base[2] != 'c';
}
