"""Checksummed downloads and readers."""

from cplib.datasets import digits, downloads
from cplib.datasets.digits import Digits, load_digits
from cplib.datasets.downloads import DOWNLOADS, fetch, fetch_all, is_present
from cplib.datasets.images import Images, read_image, read_images
from cplib.datasets.photographs import load_cats_dogs, load_cifar10, load_morphs, open_imagenet
from cplib.errors import check_known

__all__ = [
    "DOWNLOADS",
    "Digits",
    "Images",
    "fetch",
    "fetch_all",
    "fingerprint",
    "is_present",
    "load_cats_dogs",
    "load_cifar10",
    "load_digits",
    "load_morphs",
    "open_imagenet",
    "read_image",
    "read_images",
]


def fingerprint(name: str) -> tuple[str, bool]:
    """Return a hash of a data set, and whether it is known to be its makers' original."""
    check_known("data set", [name], dict.fromkeys([*digits.SOURCES, *DOWNLOADS]))
    if name in digits.SOURCES:
        return digits.digits_fingerprint(name)
    return downloads.files_fingerprint(name)
