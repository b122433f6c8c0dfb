"""Stack protectors, stack probes and control-flow marks do what they promise."""

import re
import signal

import pytest

from tests.objects.support import both_routes, compile_text, execute, link, needs_tools
from tests.targets.x86_64.support import run

pytestmark = needs_tools

SMASHERS = """
#include <stdlib.h>
__attribute__((noinline)) void fill(volatile char *p, int n) { while (n--) *p++ = 'x'; }
__attribute__((noinline)) int last(int n) { return n - n; }
int array(int n) { char a[16]; long kept = n; fill(a, n); return last(kept); }
int indexed(int n) { volatile char a[16]; for (int i = 0; i < n; i++) a[i] = 1; return 0; }
int dynamic(int n) { fill(__builtin_alloca(n / 64 + 16), n); return 0; }
int scalar(int n) { int a; fill((char *)&a, n); return 0; }
int plain(int n) { return n + 1; }
int (*volatile const cases[])(int) = {array, indexed, dynamic, scalar};
int main(int count, char **words) { return cases[atoi(words[1])](atoi(words[2])); }
"""


@both_routes
@pytest.mark.parametrize("level", [0, 2])
def test_a_smashed_buffer_is_caught(route, level, tmp_path):
    ours = compile_text(tmp_path / "a.c", SMASHERS, route, level, stack_protector="strong")
    program = link(tmp_path, ours)
    for case, too_many in enumerate([17, 17, 96, 12]):
        assert execute(program, case, 4).returncode == 0
        smashed = execute(program, case, too_many + 7)
        assert smashed.returncode == -signal.SIGABRT
        assert "stack smashing detected" in smashed.stderr


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("", ""),
        ("explicit", ""),
        ("buffers", "array indexed dynamic"),
        ("strong", "array indexed dynamic scalar"),
        ("all", "fill last array indexed dynamic scalar plain main"),
    ],
)
def test_each_level_chooses_its_functions(level, expected, tmp_path):
    ours = compile_text(tmp_path / "a.c", SMASHERS, level=2, stack_protector=level)
    bodies = re.findall(r"<(\w+)>:\n((?:.+\n)+)", run("objdump", "-dr", ours))
    assert {name for name, code in bodies if "__stack_chk_fail" in code} == set(expected.split())


LEAPS = """
__attribute__((noinline)) void touch(volatile char *p) { *p = 1; }
void unrolled(void) { char a[14000]; touch(a); }
void looped(void) { char a[100000]; touch(a); }
void dynamic(void) { volatile int n = 100000; char a[n]; touch(a); }
"""

# Below a small stack lies one guard page, and below that, memory that a leap would land in.
SMALL_STACK = """
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
void unrolled(void), looped(void), dynamic(void);
int main(int count, char **words) {
    void (*cases[])(void) = {unrolled, looped, dynamic};
    char *memory = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = memory + (1 << 19);
    mprotect(guard, 4096, PROT_NONE);
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){guard + 4096, 0, atoi(words[2])};
    there.uc_link = &here;
    makecontext(&there, cases[atoi(words[1])], 0);
    return swapcontext(&here, &there);
}
"""


def test_large_frames_cannot_leap_over_the_guard_page(tmp_path):
    program = link(tmp_path, compile_text(tmp_path / "a.c", LEAPS, level=2), main=SMALL_STACK)
    for case in range(3):
        assert execute(program, case, 200000).returncode == 0
        assert execute(program, case, 4096).returncode == -signal.SIGSEGV


BRANCHES = """
#include <setjmp.h>
jmp_buf buffer;
int g(int);
int pick(int n) {
    switch (n) {
    case 0: return g(5); case 1: return g(n) + 1; case 2: return g(2) * 3;
    case 3: return g(1) - 4; case 4: return g(g(1)); case 5: return -g(0);
    }
    return 0;
}
int twice(void) { return setjmp(buffer); }
int labels(int n) { static void *to[] = {&&a, &&b}; goto *to[n]; a: return 1; b: return 2; }
"""


@both_routes
def test_indirect_branches_land_on_marks(route, tmp_path):
    ours = compile_text(tmp_path / "a.c", BRANCHES, route, 2, branch_protection="full")
    assert "IBT, SHSTK" in run("readelf", "-n", ours)
    bodies = dict(re.findall(r"<(\w+)>:\n((?:.+\n)+)", run("objdump", "-d", ours)))
    assert all("endbr64" in bodies[name].splitlines()[0] for name in ("pick", "twice", "labels"))
    assert bodies["pick"].count("endbr64") == 7
    assert re.search(r"call.*\n.*endbr64", bodies["twice"])
    assert run("objdump", "-d", ours).count("endbr64") == 7 + 2 + 3


@both_routes
def test_the_stack_is_not_executable_and_calls_can_skip_the_plt(route, tmp_path):
    text = 'int puts(const char *); int main(void) { puts("a"); return puts("b") < 0; }'
    ours = compile_text(tmp_path / "a.c", text, route, 2, plt=False)
    assert "PLT32" not in run("readelf", "-r", ours)
    program = link(tmp_path, ours)
    assert run(program) == "a\nb\n"
    assert re.search(r"GNU_STACK.* RW ", run("readelf", "-lW", program))
