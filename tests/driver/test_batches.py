"""A module whose functions workers compile must come out as it does from one process."""

import os
import re

import pytest

from saphir.cli.flags import parse
from saphir.codegen.output import Output
from saphir.codegen.transcript import Transcript
from saphir.driver import stages
from saphir.driver.pool import Pool
from saphir.opt import pipeline
from saphir.support.options import Context

SOURCE = r"""
double sin(double), scale(double);
void never_defined(void);
static __attribute__((noinline)) void dies_late(void) { never_defined(); }
struct big { long a[5]; };
__thread int counter;

double constants(double x) { return scale(x * 1.5) + 2.25; }
double same_constants(double x) { return x * 2.25 - 7.0; }
void vectors(float *restrict a, float *restrict b, int n) { while (n--) a[n] += b[n] * 3; }
void waves(double *restrict a, int n) { for (int i = 0; i < n; i++) a[i] = sin(a[i]); }
void shift(char *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i + 1]; }
long aggregate(struct big b, int i) { struct big c = b; { int j = i % 5; counter++; i = j; }
    return c.a[i]; }
int table(int n) {
    switch (n) {
    case 0: return scale(1); case 1: return counter; case 2: return scale(n) * 2;
    case 3: counter++; case 4: return scale(4); case 5: return -counter;
    }
    return 0;
}
int threaded(const char *code) {
    static void *labels[] = {&&stop, &&add, &&twice};
    int value = 0;
    goto *labels[*code++];
    add: value++; goto *labels[*code++];
    twice: value *= 2; goto *labels[*code++];
    stop: return value;
}
void folds_late(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++) sum += 2;
    if (sum != 200) dies_late();
}
"""


def compiled(path, flags, product, pool):
    options = parse(flags.split()).options
    context = Context(options)
    data = stages.compile_file(str(path), product, stages.make_target(options), context, pool)
    assert (context.distribute is None) == (pool is None)
    return data


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "LARGE_MODULE", 100)
    (tmp_path / "a.c").write_text(SOURCE)
    return tmp_path / "a.c"


@pytest.mark.parametrize(
    ("flags", "product"),
    [
        ("-O0 -g -fstack-protector-all", stages.OBJECT),
        ("-O2 -g -fPIC -ffunction-sections -fdata-sections", stages.OBJECT),
        ("-O3 -ffast-math -march=x86-64-v3", stages.OBJECT),
        ("-O2 -g", stages.ASSEMBLY),
    ],
)
def test_the_output_is_the_same_for_any_number_of_workers(source, flags, product):
    one, three = (compiled(source, flags, product, Pool(jobs)) for jobs in (1, 3))
    assert one == three == compiled(source, flags, product, None)
    assert (b"never_defined" in one) == ("-O0" in flags)


def test_inline_assembly_and_helper_routines(source):
    function = """
        __int128 divide%d(__int128 a, __int128 b, int c) {
            __asm__("l%%=: inc %%0; add %%1, %%0" : "+r"(c) : "m"(counter));
            __asm__ goto("jc %%l0" :::: out);
            return a / b + c;
            out: return a %% b;
        }"""
    source.write_text('int counter; __asm__("# first");' + "".join(function % n for n in range(20)))
    text = compiled(source, "-O2", stages.ASSEMBLY, Pool(2))
    assert text == compiled(source, "-O2", stages.ASSEMBLY, None)
    assert len(set(re.findall(rb"l\d+: inc", text))) == 20


def test_a_transcript_misses_no_call():
    public = {name for name, item in vars(Output).items() if callable(item) and name[0] != "_"}
    assert public - set(vars(Transcript)) == {"begin_module", "place_slots"}


@pytest.mark.parametrize(("fault", "message"), [(KeyError, "KeyError"), (None, "was killed")])
def test_a_workers_failure_is_reported(source, monkeypatch, fault, message):
    def fail(function, analyses):
        if function.name == "table":
            raise fault or os._exit(1)

    monkeypatch.setitem(pipeline._loaded, "sink", fail)
    with pytest.raises(Exception) as caught:
        compiled(source, "-O2", stages.OBJECT, Pool(2))
    assert message in repr(caught.value)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
