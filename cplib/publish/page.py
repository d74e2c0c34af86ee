"""What a chapter shows. Each function works in JupyterLab as well as in the built book."""

import html
import inspect
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from myst_nb import glue

from cplib.plots import STYLE
from cplib.publish import figures, settings, wording
from cplib.results import Results, catalogue, findings
from cplib.results.code import code_of

_PIXELS_AN_INCH = 100


def start() -> None:
    """Use the book's style for this notebook's figures."""
    plt.rcParams.update(STYLE)


def figure(fig: Figure, caption: str, *, alt: str, redraws: Sequence[str | int] = ()) -> None:
    """Show a figure with a caption in Markdown, and a description for those who cannot see it.

    On the scoreboard, a claim links to the figure that ``redraws`` the paper's figure of its
    number, as ``["6a", "6b"]`` does, or else to the last figure above its table.
    """
    anchor = f"figure-{zlib.crc32(f'{caption}{alt}'.encode()):08x}"
    names = [redraws] if isinstance(redraws, str | int) else redraws
    display(
        {"text/html": f'<div class="figure-anchor" id="{anchor}"></div>', "text/plain": ""},
        raw=True,
        metadata={"cplib": {"figures": [{"anchor": anchor, "redraws": list(map(str, names))}]}},
    )
    png, svg = figures.drawn(fig)
    plt.close(fig)
    width = round(fig.get_figwidth() * _PIXELS_AN_INCH)
    # The IPython of Colab has no argument `alt`.
    display(Image(png, width=width, metadata={"alt": alt}), metadata={"cplib": {"svg": svg}})
    display(Markdown(f'<span class="caption-text">{caption}</span>'))


def interactive(layout: Any, caption: str, *, alt: str) -> None:
    """Show a Bokeh layout in a frame that holds all it needs, and so works with no kernel."""
    from bokeh.embed import file_html
    from bokeh.resources import INLINE

    template = Path(__file__).with_name("frame.html").read_text("utf-8")
    document = file_html(layout, INLINE, title=alt, template=template)
    frame = (
        f'<iframe class="interactive" title="{html.escape(alt)}" srcdoc="{html.escape(document)}" '
        'style="width: 100%; height: 560px; border: 0"></iframe>'
    )
    shown = {"text/html": frame, "text/plain": f"Run this cell for an interactive figure. {alt}"}
    display(shown, raw=True, metadata={"cplib": {"interactive": True}})
    display(Markdown(f'<span class="caption-text">{caption}</span>'))


def numbers(**values: float | None) -> None:
    """Let the text quote numbers, as ``{glue:text}`name```."""
    for name, value in values.items():
        whole = isinstance(value, int | np.integer)
        glue(name, f"{value:,}" if whole else wording.number(value), display=False)


def table(rows: pd.DataFrame) -> None:
    """Show a small table, with its index as the first column."""
    display(Markdown(_table(rows)))


def _table(rows: pd.DataFrame) -> str:
    cells = rows.map(lambda v: wording.number(v) if isinstance(v, float) else v).reset_index()
    header, *body = ([wording.escape(c) for c in row] for row in [cells.columns, *cells.to_numpy()])
    return wording.markdown_table(header, body)


def _folded(kind: str, title: str, *blocks: str) -> Markdown:
    """Put blocks of Markdown in a closed box, under a title in HTML."""
    start = f'<details class="{kind}"><summary>{title}</summary>'
    return Markdown("\n\n".join([start, *filter(None, blocks), "</details>"]))


def protocol(results: Results) -> None:
    """Show, folded, the settings behind the results, beside those of the ``paper`` scale."""
    rows = settings.table(results.study)
    is_a_papers = any(claim.paper for claim in results.study.experiment.claims)
    full = "The `paper` scale has the same settings." * (len(rows.columns) == 1 and is_a_papers)
    # The title tells of failed, stale or missing runs, which no fold should hide.
    title = html.escape(f"Settings: {wording.status(results, 'run')}")
    display(_folded("protocol", title, full, _table(rows)))


def source(results: Results) -> None:
    """Show, folded, the code of the experiment's trial and of the book's modules that it uses."""
    experiment = results.study.experiment
    code = code_of(experiment)
    used = {name.rpartition(".")[0] for name in code.own}
    texts = {
        module.name.removeprefix(f"{catalogue.PACKAGE}.").replace(".", "/") + ".py": module.text
        for module in sorted(code.modules.values(), key=lambda m: m.name != code.function[0])
        if module.name in used
    }
    if isinstance(code.function, bytes):  # it is in the notebook, and not in a module
        texts = {experiment.name: inspect.getsource(experiment.trial), **texts}
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", "".join(texts.values())))]))
    blocks = (
        f"**{wording.escape(k)}**\n\n{fence}python\n{text}{fence}" for k, text in texts.items()
    )
    display(_folded("source", f"The code of <code>{html.escape(experiment.name)}</code>", *blocks))


def claims(results: Results, *sections: str) -> None:
    """Judge the experiment's claims, or some sections', and pass them to the scoreboard.

    The text can then quote each claim's value by its id, and its verdict by ``<id>-verdict``.
    """
    found = findings(results, *sections)
    for finding in found:
        numbers(**{finding.id: finding.ours})
        glue(f"{finding.id}-verdict", wording.verdict(finding), display=False)
    display(
        Markdown(f"{wording.claims_table(found)}\n\n{wording.sources(found)}"),
        metadata={"cplib": {"findings": [asdict(finding) for finding in found]}},
    )


def provenance(results: Results) -> None:
    """Show, folded, what made the results: seeds, code, data, software, device and time."""
    about = [trial.provenance for trial in results.finished]
    seeds = [trial.seed for trial in results.finished]

    def distinct(values: Iterable[object]) -> str:
        return "; ".join(dict.fromkeys(map(str, values)))

    sets: dict[str, dict[str, None]] = {}  # their names, each once, by how original they are
    for one in about:
        origin = f" ({wording.originality(one['original_data'])})" if "data" in one else ""
        sets.setdefault(origin, {}).update(dict.fromkeys(one.get("data", "generated").split(", ")))
    made = wording.duration(sum(one["cpu_seconds"] for one in about))
    facts = {
        "experiment": results.study.experiment.name,
        "trials": wording.status(results, "run", brief=True),
        "protocol": settings.beside_the_paper(results.study),
        "data": "; ".join(", ".join(names) + origin for origin, names in sets.items()),
        "device": distinct(one["device"] for one in about),
        "CPU time": "over " * any(one["resumed"] for one in about) + made,  # a resume counts anew
    }
    details = {
        "Runs": wording.status(results, "run"),
        "Seeds": f"{min(seeds)} to {max(seeds)}" if len(set(seeds)) > 1 else distinct(seeds),
        "Data": facts["data"],
        "Device": facts["device"],
        "CPU time": facts["CPU time"],
        "Date": distinct(one["date"] for one in about),
        "Commit": distinct(one["commit"] or "none" for one in about),
        "Software": distinct(", ".join(map(" ".join, one["versions"].items())) for one in about),
    }
    lines = (f"- **{name}:** {wording.escape(fact)}" for name, fact in details.items())
    title = f"Where the results of <code>{html.escape(facts['experiment'])}</code> came from"
    display(
        _folded("provenance", title, "\n".join(lines)), metadata={"cplib": {"provenance": [facts]}}
    )
