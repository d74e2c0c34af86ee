"""Ask before hours of work or a large download."""

import builtins
import contextlib
import sys
from typing import TextIO

from cplib.errors import CplibError


def is_interactive(stream: TextIO | None) -> bool:
    """Tell whether a stream leads to a terminal, or this is a notebook."""
    return hasattr(builtins, "__IPYTHON__") or bool(stream and stream.isatty())


def confirm(announcement: str, otherwise: str = "") -> None:
    """Return if the user says yes. Where nobody is there to ask, the answer is no."""
    answer = ""
    if is_interactive(sys.stdin):
        with contextlib.suppress(EOFError, NotImplementedError):
            answer = input(f"{announcement} Go ahead? [y/N] ")
    if answer.strip().lower() not in ("y", "yes"):
        advice = f"To go ahead, add --yes (in Python, yes=True). {otherwise}"
        raise CplibError(f"{announcement} {advice}".strip())
