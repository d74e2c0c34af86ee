import copy
import io
import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from cplib import experiments, results
from cplib.errors import CplibError, DataUnavailable
from cplib.files import cache_folder, data_folder
from cplib.results import runner
from cplib.results.lookup import Lookup
from tests import fakes
from tests.fakes import calls
from tests.test_datasets import archive

FAKE = fakes.experiment()


def run(study, **options):
    return results.run([study], **{"jobs": 1, **options})[0]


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

    parents = FAKE, (FAKE, {"mean": 2})
    children = [fakes.experiment(fakes.child, "child", builds_on=parent) for parent in parents]
    keys = [key(), key(mean=2), key(seed=1), *map(key, children)]
    assert len(set(keys)) == len(keys)
    assert key(seed=np.uint8(0), mean=None) == key()


def test_changed_data_makes_a_trial_stale_but_deletes_nothing():
    path = data_folder() / "mnist.npz"
    path.parent.mkdir()
    path.write_bytes(archive())
    study = FAKE.study("quick", data="mnist", trials=1)
    assert run(study).finished[0].provenance["original_data"] is False
    path.unlink()
    assert not results.load(study).n_missing  # reading needs no data
    path.write_bytes(archive(x_test=np.zeros((20, 28, 28), np.uint8)))
    assert results.load(study).stale == ["the data changed"]
    run(study)
    assert len(list(results.Store(cache_folder()).trials("fake"))) == 2


def test_a_trial_gets_its_parents_output_and_goes_stale_with_it():
    child = fakes.experiment(fakes.child, "child", builds_on=FAKE).study("quick", trials=1)
    found = run(child, jobs=2).table("rows").value
    parent = results.load(FAKE.study("quick", trials=1)).finished[0]
    np.testing.assert_allclose(found, 2 * parent.output.arrays["values"])
    parent.output.tables["rows"] += 1
    results.Store(cache_folder()).write(parent)
    assert results.load(child).stale == ["fake, which they build on, changed"]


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


@pytest.mark.parametrize("reuse", ["all", "none"])
def test_a_killed_run_leaves_no_worker_and_resumes(reuse):
    script = (
        "from cplib import results; from tests import fakes;"
        f"results.run([fakes.experiment().study('quick', trouble='hang')], jobs=1, reuse={reuse!r})"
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
    assert not run(study, reuse=reuse).n_missing
    assert calls() == [1, 2]
    run(study, reuse=reuse)
    assert calls() == ([0, 1, 2] if reuse == "none" else [])


@pytest.mark.parametrize(("gigabytes", "processes"), [(1000, 1), (0, 3)])
def test_a_worker_is_reused_unless_it_has_grown(monkeypatch, gigabytes, processes):
    def trial(seed):
        return {"rows": pd.DataFrame({"process": [os.getpid()]})}

    monkeypatch.setattr(results.workers, "_KEPT_GIGABYTES", gigabytes)
    (found,) = results.run([fakes.experiment(trial).study("quick")], jobs=1)
    assert found.table("rows").process.nunique() == processes


@pytest.mark.filterwarnings("ignore:A worker stopped")  # as an error, it would hang the pool
def test_a_worker_that_loads_a_large_library_is_kept():
    def load(megabytes):
        sys.library = b"x" * megabytes * 10**6
        time.sleep(1.1)  # loky looks for leaks once a second
        return os.getpid()

    with closing(results.workers.Pool(1)) as pool:
        assert len({pool.call(load, megabytes).result() for megabytes in (0, 400, 400)}) == 1


def test_experiments_of_one_name_share_no_recorded_trial():
    shipped = experiments.get("toy_1d").study().tasks[0]
    lookup = Lookup()
    assert lookup.find(shipped).is_recorded
    namesake = copy.copy(shipped.experiment)
    namesake.trial = fakes.trial
    other = replace(shipped, experiment=namesake)
    assert other.key == shipped.key
    assert lookup.find(other).trial is None


def test_a_time_limit_gives_partial_results():
    found = run(FAKE.study("quick", trouble="hang", cost=1e6), time_limit=1)
    assert found.n_missing >= 2


def test_a_partial_run_is_balanced():
    study = fakes.experiment(conditions=[{"mean": 1}, {"mean": 2, "cost": 9}], trials=2).study()
    order = [(task.seed, task.protocol["mean"]) for task in runner.with_parents([study])]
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


def test_a_store_that_cannot_be_written_is_found_before_training(tmp_path):
    cache_folder().mkdir()
    (cache_folder() / "fake").write_text("a file where the folder should be")
    with pytest.raises(CplibError, match=r"cannot be stored in .*fake.*CPLIB_CACHE"):
        run(FAKE.study())
    assert calls() == []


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
    found = run(fakes.experiment(conditions=[{}, {"trouble": "diverge"}]).study())
    pairs = found.by_seed({"trouble": ""}, {"trouble": "diverge"})
    assert [[trial.seed for trial in pair] for pair in pairs] == [[0, 0], [2, 2]]
