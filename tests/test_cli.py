import importlib
import json

import pytest

from cplib import cli, experiments
from cplib.consent import confirm
from cplib.errors import CplibError


def test_claims_as_json(capsys):
    assert cli.main(["claims", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert len(found) == sum(len(e.claims) for e in map(experiments.get, experiments.names()))
    for claim in found:
        assert {"id", "paper", "figure", "statement", "published", "verdict"} <= set(claim)
        assert claim["low"] <= claim["ours"] <= claim["high"]


def test_a_partial_result_is_called_partial(capsys):
    assert cli.main(["claims", "toy_1d", "-p", "trials", "12", "--no-train"]) == 0
    assert (
        "10 of 12 trials at scale reference, 10 shipped with cplib; the results are partial"
        in capsys.readouterr().out
    )


def test_a_changed_parameter_really_trains(capsys):
    options = ["toy_1d", "--scale", "smoke", "-p", "boundary", "-5e-1"]
    assert cli.main(["run", *options]) == 0
    assert capsys.readouterr().out.startswith("toy_1d: 1 of 1 trial at scale smoke, on cpu")
    assert cli.main(["claims", *options, "--no-train"]) == 0
    assert capsys.readouterr().out.endswith("6 claims: 6 not judged\n")
    assert experiments.run("toy_1d", "smoke", boundary=-0.5).table("steps").boundary[0] == -0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run toy_3d", "Unknown experiment 'toy_3d'"),
        ("run toy_1d -p epoch 3", "Unknown parameter 'epoch'"),
        ("run toy_1d -p epochs many", "epochs must be a number; got 'many'"),
        ("run --scale paper --jobs 2", "--yes"),
        ("run digit_depth -p epochs 1", "save it as"),
        ("fetch mnist", "save it as"),
        ("fetch", "imagenet (1,264 MB)"),
        ("run cifar_dropout --scale quick", "add --offline"),
        ("fetch cifar10 --yes", "unpack it to make"),
        ("fetch minst", "Unknown data set 'minst'"),
    ],
)
def test_errors_name_their_cause(arguments, message, capsys):
    assert cli.main(arguments.split()) == 1
    assert message in capsys.readouterr().err


def test_only_a_running_notebook_is_asked(monkeypatch):
    importlib.import_module("ipykernel")  # as `cplib build` does
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    with pytest.raises(CplibError, match="--yes"):
        confirm("This is long.")
    monkeypatch.setattr("builtins.__IPYTHON__", True, raising=False)
    confirm("This is long.")


@pytest.mark.parametrize(
    "arguments", ["build --scale huge", "run --jobs 0", "run --time-limit soon"]
)
def test_bad_options_are_named(arguments, capsys):
    with pytest.raises(SystemExit) as caught:
        cli.main(arguments.split())
    assert caught.value.code == 2
    assert repr(arguments.split()[-1]) in capsys.readouterr().err


def test_offline_leaves_out_what_needs_a_download(capsys):
    assert cli.main(["run", "vgg16", "toy_1d", "--offline", "-p", "trials", "2"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("toy_1d: 2 of 2 trials")
    assert "vgg16: left out, without imagenet, vgg16_timm" in err


def test_a_dry_run_lists_work_and_downloads_and_does_none(capsys, tmp_path):
    assert cli.main(["run", "toy_1d", "cifar_dropout", "--scale", "paper", "--dry-run"]) == 0
    *lines, timed = capsys.readouterr().out.splitlines()
    operations = 6 * (3072 * 1024 + 1024 * 1024 + 1024 * 10) * 50_000 * 1000 * 22 * 10
    arithmetic = f"{operations:.1e} operations in its networks"
    assert timed.startswith(f"cifar_dropout: {arithmetic}, which take")
    assert any(line.startswith("cifar_dropout: 30 trials") and "days" in line for line in lines)
    assert lines[-2].startswith("To download: cifar10")
    assert lines[-1].startswith("In all: 40 trials")
    assert [path.name for path in tmp_path.rglob("*.*")] == ["workers.log"]
    assert cli.main(["run", "toy_1d", "--dry-run"]) == 0
    assert capsys.readouterr().out == "Nothing is missing.\n"


def test_an_experiment_that_lacks_a_package_is_left_out_unless_it_is_named(monkeypatch, capsys):
    monkeypatch.setattr(experiments, "names", lambda: ["toy_1d", "textures"])
    monkeypatch.setattr(experiments.get("toy_1d"), "requires", ["numpy", "not_installed"])
    assert cli.main(["run", "--scale", "smoke", "--dry-run"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("textures") and "toy_1d" not in out
    assert err == "toy_1d: left out, without the package not_installed\n"
    assert cli.main(["run", "toy_1d", "--scale", "smoke"]) == 1
    assert "pip install not_installed" in capsys.readouterr().err
    assert cli.main(["run", "toy_1d"]) == 0  # its recorded trials need nothing
