"""The scoreboard, gathered from the chapters as they ran, so that the two always agree."""

from nbformat import NotebookNode

from cplib.publish import wording
from cplib.results import Finding


def findings_of(notebook: NotebookNode) -> list[Finding]:
    """Return the findings that a chapter showed with ``page.claims``."""
    return [
        Finding(**fields)
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for fields in output.get("metadata", {}).get("cplib", {}).get("findings", [])
    ]


def fragments(notebooks: dict[str, NotebookNode]) -> dict[str, str]:
    """Return the Markdown files that text pages include: the tables, and the tally alone."""
    sections: list[str] = []
    everything: list[Finding] = []
    for name, notebook in notebooks.items():
        if found := findings_of(notebook):
            if not everything or everything[-1].paper != found[0].paper:
                sections.append(f"## {wording.escape(found[0].paper)}")
            everything += found
            sections += [
                f"### {_title(notebook)}",
                f"[Read the chapter](/{name}.ipynb). {notebook.metadata.cplib.notice}",
                wording.claims_table(found),
                wording.sources(found),
            ]
    return {"scoreboard.md": "\n\n".join(sections), "tally.md": f"**{wording.tally(everything)}.**"}


def _title(notebook: NotebookNode) -> str:
    first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
    return str(first.source.partition("\n")[0].lstrip("# "))
