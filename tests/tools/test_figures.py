import re

import pytest

from benchmarks.figures import fill, plots
from tools.manual.pages import ROOT, all_pages

PAGE = "".join(
    f"<!-- measured: {part} -->\nstale\n<!-- end -->\n" for part in ("headline", "workloads")
)


def test_each_plot_shows_the_figures_of_its_table():
    drawn = set()
    for page in all_pages():
        for plot in plots(page.read_text()):
            drawn.add(path := page.parent / plot.file)
            texts = re.findall(r"<text.*>(.*)</text>", path.read_text())
            ours = next(iter(plot.series.values()))
            figures = [text for text in texts if re.fullmatch(r"\d+\.\d\d|failed", text)]
            assert figures == [f"{r:.2f}" if r else "failed" for r in ours], "run `make plots`"
            assert {plot.title, *plot.labels} <= set(texts), "run `make plots`"
    assert drawn == set((ROOT / "docs/plots").iterdir())


def test_measurements_replace_the_marked_parts():
    def program(name, gcc, saphir):
        times = {"gcc -O2": gcc, "saphir -O2": saphir}
        return {label: {"run_seconds": {name: seconds}} for label, seconds in times.items()}

    group = {
        "means": {"speed": {"saphir -O2": 1.0}, "compile_time": {"saphir -O2": 2.5}},
        "programs": {"a": program("a", [3, 2], [1, 4]), "b": program("b", [1], [2])},
    }
    page = fill(PAGE, {"groups": {"scalar": group}})
    assert "stale" not in page and "| 2 scalar programs | 1.00 | 2.50 |" in page
    (plot,) = plots(page)
    assert (plot.labels, plot.series) == (["b", "a"], {"saphir": [0.5, 2], "clang": [None, None]})
    with pytest.raises(ValueError, match="none of the groups"):
        fill(PAGE, {"groups": {}})
