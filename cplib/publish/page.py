"""What a chapter shows. Each function works in JupyterLab as well as in the built book."""

import html
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from myst_nb import glue

from cplib.plots import STYLE
from cplib.publish import wording
from cplib.results import Results, findings

_DOTS_AN_INCH, _PIXELS_AN_INCH = 180, 100
# Bokeh's page, white like the other figures, and telling its frame how tall it is.
_FRAME = """{% block postamble %}
<style>html, body { height: auto; background: white; color: #222 } body { padding: 8px }</style>
<script>
addEventListener("load", () => new ResizeObserver(() => {
  frameElement.style.height = `${document.body.offsetHeight + 2}px`;
}).observe(document.body));
</script>
{% endblock %}"""


def start() -> None:
    """Use the book's style for this notebook's figures."""
    plt.rcParams.update(STYLE)


def figure(fig: Figure, caption: str, *, alt: str) -> None:
    """Show a figure with a caption in Markdown, and a description for those who cannot see it."""
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=_DOTS_AN_INCH)
    plt.close(fig)
    display(Image(png.getvalue(), alt=alt, width=round(fig.get_figwidth() * _PIXELS_AN_INCH)))
    display(Markdown(f'<span class="caption-text">{caption}</span>'))


def interactive(layout: Any, caption: str, *, alt: str) -> None:
    """Show a Bokeh layout in a frame that holds all it needs, and so works with no kernel."""
    from bokeh.embed import file_html
    from bokeh.resources import INLINE

    document = file_html(layout, INLINE, title=alt, template=_FRAME)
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
        glue(name, f"{value:,}" if isinstance(value, int) else wording.number(value), display=False)


def table(rows: pd.DataFrame) -> None:
    """Show a small table, with its index as the first column."""
    cells = rows.map(lambda v: wording.number(v) if isinstance(v, float) else v).reset_index()
    header, *body = ([wording.escape(c) for c in row] for row in [cells.columns, *cells.to_numpy()])
    display(Markdown(wording.markdown_table(header, body)))


def protocol(results: Results) -> None:
    """Show the settings behind the results, beside the paper's."""

    def column(conditions: dict[object, int]) -> dict[str, str]:
        rows = [{**vars(settings), "trials a condition": n} for settings, n in conditions.items()]
        return {name: "; ".join(dict.fromkeys(str(row[name]) for row in rows)) for name in rows[0]}

    asked = pd.Series([task.protocol for task in results.study.tasks]).value_counts(sort=False)
    paper = results.study.experiment.scales["paper"]
    both = pd.DataFrame({"this page": column(asked.to_dict()), "paper scale": column(dict(paper))})
    display(Markdown(f"**{wording.status(results)}.**"))
    table(both.rename_axis("setting"))


def claims(results: Results, *sections: str) -> None:
    """Judge the experiment's claims, or some sections', and pass them to the scoreboard.

    The text can then quote each claim's value by its id, and its verdict by ``<id>-verdict``.
    """
    found = findings(results, *sections)
    for finding in found:
        numbers(**{finding.id: finding.ours})
        glue(f"{finding.id}-verdict", finding.verdict or "not judged", display=False)
    display(
        Markdown(f"{wording.claims_table(found)}\n\n{wording.sources(found)}"),
        metadata={"cplib": {"findings": [asdict(finding) for finding in found]}},
    )


def provenance(results: Results) -> None:
    """Show what made the results: seeds, code, data, software, device and time."""
    about = [trial.provenance for trial in results.finished]
    seeds = [trial.seed for trial in results.finished]

    def distinct(values: Iterable[object]) -> str:
        return "; ".join(dict.fromkeys(map(str, values)))

    def data(one: dict[str, object]) -> str:
        if "data" not in one:
            return "generated"
        return f"{one['data']} ({wording.originality(one['original_data'])})"

    seconds = sum(one["cpu_seconds"] for one in about)
    facts = {
        "experiment": f"{results.study.experiment.name}, {wording.status(results)}",
        "seeds": f"{min(seeds)} to {max(seeds)}" if len(set(seeds)) > 1 else distinct(seeds),
        "data": distinct(map(data, about)),
        "commit": distinct(one["commit"] or "none" for one in about),
        "software": distinct(", ".join(map(" ".join, one["versions"].items())) for one in about),
        "device": distinct(one["device"] for one in about),
        "CPU time": f"{seconds / 60:.1f} minutes"
        + (", not counting work before a resume" if any(one["resumed"] for one in about) else ""),
        "date": distinct(one["date"] for one in about),
    }
    display(
        Markdown("\n".join(f"- {name}: {wording.escape(fact)}" for name, fact in facts.items())),
        metadata={"cplib": {"provenance": [facts | {"protocol": _beside_the_paper(results)}]}},
    )


def _beside_the_paper(results: Results) -> str:
    asked = Counter(task.protocol for task in results.study.tasks)
    paper = results.study.experiment.scales["paper"]
    if set(asked) != set(paper):
        return "other settings"
    return "the same" if all(asked[one] >= n for one, n in paper.items()) else "fewer trials"
