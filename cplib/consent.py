"""Ask before hours of work or a large download."""

import contextlib
import sys

from cplib.errors import CplibError


def confirm(announcement: str, otherwise: str = "") -> None:
    """Return if the user says yes. Where nobody is there to ask, the answer is no."""
    answer = ""
    if "ipykernel" in sys.modules or (sys.stdin and sys.stdin.isatty()):
        with contextlib.suppress(EOFError, NotImplementedError):
            answer = input(f"{announcement} Go ahead? [y/N] ")
    if answer.strip().lower() not in ("y", "yes"):
        advice = f"To go ahead, add --yes (in Python, yes=True). {otherwise}"
        raise CplibError(f"{announcement} {advice}".strip())
