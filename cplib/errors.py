"""Errors whose message is meant for the user."""

from collections.abc import Collection, Iterable


class CplibError(Exception):
    """A problem that the user can put right. The command line prints it without a traceback."""


class DataUnavailable(CplibError):
    """A data set is absent and cannot be downloaded."""


class Diverged(CplibError):
    """Training produced a loss that is not finite."""


def check_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuse a misspelt name, and list the right ones."""
    for name in names:
        if name not in list(known):
            raise CplibError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
