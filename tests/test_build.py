"""The pipeline, on a small book made for the purpose."""

import copy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cplib import cli, datasets
from cplib.publish import inputs, render
from cplib.publish.book import Book
from cplib.publish.build import run_chapters
from cplib.publish.execute import Pythons
from cplib.publish.runs import Runs
from cplib.results import store

CHAPTER = """# ---
# jupyter:
#   kernelspec: {display_name: Gone, language: python, name: not-installed}
# ---

# %% [markdown]
# # NAME
#
# See [the other one](second.ipynb).

# %% tags=["parameters"]
scale = "reference"
epochs = 3

# %%
import sys
from pathlib import Path

with Path("../runs.txt").open("a") as log:
    print("NAME", file=log)
print("steps", 100 * epochs, Path("data.txt").read_text(), sys.prefix)
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "a book"
    (root / "book").mkdir(parents=True)
    config = yaml.safe_load((Path(__file__).parents[1] / "_config.yml").read_text())
    del config["bibtex_bibfiles"], config["sphinx"]["config"]["bibtex_reference_style"]
    (root / "_config.yml").write_text(yaml.safe_dump(config))
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: index\nchapters: [file: first, file: second]"
    )
    (root / "book/index.md").write_text("# Front\n\n```{include} generated/scoreboard.md\n```")
    (root / "book/data.txt").write_text("apples")
    for name in ("first", "second"):
        (root / f"book/{name}.py").write_text(CHAPTER.replace("NAME", name))
    monkeypatch.chdir(root)
    return root


def build(*arguments):
    return cli.main(["build", *arguments])


def runs():
    """Return the chapters executed since the last call."""
    log = Path("runs.txt")
    names = sorted(log.read_text().split()) if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def html(name):
    return Path(f"_build/html/{name}.html").read_text("utf-8")


def append(name, text):
    with Path(f"book/{name}").open("a") as file:
        file.write(text)


def test_chapters_run_here_once_and_again_when_their_inputs_change(root):
    append("index.md", "\n\nRead [](first.ipynb).")
    assert build() == 0
    assert runs() == ["first", "second"]
    assert f"steps 300 apples {sys.prefix}" in html("first")
    append("second.py", "print('more')")
    (root / "book/first.py").write_text(
        CHAPTER.replace("# NAME", "# A new title").replace("NAME", "first")
    )
    assert build() == 0
    assert runs() == ["second"]  # new prose runs no cell, but reaches each page that shows it
    assert "A new title" in html("first")
    assert "A new title" in html("index").partition("Read <a")[2].partition("</a>")[0]
    assert "A new title" in Path("_build/html/searchindex.js").read_text()
    assert "steps 300 apples" in html("first")
    assert build("book/first.py", "-p", "epochs", "7") == 0
    assert runs() == ["first"]
    assert "steps 700" in html("first")
    assert "This page ran with epochs = 7" in html("first")
    assert "steps 300" in html("second")


def test_data_a_module_or_the_library_makes_every_chapter_stale(root, monkeypatch, tmp_path):
    library = shutil.copytree(inputs.PACKAGE, tmp_path / "cplib")
    monkeypatch.setattr(inputs, "PACKAGE", library)
    (tmp_path / "elsewhere").mkdir()
    (root / "book/linked").symlink_to(tmp_path / "elsewhere")
    (root / "book/linked/loop").symlink_to(root)

    seen = [inputs.of_book(Book(root))]
    append("index.md", "\nMore words.")
    append("dropped.py", CHAPTER)
    assert inputs.of_book(Book(root)) == seen[0]
    for name in ("data.txt", "helper.py", "linked/more.txt", library / "plots/style.py"):
        (root / "book" / name).write_text("# %%\nchanged")
        seen.append(inputs.of_book(Book(root)))
    assert len(set(seen)) == 5


def test_a_chapter_is_stale_when_anything_that_it_read_changes(root, tmp_path, capsys):
    (folder := tmp_path / "recordings").mkdir()
    (folder / "a.csv").write_text("1")
    append("first.py", f"[p.read_text() for p in Path({str(folder)!r}).iterdir()]")

    def rerun():
        run_chapters(Runs(Book(root)), ["first"])
        return runs() == ["first"]

    assert rerun()
    assert not rerun()
    for name in ("a.csv", "b.csv"):
        (folder / name).write_text("2")
        assert rerun()


def test_two_builds_in_one_folder_take_turns(root):
    command = [sys.executable, "-m", "cplib", "build", "first", "-p", "epochs"]
    builds = [subprocess.Popen([*command, n], stderr=subprocess.PIPE, text=True) for n in "56"]
    said = [one.communicate()[1] for one in builds]
    assert [one.returncode for one in builds] == [0, 0], said
    (last,) = [n for n, text in zip("56", said, strict=True) if "Waiting for another" in text]
    assert f"steps {last}00" in html("first")


def test_failures_are_named_and_the_last_good_book_stays(root, capsys):
    assert build() == 0
    good, source = html("first"), (root / "book/first.py").read_text()
    config = (root / "_config.yml").read_text()
    for addition, timeout, causes in [
        ("1 / 0", -1, ["Chapter first failed", "ZeroDivisionError"]),
        ("sys.exit(0)", -1, ["Chapter first exited early"]),
        ("import time; time.sleep(60)", 1, ["Chapter first failed", "timed out"]),
        ("\n# %% [markdown]\n# [A link](nowhere.md)", -1, ["first.ipynb", "nowhere.md"]),
    ]:
        (root / "book/first.py").write_text(source + addition)
        (root / "_config.yml").write_text(config.replace("timeout: -1", f"timeout: {timeout}"))
        capsys.readouterr()
        assert build("first") == 1
        message = capsys.readouterr().err
        assert all(cause in message for cause in causes), message
        assert html("first") == good


def test_a_fault_in_writing_a_page_fails_a_first_build_too(root, capsys):
    append("second.py", "\n# %% [markdown]\n# $\\nonsense$")
    assert build() == 1
    assert "Cannot draw the equation" in capsys.readouterr().err
    assert not Path("_build/html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p epoch 5", "Unknown parameter 'epoch'"),
        ("third", "Unknown chapter 'third'"),
        ("-p scale huge", "Unknown scale 'huge'"),
        ("-p epochs 2.5", "epochs must be an integer"),
    ],
)
def test_a_mistyped_request_is_refused_before_anything_runs(
    root, capsys, tmp_path, arguments, message
):
    append("second.py", "experiments.run('toy_1d', 'smoke', epochs=epochs)")
    assert build(*arguments.split()) == 1
    assert message in capsys.readouterr().err
    assert runs() == []
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(' tags=["parameters"]', "", "it has 0"), ("epochs = 3", "epochs = 1 + n", "name = literal")],
)
def test_a_chapter_needs_one_cell_of_literal_parameters(root, capsys, old, new, message):
    (root / "book/first.py").write_text(CHAPTER.replace(old, new))
    assert build() == 1
    assert message in capsys.readouterr().err


def test_jupyter_book_2_is_refused(root, capsys, monkeypatch):
    monkeypatch.setattr(render, "version", lambda name: "2.1.0")
    assert build() == 1
    assert "jupyter-book>=1.0.4.post1,<2" in capsys.readouterr().err


def test_offline_falls_back_and_says_so_in_a_book_with_a_chapter_dropped(root, capsys):
    (root / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters: [file: first]")
    append(
        "first.py",
        "from cplib import experiments\nfrom cplib.publish import page\n"
        "page.claims(experiments.run('digit_depth', scale))",
    )
    assert build("--scale", "paper", "--yes") == 1
    assert "mnist.npz" in capsys.readouterr().err
    assert build("--scale", "paper", "--offline") == 0
    for text in (capsys.readouterr().err, html("first"), html("index")):
        assert "falls back to the reference results" in text
    assert "Continua that pass the filter" in html("index")
    assert "See the other one." in html("first")


def test_what_is_at_hand_or_asked_for_is_never_hidden_by_an_earlier_run(root, monkeypatch):
    def run(notebook, name, *_, **__):
        started.append(name)
        return copy.deepcopy(notebook), []

    def again(**options):
        started.clear()
        run_chapters(Runs(Book(root)), jobs=1, **options)
        return started

    started = []
    monkeypatch.setattr("cplib.publish.build.execute", run)
    monkeypatch.setattr(Pythons, "suited_to", lambda *_: [])
    append("second.py", "import keras\ndatasets.is_present('morphs')\n")
    append("second.py", "experiments.run('toy_1d', scale, trials=1)")
    assert again() == ["second", "first"]  # the slower starts first
    with monkeypatch.context() as patch:
        patch.setattr(store, "read_trial", lambda path: pytest.fail(f"{path} was read."))
        assert again() == []
    for path in datasets.paths("morphs"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert again() == ["second"]
    assert again(reuse="none") == ["second", "first"]
    assert again(parameters={"epochs": 4}) == ["second", "first"]
    assert again() == ["second", "first"]
