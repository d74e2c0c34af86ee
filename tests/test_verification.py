from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cplib import cli, experiments, results
from cplib.files import cache_folder
from cplib.results import verification
from cplib.results.lookup import Lookup
from cplib.results.store import digest
from tests import fakes
from tests.fakes import calls


def trial(**columns):
    output = results.Output({"rows": pd.DataFrame(columns)})
    return results.Trial("fake", "key", {}, 0, {}, {}, None, output)


# The widest gap in `y` is 2, so its limit is 4. The other columns never vary.
SEEDS = [trial(name=["a", "b"], x=[1.0, np.nan], y=[y, -y]) for y in (10.0, 11.0, 9.0)]


@pytest.mark.parametrize(
    ("changes", "column", "share"),
    [
        ({}, "name", 0),
        ({"y": [13.0, -11.0]}, "y", 0.5),
        ({"y": [15.0, -15.0]}, "y", 1.25),
        ({"y": [-10.0, 10.0]}, "y", 5),  # the same values, in the wrong rows
        ({"y": [10.0, np.nan]}, "y", 1.25),
        ({"x": [1.000001, np.nan]}, "x", 0.1),
        ({"x": [1.01, np.nan]}, "x", 1000),
        ({"name": ["b", "a"]}, "name", np.inf),
        ({"name": ["a"], "x": [1.0], "y": [10.0]}, "name", np.inf),
    ],
)
def test_the_widest_gap_is_found(changes, column, share):
    rerun = trial(**SEEDS[0].output.tables["rows"].to_dict("list") | changes)
    found = verification.compare(rerun, SEEDS)
    assert (found.column, found.share) == (f"rows.{column}", pytest.approx(share, rel=1e-3))
    assert found.agrees == (share <= 1)


def test_arrays_are_compared_too():
    def with_weights(value):
        return replace(SEEDS[0], output=results.Output(arrays={"w": np.full((2, 3), value)}))

    seeds = [with_weights(value) for value in (0.0, 1.0, 2.0)]
    assert verification.compare(with_weights(1.0), seeds)[1:] == ("w", 0.25)
    assert not verification.compare(with_weights(5.0), seeds).agrees


@pytest.mark.parametrize(("device", "quick"), [("cpu (x86_64)", True), ("NVIDIA H100", False)])
def test_a_trial_that_was_quick_on_a_gpu_is_not_taken_for_quick(monkeypatch, device, quick):
    seeds = [replace(one, provenance={"device": device, "cpu_seconds": 5}) for one in SEEDS]
    monkeypatch.setattr(verification, "_recorded_seeds", lambda experiment: seeds)
    assert verification.is_quick_to_verify(experiments.get("toy_1d")) == quick


def test_a_rerun_that_diverged_differs():
    assert not verification.compare(replace(SEEDS[0], output=results.Output()), SEEDS).agrees


@given(st.integers(0, 999))
def test_a_new_seed_agrees_and_a_planted_shift_does_not(seed):
    new, *seeds = np.random.default_rng(seed).normal(size=(6, 40))
    seeds = [trial(y=y) for y in seeds]
    assert verification.compare(trial(y=new), seeds).agrees
    assert not verification.compare(trial(y=new + 5), seeds).agrees


def test_the_command_retrains_one_trial_on_the_shipped_parent(course, capsys):
    (course / "pair.py").write_text(
        Path(fakes.__file__).read_text()
        + "first = experiments.define(trials=3)(trial)\n"
        + "second = experiments.define(trials=3, builds_on=first)(child)\n"
    )
    child = experiments.get("child")
    results.run([child.study()], record=True, jobs=1)
    task, shipped = child.study().tasks[0], child.recorded
    checkpoint = (
        cache_folder() / "in-progress" / f"{task.key}-{digest(Lookup().made_from(task))}.npz"
    )
    checkpoint.write_text("a user's unfinished run")
    calls()
    for _ in range(2):
        assert cli.main(["verify", "child"]) == 0
        assert capsys.readouterr().out == "child: identical to its record\n"
        assert calls() == [0]
    assert checkpoint.exists()

    for record in list(shipped.trials("child")):
        wrong = results.Output({"rows": record.output.tables["rows"] + 1})
        shipped.write(replace(record, output=wrong))
    assert cli.main(["verify", "child"]) == 1
    assert capsys.readouterr().out.startswith("child: DIFFERS")


def test_a_shipped_trial_comes_out_again_and_offline_leaves_out_digits(capsys):
    assert cli.main(["verify", "textures", "digit_depth", "--offline"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("textures: ")
    assert "digit_depth: left out, without mnist" in err


def test_too_few_seeds_are_refused_before_training(capsys):
    assert cli.main(["verify", "toy_1d", "vgg16"]) == 1
    assert "vgg16 has 1 of the 3 recorded seeds" in capsys.readouterr().err
