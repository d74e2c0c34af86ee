"""A stored trial is used if and only if running it again would compute the same thing."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cplib import cli, experiments, results, watching
from cplib.files import PACKAGE, cache_folder
from cplib.results import catalogue, code, reach, sources
from cplib.results.store import digest

HELPER = '''
import functools
from math import sin as wave

TABLE = {"gain": 2}
TABLE["offset"] = 1
REGISTRY = []

def register(function):
    REGISTRY.append(function)

@register
def plugin(x): return x + 10

class Scaler:
    def apply(self, x): return 3 * x

def deep(x):
    """Say what it does."""
    return wave(x) * TABLE["gain"] + TABLE["offset"]

def helper(x: float):
    return deep(x) + Scaler().apply(x) + REGISTRY[0](x)

def plot(x): return "a plot"

if __name__ == "__main__":
    print("a demonstration")
'''
TRIAL = """
from cplib import experiments
import helpers

LOCAL = 5

@experiments.define(trials=1)
def mine(seed, *, x=1.0):
    import os, sys
    from lazy import late
    return {"y": helpers.helper(x) + LOCAL + late()}  # the sum

mine.claims = []
"""
FILES = {"helpers.py": HELPER, "lazy.py": "def late(): return 7", "mine.py": TRIAL}
COMPUTED = [
    ("helpers.py", "* TABLE", "/ TABLE"),
    ("helpers.py", "sin as", "cos as"),
    ("helpers.py", '"gain": 2', '"gain": 4'),
    ("helpers.py", '"offset"] = 1', '"offset"] = 2'),
    ("helpers.py", "x + 10", "x + 11"),
    ("helpers.py", "3 * x", "4 * x"),
    ("lazy.py", "7", "8"),
    ("mine.py", "LOCAL = 5", "LOCAL = 6"),
    ("mine.py", "+ late", "- late"),
]
HARMLESS = [
    ("helpers.py", "Say what it does.", "Other words."),
    ("helpers.py", "x: float", "x: int"),
    ("helpers.py", "a plot", "another plot"),
    ("helpers.py", "a demonstration", "another"),
    ("helpers.py", "def plot", "# A comment.\nimport os\n\n\ndef unused(): ...\ndef plot"),
    ("mine.py", "# the sum", "# all together"),
    ("mine.py", "trials=1", "trials=2"),
    ("mine.py", "claims = []", "claims = []\nmine.claims.append(None)\nmine.claims += []"),
    ("mine.py", "x=1.0", "x=2.0"),  # another key, and the same code
    ("mine.py", "claims = []", "claims = [experiments.Claim('a', len, experiments.Rule(0))]"),
]


def write(folder, edit=("", "", "")):
    for name, text in FILES.items():
        assert name != edit[0] or edit[1] in text
        (folder / name).write_text(text.replace(*edit[1:]) if name == edit[0] else text)


def in_the_book(folder):
    return experiments.get("mine")


def in_a_notebook(folder):
    """Run the text with no module behind it."""
    catalogue.follow_edits()
    exec((folder / "mine.py").read_text(), space := {"__name__": "__main__"})
    return space["mine"]


@pytest.fixture(autouse=True)
def forget_helpers():
    yield
    sources.forget(["helpers", "lazy"])


@pytest.mark.parametrize("load", [in_the_book, in_a_notebook])
@pytest.mark.parametrize("edit", COMPUTED + HARMLESS, ids=str)
def test_the_fingerprint_follows_what_is_computed_and_nothing_else(course, load, edit):
    write(course)
    before = code.code_of(load(course)).fingerprint
    write(course, edit)
    assert (code.code_of(load(course)).fingerprint != before) == (edit in COMPUTED)


def test_sorting_a_functions_imports_changes_nothing(course):
    write(course)
    before = code.code_of(experiments.get("mine")).fingerprint
    imports = (
        "import os, sys\n    from lazy import late",
        "from lazy import late\n    import sys, os",
    )
    write(course, ("mine.py", *imports))
    assert code.code_of(experiments.get("mine")).fingerprint == before


def test_a_package_that_imports_its_own_modules_with_a_star_is_followed(course, monkeypatch):
    monkeypatch.syspath_prepend(course)
    (course / "tools").mkdir()
    (course / "tools/__init__.py").write_text("from .one import *\nfrom .two import *")
    (course / "tools/one.py").write_text("def unused(): return 1")
    (course / "tools/two.py").write_text("def gain(): return 2")
    walk = reach.Reach()
    walk.resolve("tools.gain")
    assert {name for name in walk.own if "<" not in name} == {"tools.two.gain"}


def test_a_package_is_not_entered_wherever_pip_has_put_it(course, monkeypatch):
    monkeypatch.syspath_prepend(course)
    for name in ("theirs", "theirs-1.dist-info"):  # as `pip install --target` leaves them
        (course / name).mkdir()
    for name in ("theirs/__init__.py", "theirs_too.py", "beside.py"):
        (course / name).write_text("def gain(): return 2")
    (course / "theirs-1.dist-info/RECORD").write_text("theirs/__init__.py,,\ntheirs_too.py,,\n")
    walk = reach.Reach()
    opened = {}
    with watching.watched(opened.setdefault):
        for name in ("theirs", "theirs_too", "beside"):
            walk.resolve(f"{name}.gain")
    assert set(map(Path, opened)) <= {course / "beside.py"}  # finding out is no read of a trial's
    assert walk.packages == {"theirs", "theirs_too"}
    assert set(walk.own) == {"beside.gain"}


def test_an_edited_helper_retrains_in_a_live_process_and_says_why(course, capsys):
    write(course)
    before = experiments.run("mine").table("y").y.item()
    write(course, ("helpers.py", "3 * x", "4 * x"))
    assert cli.main(["claims", "mine", "--no-train"]) == 0
    assert "1 is stale, since the code changed in helpers.Scaler" in capsys.readouterr().out
    assert experiments.run("mine").table("y").y.item() == pytest.approx(before + 1)
    write(course)
    assert results.load(experiments.get("mine").study()).table("y").y.item() == before


SCRIPT = """
import dataclasses, functools, numpy as np, pandas as pd
from cplib import experiments

WEIGHTS, ROWS = np.arange(3), pd.DataFrame({"a": [1, 2]})
RULES = {"double": lambda x: 2 * x, "names": {"b", "a", "c"}}

@dataclasses.dataclass
class Box:
    size: int = 4
    @property
    def area(self): return self.size**2

@functools.cache
def cached(n=3): return n

@experiments.define
def mine(seed):
    print("trained", flush=True)
    return {"y": RULES["double"](WEIGHTS.sum()) + Box().area + cached() + ROWS.a.sum()}

print(experiments.run(mine).table("y").y.item())
"""


def test_a_script_retrains_for_its_variables_classes_and_functions_alone(tmp_path):
    def printed(old="", new=""):
        (tmp_path / "script.py").write_text(SCRIPT.replace(old, new))
        command = [sys.executable, "script.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split()

    assert printed() == ["trained", "28"]
    assert printed("def mine(seed):", '# Words.\ndef mine(seed):\n    """More."""') == ["28"]
    assert printed("size**2", "size**1") == ["trained", "16"]


@pytest.mark.parametrize(
    "edit",
    [
        ("arange(3)", "arange(4)"),
        ("2 * x", "3 * x"),
        ("n=3", "n=4"),
        ("= 4", "= 5"),
        ("[1, 2]", "[1, 3]"),
    ],
)
def test_a_notebooks_values_count(edit):
    def fingerprint(text):
        exec(text.rpartition("print(")[0], space := {"__name__": "__main__"})
        return code.code_of(space["mine"]).fingerprint

    assert fingerprint(SCRIPT) == fingerprint(SCRIPT) != fingerprint(SCRIPT.replace(*edit))


@pytest.mark.parametrize(
    ("declared", "why"), [("", "numbers.txt changed"), ("data='numbers.txt'", "the data changed")]
)
def test_a_data_file_counts_whether_or_not_it_is_declared(course, declared, why):
    (course / "mine.py").write_text(
        f"import numpy as np\nfrom cplib import experiments\n@experiments.define({declared})\n"
        "def mine(seed): return {'y': np.loadtxt('numbers.txt').sum()}"
    )
    Path("numbers.txt").write_text("1 2")
    assert experiments.run("mine").table("y").y.item() == 3
    Path("numbers.txt").write_text("1 5")
    assert results.load(experiments.get("mine").study()).stale == [why]
    assert experiments.run("mine").table("y").y.item() == 6


def n_shipped(*names):
    return [results.load(experiments.get(name).study()).n_recorded for name in names]


def test_an_edited_study_never_reads_shipped_trials_nor_do_those_built_on_it(course):
    for study in ("toy_1d", "digit_autoencoder"):
        shutil.copytree(catalogue.OWN / study, course / study)
    names = "toy_1d", "toy_2d", "digit_depth", "textures"
    for file, old, new, shipped in [
        ("toy_1d/claims.py", "0.15", "0.25", [10, 20, 10, 20]),
        ("toy_1d/trial.py", "# Stimuli:", "# First,", [10, 20, 10, 20]),
        ("toy_1d/network.py", "start.glorot()", "start.he()", [0, 0, 10, 20]),
        ("digit_autoencoder/trial.py", '"mse"', '"mae"', [0, 0, 0, 20]),
    ]:
        text = (course / file).read_text()
        assert old in text
        (course / file).write_text(text.replace(old, new))
        assert n_shipped(*names) == shipped


def test_in_the_library_only_an_edit_to_what_a_trial_reaches_counts(tmp_path, monkeypatch):
    copy = shutil.copytree(PACKAGE, tmp_path / "cplib")
    monkeypatch.setattr(sys.modules["cplib"], "__path__", [str(copy)])
    for package in ("theory", "networks", "measures"):
        if module := sys.modules.get(f"cplib.{package}"):
            monkeypatch.setattr(module, "__path__", [str(copy / package)])

    def append(file, text):
        (copy / file).write_text((copy / file).read_text() + text)

    append("theory/discrimination.py", "def abx(): ...")
    append("networks/vgg.py", "def vgg16(): ...")
    append("measures/distance.py", "# A comment.\ndef unused(): ...")
    assert n_shipped("toy_1d", "vgg16") == [10, 0]
    append("measures/distance.py", "\ndef neural_distance(): ...")
    why = "the code changed in cplib.measures.distance.neural_distance"
    assert results.load(experiments.get("toy_1d").study()).stale == [why] * 10


def test_a_revision_in_an_upgrade_makes_trials_stale(monkeypatch):
    sealed, _ = code._sealed()
    monkeypatch.setattr(
        code, "_sealed", lambda: (sealed, {"cplib.networks.inversion.virtual_inputs": 2})
    )
    assert n_shipped("toy_1d", "textures") == [0, 20]


def test_syntax_hashes_as_it_does_in_pythons_3_11_to_3_13():
    text = 'def f(x: int, /, *a, k=(1, 2.0)):\n  "Doc."\n'
    text += '  return f"{x:>{k}}{a!r} {{", lambda: None\nclass C: pass'
    assert digest(sources.canonical(ast.parse(text).body)) == "418615f51fb179a0"


def test_trials_stored_by_the_first_release_open_whole_and_are_still_used():
    shutil.copytree(Path(__file__).with_name("stored_by_0df0204"), cache_folder())
    for name in ("toy_1d", "textures", "digit_boundary"):
        study = experiments.get(name).study("smoke")
        assert not results.plan([study]).tasks
        assert results.load(study).finished[0].provenance["commit"].startswith("0df0204")
    found = results.load(study)
    assert found.table("steps", widths=(256, 256)).shape[0] == 2 * 2 * 15
    assert found.finished[0].output.arrays["frames"].shape == (16, 28, 28)
    assert results.load(experiments.get("toy_1d").study("smoke", widths=(16, 16))).n_missing
