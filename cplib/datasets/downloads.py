"""Every file that cplib downloads, with its checksum."""

import sys
from dataclasses import dataclass
from pathlib import Path

import pooch

from cplib.errors import DataUnavailable, check_known
from cplib.files import data_folder


@dataclass(frozen=True)
class Download:
    """A file in the data folder, and where it comes from."""

    file: str
    url: str
    sha256: str
    megabytes: int


DOWNLOADS = {
    "mnist": Download(
        "mnist.npz",
        "https://storage.googleapis.com/tensorflow/tf-keras-datasets/mnist.npz",
        "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1",
        11,
    ),
}


def is_present(name: str) -> bool:
    """Tell whether a data set can be read without the network."""
    return name not in DOWNLOADS or (data_folder() / DOWNLOADS[name].file).exists()


def fetch(name: str) -> Path:
    """Return a data set's file, after downloading it if it is absent.

    A download must match its checksum. A file that is already there is the user's, and is never
    replaced; its reader checks its contents.
    """
    check_known("data set", [name], DOWNLOADS)
    source = DOWNLOADS[name]
    path = data_folder() / source.file
    if not path.exists():
        print(f"Downloading {name} ({source.megabytes} MB) to {path}", file=sys.stderr)
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=30)
        try:
            pooch.retrieve(source.url, source.sha256, path.name, path.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            raise DataUnavailable(
                f"Could not download {name}. Get {source.url} another way and save it as {path}, "
                f"or set CPLIB_DATA to a folder that holds {source.file}.\nThe cause: {error}"
            ) from error
    return path
