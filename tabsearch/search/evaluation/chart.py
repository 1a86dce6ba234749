"""A panel for each suite, with a bar and its confidence interval for each system."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tabsearch.search.evaluation.harness import Result
from tabsearch.search.evaluation.report import by_suite

_PANELS_ACROSS = 4
_FIRST_COLOUR, _OTHER_COLOUR = "#1f6fb2", "#a9b7c4"
_LABEL_LENGTH = 28
# Names are text, never TeX, and the same results give the same file.
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 8,
    "svg.fonttype": "none",
    "svg.hashsalt": "0",
}


def draw_chart(results: Sequence[Result], path: Path) -> None:
    suites = [[r for r in each if r.status != "not applicable"] for each in by_suite(results)]
    suites = [each for each in suites if each]
    across = min(max(len(suites), 1), _PANELS_ACROSS)
    down, bars = math.ceil(max(len(suites), 1) / across), max(map(len, suites), default=1)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The viewer's fonts draw the text.
        figure = Figure((0.6 + 3 * across, down * (0.7 + 0.17 * bars)), layout="constrained")
        for place, suite in enumerate(suites, 1):
            _draw_panel(figure.add_subplot(down, across, place), suite)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def _draw_panel(axes: Axes, results: list[Result]) -> None:
    for row, result in enumerate(results):
        if result.headline is None:
            axes.text(0.02, row, result.status, va="center", color="grey")
            continue
        low, high = result.intervals[result.metric]
        axes.barh(row, result.headline, color=_OTHER_COLOUR if row else _FIRST_COLOUR)
        axes.hlines(row, low, high, color="black", linewidth=0.8)
        axes.text(high + 0.02, row, f"{result.headline:.2f}", va="center")
    axes.set_yticks(range(len(results)), [_label(result.system) for result in results])
    axes.set(xlim=(0, 1.12), xticks=[0, 0.5, 1], ylim=(len(results) - 0.4, -0.6))
    axes.set_title(f"{_label(results[0].suite)}, {results[0].metric.upper()}", loc="left")
    axes.spines[["top", "right"]].set_visible(False)


def _label(name: str) -> str:
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= _LABEL_LENGTH else f"{name[: _LABEL_LENGTH - 1]}…"
