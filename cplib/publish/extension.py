"""The Sphinx extension that every build loads."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from pybtex import plugin
from sphinx.application import Sphinx

from cplib.publish import maths, search


def setup(app: Sphinx) -> dict[str, Any]:
    """Offer the ``html_math_renderer`` named ``cplib``, the exercises' directives, and search."""
    app.setup_extension("sphinx_exercise")
    app.add_html_math_renderer("cplib", (maths.visit_inline, None), (maths.visit_block, None))
    app.connect("html-page-context", _load_scripts_once)
    app.connect("doctree-resolved", _plain_titles)
    app.connect("config-inited", _add_static_files, priority=400)  # before sphinx-togglebutton
    app.connect("builder-inited", _write_only_what_differs)
    app.connect("env-updated", _write_a_new_site_in_parallel)
    search.setup(app)
    # For each citation, pybtex would search every installed package for the same plug-in.
    plugin._load_entry_point = cache(plugin._load_entry_point)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_static_files(app: Sphinx, config: Any) -> None:
    config.html_static_path = [str(Path(__file__).with_name("static")), *config.html_static_path]
    config.togglebutton_open_on_print = False  # or printing would open every solution
    app.add_css_file("print.css", priority=900)
    app.add_js_file("print.js")


def _write_only_what_differs(app: Sphinx) -> None:
    """Resolve every page's references at each build, and write the pages that come out different.

    Sphinx would write only edited pages, and miss a title, number or citation changed elsewhere.
    """
    write = app.builder.write_doc

    @cache
    def contents() -> list[str]:
        return [toc.pformat() for _, toc in sorted(app.env.tocs.items())]

    def write_if_new(page: str, tree: nodes.document) -> None:
        env, last = app.env, Path(app.doctreedir) / f"{page}.written"
        numbers = env.toc_fignumbers.get(page), env.toc_secnumbers.get(page)
        source = env.all_docs[page]  # when it was read
        now = hashlib.sha256(repr([tree.pformat(), contents(), numbers, source]).encode()).digest()
        if not (last.exists() and last.read_bytes() == now):
            write(page, tree)
            last.write_bytes(now)

    app.builder.write_doc = write_if_new  # type: ignore[method-assign, assignment]
    app.connect("env-updated", lambda app, env: env.found_docs)


def _write_a_new_site_in_parallel(app: Sphinx, env: Any) -> None:
    """Ask for this only after reading, for which two of Jupyter Book's extensions refuse it.

    Sphinx can overlook a writer that failed. In a new site, that leaves a page plainly missing.
    """
    if sys.platform == "linux" and not any(Path(app.outdir).glob("*.html")):
        app.parallel = 3  # two forks write, while this process resolves references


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
