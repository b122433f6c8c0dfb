"""Measure the explorer's page for Lua's lvm.c: its size, and the time until it can be used."""

from __future__ import annotations

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.packages import LUA, DownloadError
from saphir.cli.main import main as saphir
from tools.screenshot import CHROMIUM, chromium

_LARGEST = "luaV_execute"
_RUNS = 3
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def _visit(browser: Browser, path: Path) -> dict[str, tuple[float, float]]:
    """Return the seconds from each action to the next frame: elapsed, and of the renderer's CPU."""
    page = browser.new_page(viewport={"width": 1366, "height": 700})
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    marks = []

    def mark(action: str, ready: str = "html") -> None:
        page.wait_for_selector(ready)
        page.evaluate(_PAINTED)
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        marks.append((action, time.perf_counter(), metrics["ProcessTime"]))

    mark("")
    page.goto(path.as_uri())
    mark("Open the page", "body[data-function]")
    (number,) = page.select_option("#function", label=_LARGEST)
    mark(f"Pick {_LARGEST}", f'body[data-function="{number}"]')
    page.click("#previous")
    mark("Step to another pass")
    page.click('#views [data-view="graph"]')
    mark("Show its graph", ".node")
    page.close()
    return {new[0]: (new[1] - old[1], new[2] - old[2]) for old, new in pairwise(marks)}


def main() -> None:
    if CHROMIUM is None:
        sys.exit("error: this needs chromium")
    try:
        source = LUA.folder() / "lvm.c"
    except DownloadError as error:
        sys.exit(f"error: {error}")
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "lvm.html"), time.process_time()
        if saphir(["explore", str(source), "-O2", *LUA.flags, "-o", str(path)]):
            sys.exit(1)
        seconds = time.process_time() - start
        print(f"{path.stat().st_size / 1e6:.1f} MB, written in {seconds:.1f} s of CPU time")
        with chromium() as browser:
            runs = [_visit(browser, path) for _ in range(_RUNS)]
    for action in runs[0]:
        elapsed, cpu = map(median, zip(*[run[action] for run in runs], strict=True))
        print(f"{action:<24}{elapsed:.2f} s, with {cpu:.2f} s of CPU time")


if __name__ == "__main__":
    main()
