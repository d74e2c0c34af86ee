import io
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from cplib import results
from cplib.errors import CplibError, DataUnavailable
from cplib.files import cache_folder, data_folder
from cplib.results import lookup, provenance, runner
from tests import fakes
from tests.test_datasets import archive

FAKE = fakes.experiment()


def run(study, **options):
    return results.run([study], **{"jobs": 1, **options})[0]


def calls():
    """Return the seeds trained since the last call."""
    log = cache_folder() / "calls"
    seeds = sorted(map(int, log.read_text().split())) if log.exists() else []
    log.unlink(missing_ok=True)
    return seeds


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_trials_are_kept_and_more_only_add():
    first = run(FAKE.study("quick")).table("rows")
    assert calls() == [0, 1, 2]
    more = run(FAKE.study("paper", trials=4, mean=np.int64(1)), jobs=2).table("rows")
    assert calls() == [3]
    assert more[:9].equals(first)


def test_keys_follow_the_request():
    def key(experiment=FAKE, **changes):
        return experiment.study("quick", **changes).tasks[0].key

    child = fakes.experiment("child", builds_on=FAKE)
    other_child = fakes.experiment("child", builds_on=fakes.experiment(revision=2))
    keys = [
        key(),
        key(mean=2),
        key(seed=1),
        key(other_child.builds_on),
        key(child),
        key(other_child),
    ]
    assert len(set(keys)) == len(keys)
    assert key(seed=np.uint8(0), mean=None) == key()


def test_changed_code_or_data_makes_a_trial_stale_but_deletes_nothing(monkeypatch, tmp_path):
    path = data_folder() / "mnist.npz"
    path.parent.mkdir()
    path.write_bytes(archive())
    study = FAKE.study("quick", data="mnist", trials=1)
    assert run(study).finished[0].provenance["original_data"] is False
    path.unlink()
    assert not results.load(study).n_missing  # reading needs no data
    path.write_bytes(archive(x_test=np.zeros((20, 28, 28), np.uint8)))
    assert results.load(study).n_missing
    run(study)

    copy = shutil.copytree(provenance.PACKAGE, tmp_path / "cplib")
    monkeypatch.setattr(provenance, "PACKAGE", copy)
    (copy / "plots" / "style.py").write_text("BLUE = 'red'")
    assert not results.load(study).n_missing
    (copy / "measures" / "distance.py").write_text("def neural_distance(): ...")
    assert results.load(study).n_missing
    assert len(list(results.Store(cache_folder()).trials("fake"))) == 2


def test_a_trial_gets_its_parents_output_and_goes_stale_with_it():
    child = fakes.experiment("child", builds_on=FAKE).study("quick", trials=1)
    found = run(child, jobs=2).table("rows").value
    parent = results.load(FAKE.study("quick", trials=1)).finished[0]
    np.testing.assert_allclose(found, 2 * parent.output.arrays["values"])
    parent.output.arrays["values"] += 1
    results.Store(cache_folder()).write(parent)
    assert results.load(child).n_missing


def test_a_diverged_trial_is_stored_as_failed_and_counted():
    for expected in ([0, 1, 2], []):
        found = run(FAKE.study("quick", trouble="diverge"))
        assert calls() == expected
        assert [trial.seed for trial in found.failed] == [1]
    assert results.findings(found)[0].basis == "2 networks"


def test_a_corrupt_entry_is_recomputed():
    study = FAKE.study("quick")
    expected = run(study).table("rows")
    calls()
    first, second, _ = sorted((cache_folder() / "fake").iterdir())
    first.write_bytes(first.read_bytes()[:100])
    second.write_text("not an archive")
    assert run(study).table("rows").equals(expected)
    assert len(calls()) == 2


def test_a_dead_worker_is_reported_and_finished_trials_stay():
    study = FAKE.study("quick", trouble="crash")
    with pytest.raises(CplibError, match="A worker died"):
        run(study)
    assert [trial.seed for trial in results.load(study).finished] == [0]


@pytest.mark.parametrize("fresh", [False, True])
def test_a_killed_run_leaves_no_worker_and_resumes(fresh):
    script = (
        "from cplib import results; from tests import fakes;"
        f"results.run([fakes.experiment().study('quick', trouble='hang')], jobs=1, fresh={fresh})"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[1]) as process:
        wait_until(lambda: list(cache_folder().glob("worker-*")))
        worker = psutil.Process(int(next(cache_folder().glob("worker-*")).name[7:]))
        process.kill()

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone)
    assert calls() == [0, 1]
    (cache_folder() / "release").touch()
    study = FAKE.study("quick", trouble="hang")
    assert not run(study, fresh=fresh).n_missing
    assert calls() == [1, 2]
    run(study, fresh=fresh)
    assert calls() == ([0, 1, 2] if fresh else [])


@pytest.mark.parametrize(("bytes_kept", "processes"), [(2**40, 1), (0, 3)])
def test_a_worker_is_reused_unless_it_has_grown(monkeypatch, bytes_kept, processes):
    def trial(settings, job):
        return results.Output({"rows": pd.DataFrame({"process": [os.getpid()]})})

    monkeypatch.setattr(results.workers, "_BYTES_KEPT", bytes_kept)
    (found,) = results.run([fakes.experiment(trial=trial).study("quick")], jobs=1)
    assert found.table("rows").process.nunique() == processes


def test_a_time_limit_gives_partial_results():
    found = run(FAKE.study("quick", trouble="hang", cost=1e6), time_limit=1)
    assert found.n_missing >= 2


def test_a_partial_run_is_balanced():
    conditions = {fakes.Settings(mean=1): 2, fakes.Settings(mean=2, cost=9): 2}
    study = fakes.experiment(scales={"quick": conditions, "paper": conditions}).study("quick")
    order = [(task.seed, task.protocol.mean) for task in runner.with_parents([study])]
    assert order == [(0, 2), (0, 1), (1, 2), (1, 1)]


@pytest.mark.parametrize(("typed", "goes"), [(None, False), ("n\n", False), ("Y\n", True)])
def test_hours_of_work_need_a_yes(monkeypatch, typed, goes):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", keyboard)
    study = FAKE.study("quick", trials=1, cost=7200)
    if not goes:
        with pytest.raises(CplibError, match=r"2\.0 hours.*--yes"):
            run(study)
        assert calls() == []
    assert not run(study, yes=not goes).n_missing


def test_missing_data_stops_a_run_before_anything_trains():
    with pytest.raises(DataUnavailable, match=r"save it as .*mnist\.npz"):
        results.run([FAKE.study("quick"), FAKE.study("quick", data="mnist")])
    assert calls() == []


def test_only_the_reference_scale_reads_what_was_recorded(monkeypatch, tmp_path):
    shipped = results.Store(tmp_path / "shipped")
    for module in (runner, lookup):
        monkeypatch.setattr(module, "RECORDED", shipped)
    monkeypatch.setattr(provenance, "commit", lambda: "abc-modified")
    with pytest.raises(CplibError, match="committed"):
        run(FAKE.study(), record=True)
    monkeypatch.setattr(provenance, "commit", lambda: "abc")
    with pytest.raises(CplibError, match="unchanged reference"):
        run(FAKE.study(mean=2), record=True)
    run(FAKE.study(), record=True)
    calls()
    before = {path: path.read_bytes() for path in shipped.folder.rglob("*.npz")}

    assert run(FAKE.study()).n_recorded == 3
    assert calls() == []
    assert results.load(FAKE.study("paper")).n_missing == 3
    assert results.load(FAKE.study(seed=1)).n_missing == 3
    assert run(FAKE.study(), fresh=True).n_recorded == 0
    assert calls() == [0, 1, 2]
    assert run(FAKE.study(), own=True).n_recorded == 0
    assert calls() == []
    assert before == {path: path.read_bytes() for path in shipped.folder.rglob("*.npz")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "huge"}, "Unknown scale 'huge'"),
        ({"maen": 2}, "Unknown setting 'maen'"),
        ({"mean": "two"}, "mean must be a number"),
        ({"trials": 0}, "trials must be at least 1"),
        ({"seed": -1}, "seed must be at least 0"),
    ],
)
def test_a_bad_request_is_named(options, message):
    with pytest.raises(CplibError, match=message):
        FAKE.study(**options)


def test_a_misspelt_filter_is_an_error_and_no_verdict():
    found = run(FAKE.study("quick"))
    for ask, message in (
        (lambda: found.trials(maen=1), "Unknown setting 'maen'"),
        (lambda: found.table("row"), "Unknown table 'row'"),
        (lambda: found.table("rows", maen=1), "Unknown column 'maen'"),
    ):
        with pytest.raises(CplibError, match=message) as caught:
            ask()
        assert not isinstance(caught.value, results.NothingToMeasure)


def test_conditions_are_paired_by_seed_when_one_lacks_a_trial():
    conditions = {fakes.Settings(): 3, fakes.Settings(trouble="diverge"): 3}
    found = run(fakes.experiment(scales=dict.fromkeys(results.SCALES, conditions)).study("quick"))
    pairs = found.by_seed({"trouble": ""}, {"trouble": "diverge"})
    assert [[trial.seed for trial in pair] for pair in pairs] == [[0, 0], [2, 2]]


def test_a_protocol_may_have_postponed_annotations():
    @dataclass(frozen=True)
    class Postponed(results.Protocol):
        epochs: "int" = 3

    assert type(Postponed(np.int64(2)).epochs) is int
