"""Every test gets empty data and result folders, and stays off the network."""

import os
from dataclasses import replace

import pytest
from hypothesis import settings

from cplib import datasets
from cplib.results.workers import ONE_THREAD

os.environ.update(ONE_THREAD)
os.environ.pop("CPLIB_IGNORE_RECORDED", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("CPLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("CPLIB_CACHE", str(tmp_path / "cache"))
    for name, download in datasets.DOWNLOADS.items():
        # An address with no scheme fails inside `requests`, before any connection is tried.
        monkeypatch.setitem(datasets.DOWNLOADS, name, replace(download, url=f"no-network/{name}"))
