"""What a trial was made from, and where."""

import inspect
import platform
import subprocess
import sys
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cplib
from cplib.results.experiment import Experiment
from cplib.results.store import digest

PACKAGE = Path(cplib.__file__).parent
_TRIAL_CODE = (
    "datasets/*.py",
    "measures/*.py",
    "networks/*.py",
    "stimuli/*.py",
    "theory/*.py",
    "experiments/common.py",
    "experiments/morphing.py",
    "seeds.py",
)


def source_fingerprint(*patterns: str) -> str:
    """Return a hash of the package's files that match the patterns."""
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    # Git may check the same code out with either line ending.
    return digest([sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() for path in paths])


def code_fingerprint(experiment: Experiment) -> str:
    """Return a hash of an experiment's own module, and of the library code that trials share."""
    module = sys.modules[experiment.trial.__module__]
    own = module if hasattr(module, "__file__") else experiment.trial  # a notebook has no file
    return digest([source_fingerprint(*_TRIAL_CODE), inspect.getsource(own)])


def commit() -> str | None:
    """Return the library's commit, marked if its code has since changed. None outside a clone."""
    if not (PACKAGE.parent / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=PACKAGE, capture_output=True, text=True)
        return done.stdout.strip()

    try:
        changed = git("status", "--porcelain", "--", "*.py")
        return git("rev-parse", "--short=12", "HEAD") + ("-modified" if changed else "")
    except FileNotFoundError:  # a copied clone, on a machine without git
        return None


def environment() -> dict[str, Any]:
    """Describe this process, once its trial has run."""
    versions = {"python": platform.python_version(), "cplib": cplib.__version__}
    versions |= {name: version(name) for name in ("numpy", "scipy")}
    backend_name, device = "numpy", "cpu"
    if backend := sys.modules.get("cplib.networks.backend"):
        backend_name, device = backend.name(), backend.device()
        versions |= {name: sys.modules[name].__version__ for name in ("keras", backend_name)}
    return {
        "date": datetime.now(UTC).date().isoformat(),
        "versions": versions,
        "backend": backend_name,
        "device": f"cpu ({platform.machine()})" if device == "cpu" else device,
    }
