"""The fork server: a Python that imports pandas once, and forks a new sandbox for each step.

It is given only a socket for each step, which it passes to the fork unread. So it never holds a
task's files, code or output, and every step starts from the same memory.

It is started as `python step.py`, with this file on its path as `sitecustomize`, which Python
imports before it opens the script. The import never ends in the server. It ends in each step's
process, where Python goes on to run that step's script and to exit as it always does.
"""

import os
import signal
import site
import socket
import sys
import traceback
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrubgym.sandbox.code import namespaces, supervisor
elif __name__ == "sitecustomize":
    import namespaces
    import supervisor


class ImportLog:
    """A finder that finds nothing, and notes each name, since pandas also tries absent ones."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(self, name: str, *_: object) -> None:
        self.names.add(name)


def main() -> None:
    sys.path.remove(str(Path(__file__).parent))
    del sys.modules["namespaces"], sys.modules["supervisor"]
    imported = _import_pandas()
    _fork_for_each_step()

    request, path = supervisor.receive(), sys.path.copy()
    sys.path.remove(request["folder"])  # A supervisor must never import what a step wrote.
    namespaces.enter(request["writable"], request["user"])
    if not supervisor.supervise(request):
        os._exit(0)

    sys.path[:] = path
    sys.path_importer_cache.clear()
    local = {file.name.partition(".")[0] for file in Path().iterdir()}
    if any(PathFinder.find_spec(name, [request["folder"]]) for name in local & imported):
        supervisor.execute(request)  # Only a new Python would import the folder's module instead.
    os.environ.clear()
    os.environ.update(request["variables"])
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()  # The `random` module does this itself after a fork.


def _import_pandas() -> set[str]:
    """Return the name of every module that has been looked for."""
    this = sys.modules.pop(__name__)
    site.execsitecustomize()  # The installation may have one of its own.
    sys.modules.setdefault(__name__, this)
    sys.meta_path.insert(0, log := ImportLog())
    import_module("pandas")
    sys.meta_path.remove(log)
    return log.names | set(sys.modules)


def _fork_for_each_step() -> None:
    """Return only in a fork, whose three standard streams are then the step's socket."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then collects the forks.
    with socket.socket(fileno=os.dup(0)) as caller:
        while received := socket.recv_fds(caller, 1, 1)[1]:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for stream in (0, 1, 2):
                    os.dup2(received[0], stream)
                os.close(received[0])
                return
            os.close(received[0])
    os._exit(0)


if __name__ == "sitecustomize":
    try:
        main()
    except BaseException:  # Python would carry on, and run the script outside its limits.
        try:
            traceback.print_exc()
        finally:
            os._exit(1)
