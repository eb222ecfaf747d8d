"""The page's charts, as inline SVG that takes its colours and fonts from the style sheet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

import leather
from markupsafe import Markup

from kaldi_py.reporting.analysis.lattices import LatticeSummary
from kaldi_py.transcription.quality import Bin

_WIDTH, _HEIGHT = 540, 250
_INK = "currentColor"


def _svg(drawing: ElementTree.Element) -> Markup:
    root = ElementTree.Element("svg", {"class": "chart", "viewBox": f"0 0 {_WIDTH} {_HEIGHT}"})
    root.append(drawing)
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def columns(heights: Mapping[str, float], spec: str = ",") -> Markup:
    """Each with its height written above it, in the format `spec`."""
    chart = leather.Chart()
    chart.add_y_scale(0, max(*heights.values(), 1))
    chart.add_columns(list(heights.items()), fill_color=_INK)
    drawing = chart.to_svg_group(_WIDTH, _HEIGHT)
    series = drawing.find(".//*[@class='series columns']")
    for column, height in zip(list(series), heights.values(), strict=True):
        x, y, width = (float(column.get(name)) for name in ("x", "y", "width"))
        place = {"class": "height", "x": f"{x + width / 2:.1f}", "y": f"{y - 5:.1f}"}
        ElementTree.SubElement(series, "text", place).text = format(height, spec)
    return _svg(drawing)


def oracle_curve(lattices: LatticeSummary, all_paths: str) -> Markup:
    choices = [*lattices.nbest, lattices.oracle]
    return columns({str(choice.paths or all_paths): choice.percent for choice in choices}, ".1f")


def reliability(bins: Sequence[Bin]) -> Markup:
    """The diagonal is where honest confidences would lie."""
    chart = leather.Chart()
    chart.add_line([(0, 0), (100, 100)], stroke_color="grey", width=1, stroke_dasharray="4")
    points = [(100 * group.confidence, 100 * group.accuracy) for group in bins]
    chart.add_dots(points, fill_color=_INK, radius=5)
    return _svg(chart.to_svg_group(_WIDTH, _HEIGHT))
