"""Draws ratios as bars that start from 1, on a logarithmic axis.

So a loss by half is as long as a win by two. The background is left clear, and the colours are
middle tones that can be read on a light page and on a dark one.
"""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch

_INK, _BETTER, _WORSE, _PEER = "#7d8590", "#2f81f7", "#e5652e", "#9aa4b0"
_STYLE = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "saphir",  # The same figures give the same file.
}


def draw(
    path: Path,
    title: str,
    labels: list[str],
    series: dict[str, list[float | None]],
    higher_is_better: bool,
) -> None:
    """Plot our figures, which are the first series, as bars, and a second series as dots."""
    (_, ours), *peers = series.items()
    known = [ratio for ratios in series.values() for ratio in ratios if ratio]
    low, high = min(1, *known), max(1, *known)
    margin = max(high / low, 2) ** 0.12
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type, unused-ignore]
        figure = Figure(figsize=(6.4, 1.0 + 0.22 * len(labels)), layout="constrained")
        axes = figure.subplots()
        axes.set_xscale("log", base=2)
        beside = axes.get_yaxis_transform()
        for row, ratio in enumerate(ours):
            colour = _BETTER if ratio and (ratio >= 1) == higher_is_better else _WORSE
            if ratio:
                axes.barh(row, ratio - 1, left=1, height=0.68, color=colour)
            text = f"{ratio:.2f}" if ratio else "failed"
            axes.text(1.09, row, text, transform=beside, color=colour, ha="right", va="center")
        keys = [Patch(color=_BETTER, label="saphir wins"), Patch(color=_WORSE, label="loses")]
        dots = []
        for name, ratios in peers[:1]:
            places = [ratio or float("nan") for ratio in ratios]
            dots += axes.plot(places, range(len(labels)), "o", ms=4.5, color=_PEER, label=name)
        axes.axvline(1, color=_INK, linewidth=1)
        ticks = [2.0**power for power in range(-10, 11)]
        axes.set_xticks(ticks, [f"{t:g}×" if t >= 1 else f"1/{1 / t:g}×" for t in ticks])
        axes.set_xlim(low / margin, high * margin)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.minorticks_off()
        axes.tick_params(length=0)
        axes.grid(axis="x", color=_INK, alpha=0.25)
        axes.set_axisbelow(True)
        axes.spines[:].set_visible(False)
        figure.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
        figure.legend(handles=[*keys, *dots], loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, transparent=True, metadata={"Date": None})
