import pytest

pytest.importorskip("z3")

SOURCE = """
int twice(int x) { return x + x; }
int sum(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
void spin(int *p) { for (;;) ++*p; }
"""


@pytest.fixture(autouse=True)
def source(folder):
    (folder / "a.c").write_text(SOURCE)


def test_each_answer(saphir):
    assert saphir("validate a.c --passes=build-ssa --verbose --unroll=3") == (
        0,
        "twice: build-ssa: proved\n"
        "sum: build-ssa: proved, with loops unrolled to 3\n"
        "spin: build-ssa: unknown: no well-defined execution ends within the bound\n"
        "3 pass runs: 2 proved (66.7%, 1 up to a bound), 1 unknown (33.3%), 0 refuted\n",
        "",
    )


def test_the_pipeline_of_a_level(saphir):
    status, output, _ = saphir("validate a.c -O1 --function=sum --verbose")
    assert status == 0
    assert "sum: rotate: proved" in output
    assert "twice" not in output
    assert "rotate" not in saphir("validate a.c -O1 -fno-rotate --function=sum --verbose")[1]


def test_runs_that_change_nothing_do_not_count(saphir):
    assert saphir("validate a.c -O0") == (0, "no pass changed anything, so nothing is proved\n", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.c --unroll=-1", "--unroll=N takes a number from 0 to 1000"),
        ("a.c --effort", "--effort=N takes a number from 1 to 1000"),
        ("a.c -O0 --function=nobody", "a.c defines no function 'nobody'"),
        ("a.c --passes=magic", "unknown pass 'magic'"),
        ("a.c -o b", "writes no file"),
        ("a.c a.c", "takes one .sir or .c file"),
    ],
)
def test_bad_arguments(saphir, arguments, message):
    status, output, error = saphir(f"validate {arguments}")
    assert (status, output) == (1, "")
    assert message in error


def test_without_z3(saphir, monkeypatch):
    monkeypatch.setattr("saphir.cli.validate.find_spec", lambda name: None)
    assert "pip install 'saphir[prove]'" in saphir("validate a.c")[2]
