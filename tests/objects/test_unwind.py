"""Other people's unwinders find their way through our frames."""

import pytest

from tests.helpers import needs
from tests.objects.support import both_routes, compile_text, link, needs_tools
from tests.targets.x86_64.support import run

pytestmark = needs_tools

FRAMES = """
#define APART __attribute__((noinline))
struct wide { _Alignas(64) long a[16]; };
long seen;
APART long touch(volatile char *p) { return *p = 1; }
APART long leaf(long n) { volatile long a[4]; a[n & 3] = n; return a[n & 3]; }
APART long busy(long n) {
    long a = leaf(n), b = leaf(a + 1), c = leaf(b + 2), d = leaf(c), e = leaf(d), f = leaf(e);
    return a * b + c * d + e * f + leaf(n) * n;
}
APART long wrapped(long n) {
    if (n == 0) return 1;
    long a = busy(n);
    if (a == 7 || n == 2) return leaf(a);
    for (int i = 0; i < n; i++) { if (i == 3) return a; a += leaf(i); }
    return a + n;
}
APART long pages(long n) { char a[9000]; return n ? touch(a + n) : 0; }
APART long huge(long n) { char a[50000]; return n ? touch(a + n) + n : 0; }
APART long growing(long n) { char a[n * 3000 + 1], b[30000]; return touch(a) + touch(b) + n; }
APART long takes(struct wide w) { return w.a[1]; }
APART long realigned(long n) { struct wide w = {{n, n}}; return takes(w) + touch((char *)&w); }
long all(long n) {
    switch (n) { case 0: seen++; case 1: seen *= 3; case 2: seen--; case 3: seen ^= 5; case 4:; }
    return wrapped(n) + pages(n) + huge(n) + growing(n) + realigned(n);
}
"""

# The processor traps after each instruction, and the handler unwinds from there to `back`.
STEPPER = r"""
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unwind.h>
extern char stepped[], back[], end[];
void step(long);
__asm__(".text\nstep: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d; mov $114, %r14d\n"
        "mov $115, %r15d; pushf; orw $256, (%rsp); popf\n"
        "stepped: call all\nback: pushf; andw $~256, (%rsp); popf\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\nend: ret");
static long steps, good;
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
    if ((char *)_Unwind_GetIP(frame) != back) return _URC_NO_REASON;
    int saved[] = {3, 6, 12, 13, 14, 15}, right = 0;
    for (int i = 0; i < 6; i++) right += _Unwind_GetGR(frame, saved[i]) == 100 + saved[i];
    good += right == 6;
    return _URC_END_OF_STACK;
}
static void trap(int signal, siginfo_t *info, void *context) {
    char *pc = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (pc < stepped || pc > end) steps++, _Unwind_Backtrace(visit, 0);
}
int main(void) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = trap, .sa_flags = SA_SIGINFO}, 0);
    for (long n = 0; n < 6; n++) step(n);
    printf("%ld %ld\n", steps, good);
}
"""


@both_routes
@pytest.mark.parametrize(
    "choices",
    [{}, {"level": 2}, {"level": 2, "frame_pointer": True}, {"level": 2, "stack_protector": "all"}],
    ids=str,
)
def test_the_caller_is_found_from_every_instruction(route, choices, tmp_path):
    ours = compile_text(tmp_path / "frames.c", FRAMES, route, **choices)
    steps, good = map(int, run(link(tmp_path, ours, "-Wl,-z,now", main=STEPPER)).split())
    assert good == steps > 1000


THROUGH = """
long through(long (*f)(long), long n) {
    if (n < 0) return 0;
    char room[n + 1];
    long a = f(0), b = f(0), c = f(0);
    room[n] = f(n);
    return a + b + c + room[n / 2];
}
"""

CATCHER = r"""
#include <cstdio>
#include <pthread.h>
extern "C" long through(long (*)(long), long);
struct Loud { ~Loud() { std::puts("cleaned"); } };
int main() {
    try { through([](long n) -> long { if (n) throw n; return 0; }, 42); }
    catch (long n) { std::printf("caught %ld\n", n); }
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *) -> void * {
        Loud loud;
        pthread_cancel(pthread_self());
        through([](long) -> long { pthread_testcancel(); return 0; }, 1);
        return nullptr;
    }, nullptr);
    pthread_join(thread, nullptr);
}
"""


@needs("g++")
def test_exceptions_and_cancellation_pass_through(tmp_path):
    ours = compile_text(tmp_path / "through.c", THROUGH, level=2)
    program = link(tmp_path, ours, "-pthread", main=CATCHER, compiler="g++")
    assert run(program) == "caught 42\ncleaned\n"
