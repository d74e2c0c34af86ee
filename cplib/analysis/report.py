"""One HTML file with a summary and its plots. It has no script, and loads nothing."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform

import cplib
from cplib import plots
from cplib.analysis.activity import Activity
from cplib.analysis.summary import Summary, subset
from cplib.errors import CplibError
from cplib.files import write_atomically
from cplib.measures.distance import Points

_MARK = b'<!doctype html>\n<html lang="en" data-made-by="cplib">'
_ITEMS_DRAWN = 400


def check_free(path: Path) -> None:
    """Refuse to replace any file but an earlier report."""
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_MARK)) != _MARK:
                raise CplibError(f"{path} exists, and is not a report of cplib's. Choose another.")


def write_report(summary: Summary, path: Path | str, title: str = "Categoricality") -> None:
    """Write the report. Labels and names stay text, whatever they hold."""
    check_free(path := Path(path).expanduser())
    # Dollar signs in a label are not mathematics.
    with matplotlib.rc_context({**plots.STYLE, "text.parse_math": False}):
        drawn = _of_activity(summary.activity, summary.facts) if summary.activity else []
        if summary.layers is not None:
            drawn.append(_of_layers(summary.layers, summary.facts["pixel_categoricality"]))
        figures = [(_encoded(axes), caption) for axes, caption in drawn]
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        title=title, summary=summary, figures=figures, version=cplib.__version__
    )
    with write_atomically(path) as file:
        file.write(_MARK + page.encode())


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height)).subplots()


def _encoded(axes: Any) -> str:
    png = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the table has the names as text
        axes.figure.savefig(png, format="png", dpi=150)
    return base64.b64encode(png.getvalue()).decode()


def _of_layers(layers: pd.DataFrame, pixels: float) -> tuple[Axes, str]:
    axes = plots.layer_profile(layers, ax=_axes(7, 3.8))
    axes.axhline(pixels, color=plots.GREEN, linewidth=1, label="pixels")
    axes.set(ylim=(0, 1.02))
    axes.legend()
    return axes, "Categoricality of each layer, with its 95% interval."


def _of_activity(activity: Activity, facts: dict[str, Any]) -> list[tuple[Axes, str]]:
    codes, names = pd.factorize(activity.labels)
    some = subset(codes, _ITEMS_DRAWN, 0)
    some = some[np.argsort(codes[some], kind="stable")]
    distances = pdist(Points(activity.x[some], facts["metric"])[:], "sqeuclidean") / 2
    if facts["metric"] == "euclidean":
        distances = pdist(activity.x[some])
    same, name = pdist(codes[some, None]) == 0, f"{facts['metric']} distance"
    which = f"Drawn from {len(some)} of the items." if len(some) < len(codes) else ""

    spread, edges = _axes(7, 3), np.histogram_bin_edges(distances, 50).tolist()
    for kept, label, colour in ((same, "same", plots.BLUE), (~same, "different", plots.RED)):
        spread.hist(distances[kept], edges, density=True, alpha=0.55, color=colour, label=label)
    spread.set(xlabel=name, ylabel="density")
    spread.legend(title="category")

    matrix = _axes(7, 5.2)
    matrix.figure.colorbar(matrix.imshow(squareform(distances), cmap="cividis"), label=name)
    middles = pd.Series(range(len(some))).groupby(codes[some]).mean()
    middles = middles.iloc[:: -(-len(middles) // 20)]
    ticks = [str(names[code])[:24] for code in middles.index]
    matrix.set_xticks(middles, ticks, rotation=60, ha="right", rotation_mode="anchor")
    matrix.set_yticks(middles, ticks)
    return [
        (spread, f"Distances between pairs. The less they overlap, the higher the index. {which}"),
        (matrix, f"Every item against every other. Dark squares are tight categories. {which}"),
    ]
