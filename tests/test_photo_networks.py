"""The networks for photographs, and the statistics of their experiments."""

import h5py
import keras
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from cplib import checkpoints, datasets, experiments, networks, results
from cplib.errors import CplibError
from cplib.experiments.cats_dogs import claims as cats_dogs
from cplib.experiments.cats_dogs.network import pet_convnet
from cplib.experiments.cifar_dropout import trial as cifar_dropout
from cplib.experiments.cifar_dropout.claims import PUBLISHED, best_rates, running_scores
from cplib.experiments.transfer import trial as transfer
from cplib.networks import vgg

RED = np.tile(np.array([255.0, 0, 0], "f"), (1, 2, 2, 1))


def test_the_pet_network_is_the_papers_and_is_read_without_augmentation():
    assert pet_convnet().count_params() == 186_497
    model = pet_convnet(36, 4)
    x = np.random.default_rng(0).integers(256, size=(8, 36, 36, 3))
    np.testing.assert_allclose(
        networks.activations(model, x, "turn")["turn"], x / 127.5 - 1, atol=1e-6
    )
    with pytest.raises(ValueError, match=r"from 0 to 255; x runs from 0 to 1"):
        networks.posteriors(model, x / 255)


def test_each_set_of_weights_gets_its_own_preprocessing():
    for weights, pixel in (("keras", [-103.94, -116.78, 131.32]), ("timm", [2.25, -2.04, -1.80])):
        np.testing.assert_allclose(networks.vgg16_input(RED, weights)[0, 0, 0], pixel, atol=0.01)
    assert RED[0, 0, 0].tolist() == [255, 0, 0]
    with pytest.raises(ValueError, match="from 0 to 255; these run from 0 to 1"):
        networks.vgg16_input(RED / 255)


def test_pytorchs_kernels_are_put_in_keras_order():
    # At size 64 the last feature map is 2 x 2, so a wrong order of flattening would show.
    random, model = np.random.default_rng(0), networks.vgg16(None, size=64)
    shapes = [(*m.kernel.shape[:-3:-1], 3, 3) for m in model.layers if "conv" in m.name]
    shapes += [(4096, 512, 2, 2), (4096, 4096, 1, 1), (1000, 4096)]
    tensors = {}
    for name, shape in zip(vgg._TIMM_LAYERS, shapes, strict=True):
        tensors[f"{name}.weight"] = (random.random(shape, "f") - 0.5) / 10
        tensors[f"{name}.bias"] = random.random(shape[0], "f")
    (path,) = datasets.DOWNLOADS["vgg16_timm"].paths()
    path.parent.mkdir()
    save_file(tensors, path)
    x = random.normal(size=(1, 64, 64, 3))
    read = networks.activations(networks.vgg16(size=64), x, ["block1_conv1", "block5_pool", "fc1"])
    for name, seen, found in (
        ("features.0", x[0, :3, 4:7], read["block1_conv1"][0, 1, 5]),
        ("pre_logits.fc1", read["block5_pool"][0], read["fc1"][0]),
    ):
        expected = np.einsum("oihw,hwi->o", tensors[f"{name}.weight"], seen)
        expected = np.maximum(expected + tensors[f"{name}.bias"], 0)
        np.testing.assert_allclose(found, expected, atol=1e-4 * expected.max())
    path.write_bytes(b"<html>")
    with pytest.raises(CplibError, match="does not hold VGG16's weights"):
        networks.vgg16(size=32)


def test_kerass_own_weights_load_from_a_file_in_their_layout():
    # The published file is Keras 1's: a group for each layer, pooling included, and no version.
    random, plan = (
        np.random.default_rng(0),
        keras.applications.VGG16(weights=None, input_shape=(32, 32, 3)),
    )
    (path,), saved = datasets.DOWNLOADS["vgg16_keras"].paths(), {}
    path.parent.mkdir()
    with h5py.File(path, "w") as file:
        file.attrs["layer_names"] = np.array([layer.name for layer in plan.layers[1:]], "S")
        for layer in plan.layers[1:]:
            group = file.create_group(layer.name)
            names = [f"{layer.name}_{part}_1:0" for part in "Wb"[: len(layer.weights)]]
            group.attrs["weight_names"] = np.array(names, "S")
            for name, weight in zip(names, layer.weights, strict=True):
                group[name] = saved[name] = (random.random(weight.shape, "f") - 0.5) / 10
    model = networks.vgg16("keras", size=32)
    assert all(map(np.array_equal, model.get_weights(), saved.values()))
    x = random.integers(256, size=(1, 32, 32, 3))
    found = networks.activations(model, networks.vgg16_input(x, "keras"), "block1_conv1")
    seen = x[0, :3, 4:7, ::-1] - [103.939, 116.779, 123.68]  # blue first, less ImageNet's mean
    expected = np.einsum("hwi,hwio->o", seen, saved["block1_conv1_W_1:0"])
    expected = np.maximum(expected + saved["block1_conv1_b_1:0"], 0)
    np.testing.assert_allclose(found["block1_conv1"][0, 1, 5], expected, atol=1e-3)
    path.write_bytes(b"<html>")
    with pytest.raises(CplibError, match="does not hold VGG16's weights"):
        networks.vgg16("keras", size=32)


def test_an_interrupted_profile_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", -1)
    vgg16, reached, shares = experiments.get("vgg16"), checkpoints.Checkpoint.reached, []
    settings = vgg16.study("smoke").tasks[0].protocol

    def interrupt_once(self, share, state):
        reached(self, share, state)
        shares.append(share)
        if len(shares) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints.Checkpoint, "reached", interrupt_once)
    with pytest.raises(KeyboardInterrupt), checkpoints.kept_at(tmp_path / "state"):
        vgg16(0, **settings)
    with checkpoints.kept_at(tmp_path / "state"):
        resumed = vgg16(0, **settings)
    assert shares == [1 / 3, 2 / 3, 1]
    assert resumed["layers"].equals(vgg16(0, **settings)["layers"])


def test_a_planted_peak_at_the_boundary_is_measured_in_doublings():
    half = pd.DataFrame({"p_change": 0.01, "layer": [9, 1, 1, 16, 1, 1, 1, *[2] * 7]})
    half.loc[[3, 10], "p_change"] = -0.5, 0.9  # the second is not on a leg between species
    assert cats_dogs.contrast(half, "layer") == 3


def test_the_validated_score_is_unbiased_and_the_papers_is_not():
    chance = np.random.default_rng(0).binomial(500, 0.5, size=(200, 1000, 20)) / 500
    found = pd.DataFrame(
        [{k: v.mean() for k, v in cifar_dropout.scored(a).items()} for a in chance]
    )
    assert found.unbiased.mean() == pytest.approx(0.5, abs=0.0015)  # 4 standard errors
    assert found.best_ten.mean() == pytest.approx(0.5 + 2.67 * 0.005, abs=0.0005)  # the top 1%


def test_the_sweep_has_22_distinct_settings_and_the_published_optima():
    assert sum(len(cifar_dropout.rates_at(site)) for site in range(3)) == 22
    assert best_rates(PUBLISHED).tolist() == [0.1, 0.4, 0.5]


def test_the_longer_run_finds_a_planted_rate_that_overtakes_the_others():
    """With no dropout, accuracy stays at 0.5. With a rate r, it is 0.4 and then 0.5 + r / 10."""
    study = experiments.get("cifar_longer").study()
    epoch, fold = (grid.ravel() for grid in np.mgrid[1:151, :20])

    def planted(task):
        rate = task.protocol["at_input"]
        accuracy = np.where((epoch <= 50) & (rate > 0), 0.4, 0.5 + rate / 10) + (fold - 9.5) / 1000
        rows = pd.DataFrame({"epoch": epoch, "fold": fold, "accuracy": accuracy})
        output = results.Output.of({"folds": rows})
        return results.Trial("cifar_longer", "", task.protocol, task.seed, {}, {}, None, output)

    found = results.Results(study, list(map(planted, study.tasks)))
    score = running_scores(found).set_index(["site", "epoch", "rate"]).score["at_input"]
    assert score[55].tolist() == pytest.approx([0.5, 0.455, 0.46])
    assert score[60].tolist() == pytest.approx([0.5, 0.51, 0.52])
    ours = {one.id: one.ours for one in results.findings(found)}
    assert ours["cifar-longer-helps-0"] == pytest.approx(0.01)
    assert ours["cifar-longer-grows-0"] == pytest.approx(0.12)


def test_a_probe_finds_planted_categories_and_is_scored_on_unseen_items():
    labels = np.arange(100) % 5
    noise = np.random.default_rng(0).normal(size=(100, 300))
    assert transfer.probe_accuracy(noise + 20 * np.eye(5, 300)[labels], labels, 10) == 1
    assert transfer.probe_accuracy(noise, labels, 10) < 0.35  # its own items would score 1


def test_a_protocol_that_is_no_fair_test_gets_a_value_and_no_verdict():
    found = results.findings(results.load(experiments.get("cats_dogs").study()))[0]
    assert found.high < 0.93  # outside the rule
    assert found.verdict == "inconclusive"
    assert found.basis.endswith("no fair test: another protocol")


def test_the_untrained_vgg_starts_in_glorots_range():
    model = networks.vgg16(None, size=32)
    for name in ("block2_conv1", "fc1"):
        ours = model.get_layer(name).get_weights()[0]
        theirs = np.asarray(keras.initializers.GlorotUniform(0)(ours.shape))
        assert [ours.min(), ours.max()] == pytest.approx([theirs.min(), theirs.max()], rel=1e-3)
