from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cplib import results
from cplib.errors import CplibError
from cplib.files import write_atomically
from cplib.measures import Estimate
from cplib.results import Rule, store
from tests import fakes


def trial(output, failure=None):
    return results.Trial("fake", "key", {"mean": 1.0}, 0, {"code": "c"}, {}, failure, output)


@given(
    st.lists(
        st.tuples(
            st.floats(), st.integers(-(2**62), 2**62), st.sampled_from(["4", "NA", "é, ", ""])
        ),
        min_size=1,
    )
)
def test_rows_come_back_exactly(tmp_path_factory, rows):
    table = pd.DataFrame(rows, columns=["real", "whole", "text"])
    shelf = results.Store(tmp_path_factory.mktemp("store"))
    shelf.write(trial(results.Output({"t": table}, {"a/b": np.eye(2, dtype=np.float16)})))
    (found,) = shelf.trials("fake")
    pd.testing.assert_frame_equal(found.output.tables["t"], table, check_exact=True)
    assert found.output.arrays["a/b"].dtype == np.float16


def test_a_newer_format_is_not_taken_for_damage(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        results.Store(tmp_path).write(trial(results.Output()))
    with pytest.raises(CplibError, match="newer cplib"):
        list(results.Store(tmp_path).trials("fake"))


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(p, p.read_text()) for p in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("rule", "low", "high", "verdict"),
    [
        (Rule.within(1, of=5), 4.5, 5.5, "reproduced"),
        (Rule.within(1, of=5), 5.5, 6.5, "inconclusive"),
        (Rule.within(1, of=5), 3, 7, "inconclusive"),
        (Rule.within(1, of=5), 6.5, 7, "not reproduced"),
        (Rule(low=0), -2, -1, "not reproduced"),
        (Rule(low=0), 0, 0, "not reproduced"),
        (Rule(high=0), -2, -1, "reproduced"),
        (Rule(low=0), None, None, "inconclusive"),
    ],
)
def test_a_verdict_depends_on_the_whole_interval(rule, low, high, verdict):
    assert rule.verdict(Estimate(5, low, high)) == verdict


@pytest.mark.parametrize(("scale", "verdict"), [("quick", "inconclusive"), ("smoke", None)])
def test_nothing_to_measure(scale, verdict):
    failed = results.Results(fakes.experiment().study(scale), [trial(results.Output(), "nan")])
    (finding,) = results.findings(failed)
    assert (finding.ours, finding.basis, finding.verdict) == (None, "nothing to measure", verdict)


def test_a_trial_stored_in_format_1_opens_whole():
    found = results.read_trial(Path(__file__).with_name("format_1.npz"))
    assert (found.experiment, found.seed, found.protocol["epochs"]) == ("toy_1d", 6, 20)
    shapes = {name: table.shape for name, table in found.output.tables.items()}
    assert shapes == {"steps": (49, 3), "probes": (50, 5)}
    assert found.output.tables["steps"].distance.max() == 0.0008399568309163845
    assert found.provenance["backend"] == "tensorflow"
