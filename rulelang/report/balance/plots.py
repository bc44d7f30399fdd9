"""Draws charts with matplotlib. Nothing else imports it, as it is optional and slow to load."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from math import ceil, nan
from typing import Any

import matplotlib.style
from matplotlib import colormaps, font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure as Canvas
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from rulelang.analysis.balance.measures import BEST, USUAL
from rulelang.names import listing, printable, shorten
from rulelang.report.balance.charts import Bars, Chart, Curves, HeatMap, Histogram, plotted
from rulelang.report.document.blocks import InlineList, Paragraph, Section, plain
from rulelang.report.labels import abridged
from rulelang.report.numbers import ROUNDED, brief_figure

# Okabe and Ito's colours, which stay apart under each sort of colour blindness.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)))
_SHAPES = "os^DvPX*"
_INK, _FAINT = "#222222", "#5f5f5f"
_STYLE: dict[Any, Any] = {
    # Authors' text is never mathematics, whatever dollar signs it has.
    "text.parse_math": False,
    "font.size": 10.5,
    "text.color": _INK,
    "axes.titlesize": 11.5,
    "axes.titlelocation": "left",
    "axes.titlepad": 9,
    "axes.labelcolor": _FAINT,
    "axes.edgecolor": "#aaaaaa",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "xtick.color": "#aaaaaa",
    "ytick.color": "#aaaaaa",
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.9,
    "svg.hashsalt": "rulelang",
}
_NO_DATE: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
#: Beyond this many rows or columns, only some are labelled, and figures aren't written in.
_MOST_LABELS = 40
_MARGIN, _LINE = 0.15, 0.2


def picture(document: Section, charts: Sequence[Chart], form: str) -> tuple[bytes, list[str]]:
    """The file, as `png`, `svg` or `pdf`, and anything that its reader should be warned of.

    The document's title and settings go above the charts, and its paragraphs below.
    """
    drawn, lacking = _draw(document, charts, form, [])
    if lacking and (families := _fonts_with(lacking)):
        drawn, lacking = _draw(document, charts, form, families)
    if not lacking:
        return drawn, []
    letters = listing(sorted(map(chr, lacking)), most=6)
    return drawn, [f"The picture has boxes for {letters}, which no installed font has."]


def _draw(
    document: Section, charts: Sequence[Chart], form: str, families: Sequence[str]
) -> tuple[bytes, set[int]]:
    """The file, and the letters that neither the usual font nor these families have."""
    style = _STYLE | {"font.family": ["sans-serif", *families]}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        file = io.BytesIO()
        _lay_out(document, charts).savefig(file, format=form, dpi=150, metadata=_NO_DATE[form])
    missing = (re.match(r"Glyph (\d+) .*missing from", str(each.message)) for each in seen)
    return file.getvalue(), {int(found[1]) for found in missing if found}


def _lay_out(document: Section, charts: Sequence[Chart]) -> Canvas:
    """Sizes are in inches."""
    each_width, each_height = map(max, zip(*map(_size, charts), strict=True))
    columns = 2 if len(charts) > 3 and each_width <= 9 else 1
    if len(charts) > 1 and not any(isinstance(chart, HeatMap) for chart in charts):
        each_width, each_height = (6 if columns > 1 else each_width), max(2.8, each_height - 1.4)
    rows, width = ceil(len(charts) / columns), columns * each_width
    # A chart that stands alone gives the picture its headline.
    title, *about = [charts[0].title] * (len(charts) == 1) + [document.title]
    about += [each.text(ROUNDED) for each in document.blocks if isinstance(each, InlineList)]
    above = _wrapped([". ".join(each.rstrip(".") for each in about)], width * 12)
    captions = [chart.caption for chart in charts if isinstance(chart, Bars)]
    below = _wrapped([*captions, *_paragraphs(document)], width * 14)
    top, bottom = 0.5 + _LINE * len(above), _LINE * len(below) * 0.85 + 0.1
    height = rows * each_height + top + bottom
    scale = min(1, 60 / height)
    canvas = Canvas(figsize=(width, height * scale))
    canvas.set_layout_engine(
        "constrained",
        rect=(0, bottom / height, 1, 1 - (top + bottom) / height),
        w_pad=_MARGIN,
        h_pad=0.08,
    )
    left, title = _MARGIN / width, _text(title, int(width * 10))
    size = min(14, 110 * width / max(1, len(title)))
    canvas.text(left, 1 - 0.15 / height, title, size=size, weight="bold", va="top")
    canvas.text(left, 1 - 0.46 / height, "\n".join(above), color=_FAINT, va="top")
    canvas.text(left, 0.1 / height, "\n".join(below), color=_FAINT, size=9, va="bottom")
    for number, chart in enumerate(charts, 1):
        axes = canvas.add_subplot(rows, columns, number)
        if len(charts) > 1:
            axes.set_title("\n".join(_wrapped([shorten(chart.title, 150)], (each_width - 2) * 11)))
        match chart:
            case Histogram():
                _histogram(axes, chart)
            case Curves():
                _curves(axes, chart)
            case Bars():
                _bars(axes, chart)
            case HeatMap():
                _heat_map(canvas, axes, chart)
    return canvas


def _size(chart: Chart) -> tuple[float, float]:
    if isinstance(chart, HeatMap):
        rows, columns = (min(len(labels), _MOST_LABELS) for labels in (chart.rows, chart.columns))
        longest = max(len(_text(label)) for label in chart.rows)
        words = (len(each.value) for each in chart.figures if isinstance(each.value, str))
        cell = max(0.56, 0.08 * min(max(words, default=0), 24))
        return max(8, 2.2 + 0.085 * longest + min(cell * columns, 40)), max(3.8, 2 + 0.3 * rows)
    if isinstance(chart, Bars):
        return 8, max(
            2.2, 1.2 + (0.45 if chart.usual else 0.28) * min(len(chart.labels), _MOST_LABELS)
        )
    return 8, 4.4


def _histogram(axes: Axes, chart: Histogram) -> None:
    places, chances = zip(*chart.points, strict=True)
    gap = min((b - a for a, b in pairwise(places)), default=1)
    # A wider bar would seem to cover values that can't come up.
    gap = min(gap, 1) if all(place.is_integer() for place in places) else gap / 2
    if places[-1] - places[0] <= 150 * gap:
        axes.bar(places, chances, width=0.85 * gap, color=_COLOURS[0])
    else:
        axes.vlines(places, 0, chances, color=_COLOURS[0], linewidth=1.6)
    if len(places) == 1:
        axes.set_xlim(places[0] - 3, places[0] + 3)
    if (mean := plotted(chart.mean.value)) is not None and places[0] <= mean <= places[-1]:
        label = f"mean {ROUNDED(chart.mean)}"
        axes.axvline(mean, color=_COLOURS[1], linestyle="--", linewidth=1.6, label=label)
        axes.legend(loc="upper left" if 2 * mean > places[0] + places[-1] else "upper right")
    axes.set_ylim(0, max(chances) * 1.2)
    _scales(axes, chart.x_label, "chance", places, is_chance=True)


def _curves(axes: Axes, chart: Curves) -> None:
    places = [x for _, points in chart.lines for x, _ in points]
    heights = [y for _, points in chart.lines for _, y in points]
    handles = []
    for number, (_, points) in enumerate(chart.lines):
        style: dict[str, Any] = {"color": _COLOURS[number], "linewidth": 2, "clip_on": False}
        if chart.is_stepped:
            style |= {"drawstyle": "steps-pre", "linestyle": _DASHES[number % len(_DASHES)]}
        else:
            # Shapes tell the lines apart in grey. Staggered, they also show lines that coincide.
            every = ceil(len(points) / 30)
            style |= {"marker": _SHAPES[number], "markersize": 5.5}
            style |= {"markevery": (number % every, every)}
        handles += axes.plot(*zip(*points, strict=True), **style)
    if chart.by:
        # Given apart from the lines, or matplotlib would hide a label that starts with `_`.
        labels = [_text(label, 70) for label, _ in chart.lines]
        axes.legend(handles, labels, title=_text(chart.by), alignment="left", fontsize=9.5)
    if min(heights) >= 0:
        axes.set_ylim(0, 1.05 * max(heights) or 1)
    axes.margins(x=0.02)
    _scales(axes, chart.x_label, chart.y_label, places, chart.is_chance)


def _bars(axes: Axes, chart: Bars) -> None:
    series = {BEST: chart.figures, USUAL: chart.usual} if chart.usual else {"": chart.figures}
    height = 0.76 / len(series)
    for number, (name, figures) in enumerate(reversed(series.items())):
        lengths = [plotted(figure.value) or 0 for figure in figures]
        places = [n + height * ((len(series) - 1) / 2 - number) for n in range(len(lengths))]
        colour = _COLOURS[-1 if name == USUAL else 0]
        bars = axes.barh(places, lengths, color=colour, height=0.92 * height, label=name)
        if len(lengths) <= _MOST_LABELS:
            axes.bar_label(bars, abridged(map(ROUNDED, figures), 40), padding=4)
    if chart.usual:
        axes.legend(reverse=True, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set_yticks(*_ticks(chart.labels))
    axes.set_ylim(len(lengths) - 0.4, -0.6)
    axes.margins(x=0.22 if any(figure.margin for figure in chart.figures) else 0.14)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(_text(chart.x_label, 60))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if not any(lengths):
        axes.set_xlim(0, 1)
    if any(figure.is_chance for figure in chart.figures):
        _percent_ticks(axes.xaxis)


def _heat_map(canvas: Canvas, axes: Axes, chart: HeatMap) -> None:
    count = len(chart.columns)
    values = [plotted(figure.value) for figure in chart.figures]
    filled = [nan if value is None else value for value in values]
    grid = [filled[start : start + count] for start in range(0, len(filled), count)]
    others = (plotted(figure.value) for figure in chart.alongside)
    known = [value for value in (*values, *others) if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    is_chance = any(figure.is_chance for figure in chart.figures)
    # A few very long fights would otherwise leave all the rest one colour.
    is_log = not is_chance and low >= 1 and high > 10 * low
    scale: Any = (LogNorm if is_log else Normalize)(low, high if high > low else low + 1 + abs(low))
    shades = colormaps["YlGnBu"].with_extremes(bad="#e8e8e8")
    is_small = max(count, len(grid)) <= _MOST_LABELS
    mesh = axes.pcolormesh(grid, cmap=shades, norm=scale, ec="white", linewidth=0.8 * is_small)
    digits = 0 if is_chance else 2 if max(high, -low) < 10 else 1
    shown = chart.figures if is_small else ()
    for number, text in enumerate(abridged((brief_figure(figure, digits) for figure in shown), 24)):
        value = values[number]
        row, column = divmod(number, count)
        axes.text(
            column + 0.5,
            row + 0.5,
            text,
            ha="center",
            va="center_baseline",
            color=_FAINT if value is None else "white" if scale(value) > 0.58 else "black",
            size=10.5 if count <= 6 else 8 if value is None else 9,
        )
    places, labels = _ticks(chart.columns)
    is_crowded = max(map(len, labels)) * len(labels) > max(50, 5 * len(labels))
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks([place + 0.5 for place in places], labels, **(slant if is_crowded else {}))
    places, labels = _ticks(chart.rows)
    axes.set_yticks([place + 0.5 for place in places], labels)
    axes.invert_yaxis()
    axes.set(xlabel=_text(chart.across), ylabel=_text(chart.down))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if high > low:
        marks = FuncFormatter(_percent if is_chance else lambda value, _: f"{value:g}")
        key = canvas.colorbar(mesh, pad=0.01, aspect=30, format=marks)
        key.set_label(_text(chart.scale_label, 50) + " (log scale)" * is_log)
        if is_log:
            key.ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1e4 * low else (1,)))
            key.ax.yaxis.set_minor_locator(NullLocator())
        key.ax.spines[:].set_visible(False)


def _scales(
    axes: Axes, x_label: str, y_label: str, places: Sequence[float], is_chance: bool
) -> None:
    axes.set(xlabel=_text(x_label, 80), ylabel=_text(y_label))
    is_whole = all(place.is_integer() for place in places)
    axes.xaxis.set_major_locator(
        MaxNLocator(13 if is_whole else 7, integer=is_whole, steps=[1, 2, 5, 10])
    )
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    if is_chance:
        _percent_ticks(axes.yaxis)


def _percent_ticks(axis: Axis) -> None:
    """The room left for labels may reach past 100%."""
    low, high = axis.get_view_interval()
    axis.set_ticks([tick for tick in axis.get_majorticklocs() if low <= tick <= min(1, high)])
    axis.set_major_formatter(_percent)


def _percent(share: float, position: float | None) -> str:
    return f"{share * 100:g}%"


def _paragraphs(section: Section) -> Iterator[str]:
    for block in section.blocks:
        if isinstance(block, Section):
            yield from _paragraphs(block)
        elif isinstance(block, Paragraph):
            yield plain(block.words)


def _ticks(labels: Sequence[str]) -> tuple[list[int], list[str]]:
    places = list(range(0, len(labels), ceil(len(labels) / _MOST_LABELS)))
    return places, abridged((labels[place] for place in places), 40)


def _text(text: str, most: int = 40) -> str:
    return printable(shorten(text, most))


def _wrapped(paragraphs: Sequence[str], width: float) -> list[str]:
    return [line for text in paragraphs for line in textwrap.wrap(_text(text, 400), int(width))]


def _fonts_with(letters: Set[int]) -> list[str]:
    """Names for the few fonts that between them have as many of these code points as can be had."""
    # Matplotlib's own list is kept on disk, and misses fonts that were installed since.
    having = {path: _among(path, letters) for path in sorted(font_manager.findSystemFonts())}
    paths, lacking = [], set(letters)
    while having := {path: own & lacking for path, own in having.items() if own & lacking}:
        paths.append(max(having, key=lambda path: (len(having[path]), *_plainness(path))))
        lacking -= having[paths[-1]]
    # Each file is a family of its own, since its real family's bold may lack the letters.
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(path, name=path, weight=weight, size="scalable")
        for path in paths
        for weight in ("normal", "bold")
    ]
    return paths


def _among(path: str, letters: Set[int]) -> set[int]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError, ValueError):
        return set()
    # Colour emoji are bitmaps, which matplotlib can't draw. Last Resort has only boxes.
    if not font.scalable or "LastResort" in font.family_name.replace(" ", ""):
        return set()
    return {letter for letter in letters if font.get_char_index(letter)}


def _plainness(path: str) -> tuple[bool, bool]:
    font = FT2Font(path)
    return font.style_name in ("Regular", "Book"), "Sans" in font.family_name
