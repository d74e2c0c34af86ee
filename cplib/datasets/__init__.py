"""Checksummed downloads and readers."""

from cplib.datasets.digits import Digits, digits_fingerprint, load_digits
from cplib.datasets.downloads import DOWNLOADS, fetch, is_present

__all__ = ["DOWNLOADS", "Digits", "digits_fingerprint", "fetch", "is_present", "load_digits"]
