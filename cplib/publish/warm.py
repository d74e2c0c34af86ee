"""Start Python scripts with large libraries already imported, by forking a server that has them.

Importing is over half of a typical chapter's time. A stand-in process takes the script's place:
it hands over its arguments, folder, environment and streams, passes on Ctrl-C, and lives exactly as
long as the script does. This file is run as both, and so imports nothing from cplib.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

# JupyterLab installs this, and jsonschema then takes a second to load it. No notebook needs it.
_UNUSED = "rfc3987_syntax"


def import_lightly(module: str) -> ModuleType:
    """Import a module, without a slow package that Jupyter's tools would load and never use."""
    sys.modules.setdefault(_UNUSED, None)  # type: ignore[arg-type]
    try:
        return importlib.import_module(module)
    finally:
        if sys.modules[_UNUSED] is None:
            del sys.modules[_UNUSED]


@contextmanager
def python(modules: Sequence[str], folder: Path, env: Mapping[str, str]) -> Iterator[list[str]]:
    """Yield a command to use as ``python SCRIPT ...``, with ``modules`` imported in ``folder``.

    Only Linux can safely fork such a process, so elsewhere it is plain Python.
    """
    if sys.platform != "linux":
        yield [sys.executable]
        return
    with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{private}/socket")
        listener.listen(128)  # callers wait here for the imports
        command = [sys.executable, __file__, "serve", str(listener.fileno()), *modules]
        with subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            pass_fds=[listener.fileno()],
            start_new_session=True,
            stdin=subprocess.PIPE,  # when it closes, the server stops, with all that it started
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ):
            listener.close()
            yield [sys.executable, "-I", "-S", __file__, "call", address]


def _serve(listener: socket.socket, modules: Sequence[str]) -> None:
    if not os.fork():  # to watch from a thread would make the later forks unsafe
        listener.close()
        sys.stdin.read()
        os.killpg(0, signal.SIGKILL)
    gc.disable()
    for module in modules:
        with suppress(Exception):  # a script that needs it will meet the error, and report it
            import_lightly(module)
    gc.freeze()
    gc.enable()
    while True:
        with listener.accept()[0] as caller:
            if not os.fork():
                listener.close()
                try:
                    _run_for(caller)
                finally:
                    os._exit(0)


def _run_for(caller: socket.socket) -> None:
    """Become the process that the caller would have been, and tell it how the script ends."""
    _, streams, _, _ = socket.recv_fds(caller, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv, folder, environment = json.loads(caller.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(Path(sys.argv[0]).parent))
    caller.sendall(b"%d\n" % os.getpid())

    def follow_caller() -> None:
        caller.recv(1)
        os._exit(1)

    threading.Thread(target=follow_caller, daemon=True).start()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        code = 0
    except SystemExit as ending:
        code = int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
        code = 1
    atexit._run_exitfuncs()
    for text in (sys.stdout, sys.stderr):
        text.flush()
    caller.sendall(b"%d\n" % code)


def _call(address: str, arguments: Sequence[str]) -> int:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b" "], [0, 1, 2])
        server.sendall(json.dumps([arguments, str(Path.cwd()), dict(os.environ)]).encode() + b"\n")
        replies = server.makefile()
        script = int(replies.readline())
        signal.signal(signal.SIGINT, lambda *_: os.kill(script, signal.SIGINT))
        return int(replies.readline() or 1)


if __name__ == "__main__":
    _, role, where, *rest = sys.argv
    if role == "serve":
        del sys.path[0]  # not by -P, which would keep IPython from finding a chapter's own modules
        _serve(socket.socket(fileno=int(where)), rest)
    else:
        sys.exit(_call(where, rest))
