"""Downloads of photographs, from a loopback server with archives in the makers' layouts."""

import io
import tarfile
import zipfile

import numpy as np
import pytest

from cplib import datasets
from cplib.errors import CplibError, DataUnavailable
from cplib.files import data_folder
from tests.test_images import encoded, lay_out, plain


def tarred(files, mode):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def grey(level):
    return encoded(plain((level,) * 3))


def cifar_batch(label):
    planes = np.zeros((3, 32, 32), np.uint8)
    planes[2, 5, 7] = 200  # blue, in row 5 and column 7
    return 2 * (bytes([label]) + planes.tobytes())


@pytest.fixture
def cifar(serve):
    names = [*(f"data_batch_{i}" for i in range(1, 6)), "test_batch"]
    files = {f"cifar-10-batches-bin/{name}.bin": cifar_batch(i) for i, name in enumerate(names)}
    return serve("cifar10", {"cifar-10-binary.tar.gz": tarred(files, "w:gz")})


def test_a_large_download_is_announced_and_waits_for_a_yes(cifar):
    with pytest.raises(CplibError, match=r"cifar10 \(170 MB\).*--yes"):
        datasets.load_cifar10()
    assert cifar.requests == 0
    datasets.fetch("cifar10", yes=True)
    found = datasets.load_cifar10()
    assert cifar.requests == 1
    assert (list(found.y_train[::2]), list(found.y_test)) == ([0, 1, 2, 3, 4], [5, 5])
    assert np.argwhere(found.x_test[0]).tolist() == [[5, 7, 2]]


def test_a_changed_file_changes_the_fingerprint_and_a_cut_one_is_named(cifar):
    batch = datasets.fetch("cifar10", yes=True) / "test_batch.bin"
    batch.with_name(".DS_Store").write_bytes(b"left by a file browser")
    before, original = datasets.fingerprint("cifar10")
    batch.write_bytes(cifar_batch(4))
    after, still_original = datasets.fingerprint("cifar10")
    assert (original, still_original, before == after) == (True, False, False)
    batch.write_bytes(cifar_batch(4)[:-1])
    with pytest.raises(CplibError, match=r"test_batch\.bin is missing, or is not a whole"):
        datasets.load_cifar10()


def test_a_corrupt_archive_leaves_nothing(cifar):
    cifar.reply = 200, b"<html>Moved</html>"
    with pytest.raises(DataUnavailable, match="unpack it to make"):
        datasets.fetch("cifar10", yes=True)
    assert not list(data_folder().iterdir())


def test_cats_and_dogs_skip_bad_files_and_keep_their_labels(serve):
    files = {f"PetImages/Cat/{i}.jpg": grey(i) for i in range(10)}
    files |= {f"PetImages/Dog/{i}.jpg": grey(200 + i) for i in range(10)}
    files |= {"PetImages/Cat/666.jpg": b"", "PetImages/Dog/Thumbs.db": b"x", "readme[1].txt": b""}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    serve("cats_dogs", {"kagglecatsanddogs_5340.zip": archive.getvalue()})
    datasets.fetch("cats_dogs", yes=True)
    x, y, x_test, y_test, n_skipped = datasets.load_cats_dogs(4)
    assert (len(y), len(y_test), n_skipped) == (16, 4, 1)
    levels = np.r_[x[:, 0, 0, 0], x_test[:, 0, 0, 0]]
    assert len(set(levels)) == 20
    assert list(levels > 100) == [*y, *y_test]


def test_morphs_come_in_the_order_of_their_numbers_and_a_users_loop_is_kept(serve):
    names = datasets.DOWNLOADS["morphs"].files
    files = {name: grey(int(name.removesuffix(".png").split("_")[-1])) for name in names}
    serve("morphs", files)
    lay_out(data_folder(), {name: grey(99) for name in names if "continua_b" in name})
    assert datasets.load_morphs(4)[:, :, 0, 0, 0].tolist() == [list(range(28)), [99] * 28]
    assert datasets.fingerprint("morphs")[1] is False


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_imagenet_v2_folders_are_read_as_numbers(serve, mode):
    top = "imagenetv2-matched-frequency-format-val"
    files = {f"{top}/{n}/{i}.jpeg": grey(n) for n in (2, 10, 100) for i in range(3)}
    serve("imagenet", {"imagenetv2-matched-frequency.tar.gz": tarred(files, mode)})
    datasets.fetch("imagenet", yes=True)
    found = datasets.open_imagenet(4, fit="crop", categories=2, per_class=2)
    assert len(found.targets) == 4
    assert list(found.read(np.arange(4))[:, 0, 0, 0]) == list(found.targets)


def test_a_users_own_imagenet_is_used_and_nothing_is_downloaded():
    own = data_folder() / "imagenet" / "val"
    lay_out(own, {f"n{7 * n:08}/a.JPEG": grey(n % 256) for n in range(1000)})
    found = datasets.open_imagenet(4, fit="crop", categories=50, per_class=2)
    assert list(found.read(np.arange(50))[:, 0, 0, 0]) == list(found.targets % 256)
    (own / "n00000000" / "a.JPEG").unlink()  # now the classes' numbers cannot be known
    assert set(datasets.open_imagenet(4, fit="crop", categories=50, per_class=2).targets) == {-1}
