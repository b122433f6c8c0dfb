import pytest

from tools.branch_coverage import summarize


@pytest.mark.parametrize(
    ("written", "generated", "is_enough"),
    [(95, 950, True), (94, 1000, False), (100, 940, False), (100, 945, True)],
)
def test_the_limit_holds_with_generated_code_and_without(written, generated, is_enough):
    counts = {"a.py": (written, 100), "b_generated.py": (generated, 1000), "empty.py": (0, 0)}
    files = {
        name: {"summary": {"covered_branches": taken, "num_branches": total}}
        for name, (taken, total) in counts.items()
    }
    verdict, lines = summarize(files)
    assert verdict == is_enough
    assert lines[-1].split() == f"{written}.00% {written} of 100 all but generated code".split()


def test_measuring_nothing_is_not_enough():
    assert not summarize({})[0]
