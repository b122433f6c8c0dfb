"""Target loops: on the stand-in for NVIDIA's driver, under gccbrig, and on the host."""

import json
import subprocess
import sys

import pytest

from saphir.cli.main import main
from tests.gpu import stand_in
from tests.gpu.brig import GCCBRIG
from tests.helpers import ROOT, needs
from tests.openmp.support import PROGRAMS, build, run

pytestmark = needs("ld")

TARGET = "#pragma omp target teams distribute parallel for"
FOR_CUDA = ("-foffload=nvptx-none", "-shared", "-fPIC")


@pytest.fixture(scope="module")
def on_device(tmp_path_factory):
    """Run the `main` of a shared library, with the stand-in as its driver."""
    shim = stand_in.build_shim(tmp_path_factory.mktemp("stand_in"))
    command = (sys.executable, "-m", "tests.gpu.stand_in", shim)
    return lambda program, **variables: run(*command, program, PYTHONPATH=ROOT, **variables)


def in_main(statements):
    return f'#include "check.h"\nint main(void) {{\n{statements}\n}}\n'


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    output = tmp_path_factory.mktemp("kernels") / "kernels.so"
    return build(PROGRAMS / "kernels.c", output, "-O2", *FOR_CUDA)


def test_kernels_run_on_the_device_and_free_its_memory(kernels, on_device):
    result = on_device(kernels, OMP_TARGET_OFFLOAD="MANDATORY")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    output, counts = result.stdout.splitlines()
    calls = json.loads(counts)
    assert (output, calls["cuLaunchKernel"], calls["cuModuleLoadDataEx"]) == ("1 0", 8, 1)
    assert calls["cuCtxPushCurrent_v2"] == calls["cuCtxPopCurrent_v2"]
    assert calls["cuMemFree_v2"] == 8  # Each array of more than a few words.


@pytest.mark.parametrize("why", [{"CUDA_VISIBLE_DEVICES": ""}, {"OMP_TARGET_OFFLOAD": "disabled"}])
def test_without_a_device_the_host_takes_over(kernels, on_device, why):
    result = on_device(kernels, **why)
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "0 1")


def test_mandatory_offloading_needs_a_device(kernels, on_device, tmp_path):
    result = on_device(kernels, CUDA_VISIBLE_DEVICES="", OMP_TARGET_OFFLOAD="MANDATORY")
    assert result.returncode == 1
    assert "OMP_TARGET_OFFLOAD is MANDATORY, but there is no device" in result.stderr
    assert "kernels.c:" in result.stderr

    plain = build(PROGRAMS / "kernels.c", tmp_path / "plain")
    assert run(plain).stdout == "0 1\n"
    assert "compiled with -foffload" in run(plain, OMP_TARGET_OFFLOAD="mandatory").stderr


@pytest.mark.parametrize(("name", "level"), [("kernels", "-O0"), ("maps", "-O0"), ("maps", "-O2")])
def test_program_on_the_stand_in(name, level, on_device, tmp_path):
    result = on_device(build(PROGRAMS / f"{name}.c", tmp_path / "program.so", level, *FOR_CUDA))
    assert (result.returncode, result.stderr) == (0, ""), result.stdout


@needs("HSAILasm")
@needs(GCCBRIG)
@pytest.mark.parametrize("name", ["kernels", "maps"])
def test_program_under_gccbrig(name, tmp_path):
    program = build(PROGRAMS / f"{name}.c", tmp_path / "program", "-O2", "-foffload=hsa")
    result = run(program, OMP_TARGET_OFFLOAD="MANDATORY")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        (
            f"int *p = malloc(8);\n{TARGET}\nfor (int i = 0; i < 2; i++) p[i] = 0;",
            ":4: the target loop failed",
        ),
        (
            "int a[9];\n#pragma omp target data map(a[:5])\n#pragma omp target data map(a[3:5])\n;",
            ":5: only a part of these 20 bytes is on the device",
        ),
        (
            "int a[3][3];\n#pragma omp target enter data map(to : a[:2][:2])",
            ":4: a section has a negative length or is not contiguous",
        ),
        (
            "char *p = malloc(1 << 27);\n#pragma omp target enter data map(alloc : p[:1 << 27])",
            ":4: the device has no room for 134217728 bytes",
        ),
    ],
)
def test_a_bad_map_is_reported_with_its_line(statements, message, on_device, tmp_path):
    source = in_main(f"{statements}\n{TARGET}\nfor (int i = 0; i < 1; i++);")
    result = on_device(build(source, tmp_path / "program.so", *FOR_CUDA))
    assert result.returncode == 1
    assert f"program.c{message}" in result.stderr


def test_files_share_the_device_and_the_grid_strides(on_device, tmp_path):
    other = f"void twice(long *p) {{\n{TARGET}\nfor (int i = 0; i < 2100; i++) p[i] *= 2; }}"
    source = in_main(f"""
        void twice(long *);
        static long a[2100];
        long sum = 0;
    #pragma omp target data map(alloc : a)
        {{
    {TARGET}
            for (int i = 0; i < 2100; i++) a[i] = i;
            twice(a);
    {TARGET} reduction(+ : sum) num_teams(3)
            for (int i = 0; i < 2100; i++) sum += a[i];
        }}
        CHECK(sum == 2099 * 2100 && !a[5]);""")
    offloaded = build(other, tmp_path / "other.o", "-c", "-fPIC", "-foffload=nvptx-none")
    result = on_device(build(source, tmp_path / "both.so", offloaded, "-O1", *FOR_CUDA))
    assert (result.returncode, json.loads(result.stdout)["bytes out"]) == (0, 8)

    plain = build(other, tmp_path / "other.o", "-c", "-fPIC")
    result = on_device(build(source, tmp_path / "mixed.so", plain, *FOR_CUDA))
    assert "other.c:2: this loop was compiled without -foffload" in result.stderr


def test_a_status_comes_back_from_the_device(on_device, tmp_path):
    source = tmp_path / "status.sir"
    source.write_text("""sir 1
func @saphir.parallel() -> i32
func @saphir.parallel.range() -> (i1, i64, i64)
func @__saphir_choose_device(ptr, i64, i32, i32) -> ptr
func @main() -> i32 {
  %device = call @__saphir_choose_device(ptr null, i64 0, i32 1, i32 0) -> ptr
  %s = call @saphir.parallel(ptr @body, i64 9, i32 0, i32 1, i64 0, ptr %device, i32 0) -> i32
  return %s
}
func @body(ptr %thread) -> i32 internal {
  %more, %first, %end = call @saphir.parallel.range(ptr %thread, i64 9) -> (i1, i64, i64)
  %fails = eq i64 %first, 7
  %status = select i32 %fails, 42, 0
  return %status
}
""")
    assert on_device(build(source, tmp_path / "status.so", *FOR_CUDA)).returncode == 42


@pytest.mark.parametrize(
    ("language", "assembler"),
    [
        pytest.param("ptx", ["ptxas", "-arch=sm_90", "-O0"], marks=needs("ptxas")),
        pytest.param("hsail", ["HSAILasm"], marks=needs("HSAILasm")),
    ],
)
@pytest.mark.parametrize("name", ["kernels", "maps"])
def test_the_emitted_text_assembles(name, language, assembler, tmp_path):
    text = build(PROGRAMS / f"{name}.c", tmp_path / f"k.{language}", "-O2", f"--emit={language}")
    subprocess.run([*assembler, text, "-o", tmp_path / "k.brig"], check=True, timeout=120)


def test_restrict_reaches_the_kernel(tmp_path):
    source = f"""
    void copy(int n, const float *RESTRICT x, float *RESTRICT y) {{
    {TARGET} map(to : x[:n]) map(from : y[:n])
        for (int i = 0; i < n; i++) y[i] = x[i];
    }}"""
    for word, load in (("restrict", "ld.global.nc.f32"), ("", "ld.global.f32")):
        text = build(source, tmp_path / "copy.ptx", "-O2", "--emit=ptx", f"-DRESTRICT={word}")
        assert load in text.read_text()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('puts("");', "the function 'puts', which has no definition for the device"),
        ("p[i] = read_global();", "uses 'global', which is not declared for it"),
        ("{ int v[n]; v[p[0]] = 1, p[i] = v[p[1]]; }", "an array of variable length"),
        ("p[i] = (long double)p[i] / n;", "a float wider than double"),
        ("p[i] = call(i);", "a call through a pointer"),
        ("p[i] = mine;", "the thread-local 'mine'"),
    ],
)
def test_what_a_device_cannot_do_is_an_error_at_its_line(statement, message, tmp_path, capfd):
    source = tmp_path / "bad.c"
    source.write_text(f"""int puts(const char *), global; _Thread_local int mine;
    void f(int n, int *p, int (*call)(int)) {{ int read_global(void);
    {TARGET} map(p[:n])
        for (int i = 0; i < n; i++)
            {statement} }} int read_global(void) {{ return global; }}
    """)
    flags = ["-fopenmp", "-O2", "-foffload=nvptx-none", "-c"]
    assert main(["cc", *flags, str(source), "-o", str(tmp_path / "bad.o")]) == 1
    errors = capfd.readouterr().err
    assert "bad.c:5:" in errors
    assert message in errors
