"""What a parallel loop becomes on a device and on threads. tests/openmp runs such code."""

import pytest

from saphir.ir.printer import print_module
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import optimize
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import lower

SOURCE = """
static const char *const names[] = {{"one", "two"}};
int on_host;
__attribute__((noinline)) static int initial(int i) {{ return *names[i & 1]; }}
static void clear(int *a, int n) {{
    #pragma omp parallel for
    for (int i = 0; i < n; i++) a[i] = 0;
}}
long f(int *a, int n) {{
    int sum = 0; short most = 0; float product = 1; __int128 wide = 0;
    #pragma omp target teams distribute parallel for map(a[:n]) {clauses}
    for (int i = 0; i < n; i++) {{ {body} }}
    return sum + most + product + wide;
}}"""


def outlined(clauses, body):
    """Return the text of the host's module, and of the device's."""
    context = Context(Options(1, verify=True))
    module = lower(SOURCE.format(clauses=clauses, body=body), context, openmp=True, offload="ptx")
    optimize(module, X86_64(), context)
    verify_module(module.offload.device)
    return print_module(module), print_module(module.offload.device)


@pytest.mark.parametrize(
    ("clauses", "body", "on_device"),
    [
        ("reduction(+: sum)", "sum += a[i];", "atomic_rmw add relaxed i32"),
        ("reduction(max: most)", "if (a[i] > most) most = a[i];", "atomic_rmw smax relaxed i16"),
        ("reduction(*: product)", "product *= a[i];", "atomic_cas relaxed i32"),
    ],
)
def test_a_device_reduces_atomically_and_threads_in_turn(clauses, body, on_device):
    host, device = outlined(clauses, body)
    assert on_device in device
    assert "atomic" not in host and "call @__saphir_take_turn" in host
    assert "call @__saphir_run_target" in host


@pytest.mark.parametrize(
    ("clauses", "divides", "is_clamped"),
    [("", False, False), ("schedule(static, 4)", True, False), ("schedule(static, n)", True, True)],
)
def test_the_grid_strides_over_chunks(clauses, divides, is_clamped):
    _, device = outlined(clauses, "a[i] = i;")
    assert ("urem i64" in device, "smin i64" in device) == (divides, is_clamped)


def test_a_kernel_takes_along_what_it_refers_to():
    _, device = outlined("", "a[i] = initial(i) + initial(a[i]);")
    assert device.count("func @initial") == device.count("var @names") == 1
    assert '"one' in device and "on_host size" not in device


@pytest.mark.parametrize(
    ("clauses", "body", "message"),
    [
        ("reduction(+: wide)", "wide += a[i];", "cannot reduce values of 128 bits"),
        ("", "clear(a, i);", "cannot start a parallel loop"),
    ],
)
def test_what_a_device_cannot_do_is_an_error(clauses, body, message):
    with pytest.raises(CompileError, match=message):
        outlined(clauses, body)
