"""Folders of images as people really have them."""

import io

import numpy as np
import pytest
from PIL import Image

from cplib import datasets
from cplib.errors import CplibError


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def plain(colour, mode="RGB", size=(40, 30)):
    return Image.new(mode, size, colour)


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8))
READABLE = {
    "cat/cmyk.jpg": (encoded(plain((0, 255, 255, 0), "CMYK"), "JPEG"), (255, 0, 0)),
    "cat/grey.JPG": (encoded(plain(70, "L"), "JPEG"), (70, 70, 70)),
    "cat/kittens/a png.jpg": (encoded(plain((0, 0, 200))), (0, 0, 200)),
    "cat/no-suffix": (encoded(plain((9, 99, 199)), "WEBP", lossless=True), (9, 99, 199)),
    "chien é/16.png": (encoded(Image.fromarray(np.full((5, 5), 0x4000, "u2"))), (64, 64, 64)),
    "chien é/half.png": (encoded(plain((0, 0, 0, 128), "RGBA")), (127, 127, 127)),
    "chien é/palette.gif": (encoded(plain(0, "P"), "GIF", transparency=0), (255, 255, 255)),
}
UNREADABLE = {
    "cat/index.db": b"\xd0\xcf\x11\xe0" * 20,
    "cat/empty.jpg": b"",
    "cat/half.jpg": encoded(NOISE, "JPEG")[:1500],
    "chien é/cut.png": encoded(NOISE)[:1500],
    "empty class/notes.txt": b"to do",
    "loose.png": encoded(NOISE),
}
HIDDEN = dict.fromkeys([".thumbnails/a.png", "cat/.b.png", "__MACOSX/cat/c.png"], encoded(NOISE))


def test_a_messy_folder_gives_each_image_its_own_label_and_loses_nothing(tmp_path):
    files = {name: content for name, (content, _) in READABLE.items()} | UNREADABLE | HIDDEN
    lay_out(tmp_path, files)
    found = datasets.read_images(tmp_path, 8)
    assert found.paths == [tmp_path / name for name in READABLE]
    assert list(found.labels) == [name.split("/")[0] for name in READABLE]
    assert set(found.skipped) == {tmp_path / name for name in UNREADABLE}
    assert found.x.shape == (len(READABLE), 8, 8, 3)
    colours = np.array([colour for _, colour in READABLE.values()])
    assert np.abs(found.x - colours[:, None, None]).max() <= 2  # JPEG rounds
    assert all((tmp_path / name).read_bytes() == content for name, content in files.items())
    assert list(datasets.read_images(tmp_path, 8, per_class=3).labels).count("cat") == 3


def test_a_photo_taken_sideways_is_turned_upright(tmp_path):
    upright = plain("black", size=(32, 64))
    upright.paste("white", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown a quarter turn clockwise
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif)
    pixels = datasets.read_image(tmp_path / "a.jpg", 16)
    assert pixels[:6].min() > 240
    assert pixels[10:].max() < 15


def test_cropping_keeps_the_centre_and_spares_an_image_of_the_right_size(tmp_path):
    wide = plain("red", size=(400, 256))
    wide.paste("blue", (84, 12, 316, 244))
    wide.save(tmp_path / "wide.png")
    NOISE.save(tmp_path / "noise.png")
    assert (datasets.read_image(tmp_path / "wide.png", 224, fit="crop") == (0, 0, 255)).all()
    assert (datasets.read_image(tmp_path / "wide.png", 224)[0, 0] == (255, 0, 0)).all()
    assert (datasets.read_image(tmp_path / "noise.png", 64, fit="crop") == np.array(NOISE)).all()


def test_a_folder_without_classes_is_refused_with_the_cause(tmp_path):
    lay_out(tmp_path, {"a.png": encoded(NOISE)})
    with pytest.raises(CplibError, match=r"such as a\.png \(not in a class's folder\)"):
        datasets.read_images(tmp_path, 8)
    with pytest.raises(CplibError, match="is not a folder"):
        datasets.read_images(tmp_path / "absent", 8)


def test_linked_classes_are_read_and_broken_links_are_listed(tmp_path):
    lay_out(tmp_path, {"elsewhere/a.png": encoded(NOISE), "photos/dog/b.png": encoded(NOISE)})
    (tmp_path / "photos/cat").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "photos/dog/gone.png").symlink_to(tmp_path / "nowhere.png")
    found = datasets.read_images(tmp_path / "photos", 4)
    assert list(found.labels) == ["cat", "dog"]
    assert [path.name for path in found.skipped] == ["gone.png"]
