"""The Sphinx extension that every build loads."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from cplib.publish import maths


def setup(app: Sphinx) -> dict[str, Any]:
    """Offer the ``html_math_renderer`` named ``cplib``, and the exercises' directives."""
    app.setup_extension("sphinx_exercise")
    app.add_html_math_renderer("cplib", (maths.visit_inline, None), (maths.visit_block, None))
    app.connect("html-page-context", _load_scripts_once)
    app.connect("doctree-resolved", _plain_titles)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _load_scripts_once(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    """Jupyter Book adds some scripts twice, and a constant declared twice is an error."""
    scripts = context["script_files"]
    scripts[:] = {one.filename or one.attributes.get("body"): one for one in scripts}.values()


def _plain_titles(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Sphinx-exercise writes "Exercise (1: predict)". Take the brackets from around a number."""
    for title in tree.findall(nodes.title):
        numbered = re.fullmatch(r"((?:Solution to )?Exercise) \((\d.*)\)", title.astext())
        if numbered and not any(title.findall(nodes.math)):
            title[:] = [nodes.Text(" ".join(numbered.groups()))]
