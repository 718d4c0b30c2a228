"""The report's charts, which pygal draws as SVG."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from bot.base.terminal import printable

COLOURS = ("#1f5f8b", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a7a7a", "#b8a800")
"""They can be told apart with the common kinds of colour blindness."""
OF_OUTCOMES = {
    "Automatic": "#56b4e9",
    "Approved": "#009e73",
    "Approved with a change": "#1f5f8b",
    "Rejected": "#d55e00",
    "Expired": "#e69f00",
    "Withdrawn": "#cc79a7",
    "Waiting": "#7a7a7a",
}
WIDTH, HEIGHT, ROW_HEIGHT, MOST_ROWS = 760, 250, 30, 15


def by_day(
    days: Sequence[date], series: Mapping[str, Sequence[Any]], show: Callable[[float], str], among: Sequence[str]
) -> Markup:
    """Draw stacked bars. A series has the colour of its place `among` all, so that it is the same in each chart."""
    colours = [COLOURS[among.index(name) % len(COLOURS)] for name in series]
    chart = _over_days(pygal.StackedBar(**_options(colours), value_formatter=show, order_min=0), days)
    for name, values in series.items():
        chart.add(printable(name), [float(value) or None for value in values])
    return _drawn(chart)


def against_limit(days: Sequence[date], percentages: Sequence[float]) -> Markup:
    top = max([110, *percentages])
    options = _options(("#1f5f8b", "#d55e00")) | {"range": (0, top), "show_dots": False, "stroke_style": {"width": 2.5}}
    chart = _over_days(pygal.Line(**options, value_formatter="{:,.0f}%".format), days)
    chart.add("Used by the end of the day", percentages)
    chart.add("The budget", [100] * len(days), stroke_style={"dasharray": "6, 4"})
    return _drawn(chart)


def counts(by_label: Mapping[str, int]) -> Markup:
    chart = pygal.Bar(**_options(), show_legend=False, x_labels=list(by_label), order_min=0)
    chart.add("Requests", list(by_label.values()))
    return _drawn(chart)


def outcomes(tallies: Mapping[str, Counter[str]], kinds: Sequence[str]) -> Markup:
    names = list(tallies)[:MOST_ROWS][::-1]  # they are drawn from the bottom up
    options = _options([OF_OUTCOMES[kind] for kind in kinds]) | {"height": 80 + ROW_HEIGHT * len(names)}
    chart = pygal.HorizontalStackedBar(**options, x_labels=[printable(name)[:32] for name in names], order_min=0)
    for kind in kinds:
        chart.add(kind, [tallies[name][kind] or None for name in names])
    return _drawn(chart)


def _options(colours: Sequence[str] = COLOURS) -> dict[str, Any]:
    sizes = {f"{part}_font_size": 12 for part in ("label", "major_label", "legend")}
    style = Style(
        background="transparent",
        plot_background="transparent",
        foreground="#333",
        foreground_strong="#333",
        foreground_subtle="#ccc",
        colors=colours,
        opacity="1",
        stroke_opacity="1",
        guide_stroke_color="#ddd",
        major_guide_stroke_color="#ddd",
        font_family="system-ui, sans-serif",
        **sizes,
    )
    # Without `js`, pygal would have the page fetch a script.
    fixed = {"js": [], "disable_xml_declaration": True, "width": WIDTH, "height": HEIGHT, "margin": 12, "max_scale": 6}
    legend = {
        "legend_at_bottom": True,
        "legend_at_bottom_columns": min(len(colours), 3),
        "truncate_legend": 32,
        "truncate_label": -1,
    }
    return {"style": style, **fixed, **legend}


def _over_days(chart: Any, days: Sequence[date]) -> Any:
    is_year = days[0].month != days[-1].month
    chart.x_labels = [f"{day.day} {day:%b}" if is_year else str(day.day) for day in days]
    if is_year:
        chart.x_labels_major, chart.show_minor_x_labels = [f"1 {day:%b}" for day in days if day.day == 1], False
    return chart


def _drawn(chart: Any) -> Markup:
    """Render a chart without its script, which holds the labels unescaped. The XML library escapes them elsewhere."""
    drawing = chart.render_tree()
    for definitions in drawing.iter("defs"):
        for script in definitions.findall("script"):
            definitions.remove(script)
    return Markup(etree.tostring(drawing, encoding="unicode"))
