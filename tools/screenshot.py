"""Regenerates the picture of the explorer, and starts the browser for its tests."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from saphir.cli.main import main as saphir

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

_PICTURE = Path(__file__).parent.parent / "docs" / "explorer.png"
_SOURCE = """\
static float blend(float a, float b, float t) {
    return a + t * (b - a);
}

void fade(float *restrict x, float *y, int n) {
    for (int i = 0; i < n; i++)
        x[i] = blend(x[i], y[i], 0.25f);
}

float energy(const float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sum;
}

void smooth(float *x, int n) {
    for (int i = 1; i < n; i++)
        x[i] += 0.5f * x[i - 1];
}
"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=["--disable-gpu", "--disable-quic"],  # Playwright turns background traffic off.
            # Chromium refuses to start in its sandbox as root.
            chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
        )
        try:
            yield browser
        finally:
            browser.close()


def main() -> None:
    if CHROMIUM is None:
        sys.exit("the screenshot needs chromium")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        source, output = Path(folder, "signal.c"), Path(folder, "signal.html")
        source.write_text(_SOURCE)
        if saphir(["explore", str(source), "-march=x86-64-v3", "-o", str(output)]):
            sys.exit(1)
        page = browser.new_page(viewport={"width": 1440, "height": 620})
        page.goto(output.as_uri())
        page.wait_for_selector("body[data-function]")
        page.locator(".pass", has_text="vectorize").click()
        page.locator("#search").fill("fmul f32x8")
        page.keyboard.press("Enter")
        page.locator("#search").evaluate("(field) => { field.value = ''; }")
        page.mouse.move(0, 0)
        page.screenshot(path=_PICTURE)


if __name__ == "__main__":
    main()
