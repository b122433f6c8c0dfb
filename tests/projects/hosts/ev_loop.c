/* An idle callback starts a timer, which raises a signal, whose handler ends the loop. */
#include <ev.h>
#include <signal.h>
#include <stdio.h>

static ev_idle idle;
static ev_timer timer;
static ev_signal handler;
static int idles, ticks;

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events) {
    printf("%d idles, %d ticks, signal %d\n", idles, ticks, watcher->signum);
    ev_signal_stop(loop, watcher);
}

static void on_timer(struct ev_loop *loop, ev_timer *watcher, int events) {
    if (++ticks < 3) return;
    ev_timer_stop(loop, watcher);
    raise(SIGUSR1);
}

static void on_idle(struct ev_loop *loop, ev_idle *watcher, int events) {
    if (++idles < 100) return;
    ev_idle_stop(loop, watcher);
    ev_timer_start(loop, &timer);
}

int main(void) {
    struct ev_loop *loop = EV_DEFAULT;
    ev_idle_init(&idle, on_idle);
    ev_timer_init(&timer, on_timer, 0.001, 0.001);
    ev_signal_init(&handler, on_signal, SIGUSR1);
    ev_signal_start(loop, &handler);
    ev_idle_start(loop, &idle);
    return ev_run(loop, 0);
}
