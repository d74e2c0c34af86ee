"""The real book: every chapter runs through papermill at the smoke scale, and renders."""

import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from cplib import experiments
from cplib.publish.book import Book
from cplib.publish.build import build

SOURCE = Book(Path(__file__).parents[1])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    shutil.copytree(SOURCE.source, root / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(SOURCE.root / name, root)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPLIB_DATA", str(root / "data"))
        patch.setenv("CPLIB_CACHE", str(root / "cache"))
        html = build(root, parameters={"scale": "smoke"}, offline=True).parent
    texts = {name: (html / f"{name}.html").read_text("utf-8") for name in SOURCE.pages}
    return html, {name: BeautifulSoup(text, "html.parser").article for name, text in texts.items()}


@pytest.mark.parametrize("name", SOURCE.chapters)
def test_each_chapter_holds_its_figures(pages, name):
    html, articles = pages
    images = articles[name].select(".cell_output img")
    assert len(images) == SOURCE.chapters[name].path.read_text("utf-8").count("page.figure(") > 0
    for image in images:
        assert (html / image["src"]).stat().st_size > 5000
        assert len(image["alt"].split()) > 5
    assert len(articles[name].select(".caption-text")) == len(images)
    assert ("scale = smoke" in articles[name].text) == ("scale" in SOURCE.chapters[name].parameters)
    assert not articles[name].select(".stderr, .traceback")


def test_the_scoreboard_has_every_claim_and_smoke_has_no_verdicts(pages):
    board = pages[1]["scoreboard"]
    verdicts = [badge.text for badge in board.select("td .verdict")]
    assert verdicts == ["not judged"] * sum(len(e.claims) for e in experiments.EXPERIMENTS.values())
    linked = {link["href"] for link in board.select("a.internal")}
    judging = [n for n, c in SOURCE.chapters.items() if "page.claims(" in c.path.read_text("utf-8")]
    assert linked >= {f"{name}.html" for name in judging}


@pytest.mark.parametrize("name", SOURCE.chapters)
def test_every_parameter_is_used(name):
    chapter = SOURCE.chapters[name]
    cells = [c for c in chapter.read().cells if c.cell_type == "code"]
    code = "".join(c.source for c in cells if "parameters" not in c.metadata.get("tags", []))
    assert ("scale" in chapter.parameters) == bool(chapter.studies({}))
    assert all(parameter in code for parameter in chapter.parameters)
    assert len(chapter.studies({})) == code.count("experiments.run(")
