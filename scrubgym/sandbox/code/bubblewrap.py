"""The bubblewrap command line: what is visible inside the sandbox, and nothing else."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from scrubgym.sandbox.code.limits import MB, Limits
from scrubgym.sandbox.code.settings import Sandbox, SandboxError

LIBRARIES = ("pandas", "numpy", "scipy", "rapidfuzz", "jsonschema")

FOLDER = "/task"
PACKAGES = "/opt/sandbox/packages"
PROGRAMS = "/opt/sandbox/bin"
USER = 1000

HOW_TO_INSTALL = (
    "Code runs in bubblewrap 0.8 or later, on Linux: `apt install bubblewrap`, `dnf install "
    "bubblewrap` or `conda install -c conda-forge bubblewrap`. It needs user namespaces, which "
    "Ubuntu 24.04's AppArmor policy and unprivileged containers may refuse. Inside a container "
    "that is itself the sandbox, pass `--sandbox none` or set SCRUBGYM_SANDBOX=none."
)

# Not all of /usr, since images often keep an application and its data in /usr/src or /usr/local.
_SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib64"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share/zoneinfo"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_FOR_THE_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"),
    *("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/usr/share/ca-certificates"),
)
_SCRIPTS = "/opt/sandbox/scripts"
_SHARED_MEMORY = 16 * MB
_PACKAGE = Path(__file__).resolve().parents[2]


def command(sandbox: Sandbox) -> list[str]:
    """Return the command that starts the supervisor as the first process of a new sandbox."""
    return [
        *_container(sandbox),
        *("--uid", str(USER), "--gid", str(USER), "--disable-userns", "--remount-ro", "/proc"),
        *(str(_interpreter()), "-I", "-S", f"{_SCRIPTS}/supervisor.py"),
    ]


def fork_server(argv: Sequence[str], variables: Mapping[str, str]) -> list[str]:
    """Return the command that starts the fork server, for steps of this command and variables.

    As user 0 it stays in the user namespace that owns the mounts. Its capabilities hold only there.
    """
    arguments = [*_container(Sandbox("bubblewrap")), "--uid", "0", "--gid", "0"]
    for capability in ("CAP_SYS_ADMIN", "CAP_NET_ADMIN", "CAP_SETFCAP"):
        arguments += ["--cap-add", capability]
    path = f"{_SCRIPTS}:{variables['PYTHONPATH']}"
    for name, value in {**variables, "PYTHONPATH": path}.items():
        arguments += ["--setenv", name, value]
    return [*arguments, *argv]


def can_fork(sandbox: Sandbox) -> bool:
    """Whether the fork server, which all sandboxes share, can make this one."""
    if sandbox.kind != "bubblewrap" or sys.platform != "linux":
        return False
    # A fork's empty folders would cover a Python that is installed in one of them.
    covered = any(map(_interpreter().is_relative_to, writable(sandbox.limits)))
    return not (sandbox.read_only or sandbox.network or sandbox.variables or covered)


def writable(limits: Limits) -> dict[str, int]:
    """Return the folders that a step can write, each with its size in bytes."""
    # There is room for a little more than the limit, so that passing it can be seen.
    size = (limits.disk_mb + 1) * MB
    return {"/dev/shm": _SHARED_MEMORY, "/tmp": size, FOLDER: size}


def _container(sandbox: Sandbox) -> list[str]:
    if (program := shutil.which("bwrap")) is None:
        raise SandboxError(f"bubblewrap is not installed. {HOW_TO_INSTALL}")
    arguments = [
        *(program, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session", "--as-pid-1", "--clearenv"),
        *("--proc", "/proc", "--dev", "/dev"),
    ]
    for folder, size in writable(sandbox.limits).items():
        arguments += ["--size", str(size), "--tmpfs", folder]
    arguments += _runtime()
    if sandbox.network:
        arguments.append("--share-net")
        for name in _FOR_THE_NETWORK:
            arguments += ["--ro-bind-try", name, name]
    for path in sandbox.read_only:
        arguments += ["--ro-bind", str(path), str(path)]
    for hidden in _hidden([Path(path) for path in sandbox.read_only]):
        arguments += ["--tmpfs", str(hidden), "--remount-ro", str(hidden)]
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]


@cache
def _runtime() -> tuple[str, ...]:
    """Return the arguments that bind the system's programs, Python and its libraries."""
    arguments = []
    for path in map(Path, _SYSTEM):
        if path.is_symlink() and path.parent == Path("/"):
            arguments += ["--symlink", str(path.readlink()), str(path)]
    for path in _bound():
        arguments += ["--ro-bind", str(path), str(path)]
    for path in sorted(set(_installed(LIBRARIES, set()))):
        arguments += ["--ro-bind", str(path), f"{PACKAGES}/{path.name}"]
    for name in ("python", "python3"):
        arguments += ["--symlink", str(_interpreter()), f"{PROGRAMS}/{name}"]
    for script, module in [
        ("supervisor.py", "supervisor.py"),
        ("namespaces.py", "namespaces.py"),
        ("fork_server.py", "sitecustomize.py"),
    ]:
        arguments += ["--ro-bind", str(Path(__file__).with_name(script)), f"{_SCRIPTS}/{module}"]
    return tuple(arguments)


@cache
def _bound() -> tuple[Path, ...]:
    """Return the paths of this machine that every sandbox has."""
    system = [Path(name) for name in _SYSTEM if Path(name).exists()]
    system = [path for path in system if not (path.is_symlink() and path.parent == Path("/"))]
    # The folder above the standard library also has the shared libraries that Python links to.
    libraries = Path(sysconfig.get_path("stdlib")).parent
    python = dict.fromkeys([_interpreter(), libraries.resolve(), libraries])
    return (*system, *(path for path in python if not any(map(path.is_relative_to, system))))


def _hidden(added: list[Path]) -> list[Path]:
    """Return the folders to cover, because they lie inside bound ones and may hold scrubgym."""
    hidden = list(_site_packages())
    for path in (*_bound(), *added):
        if _PACKAGE.is_relative_to(path.resolve()):
            inside = path / _PACKAGE.relative_to(path.resolve())
            if not any(map(inside.is_relative_to, hidden)):
                hidden.append(inside)
    return hidden


@cache
def _site_packages() -> tuple[Path, ...]:
    found = (each for path in _bound() for each in path.glob("python*/*-packages"))
    return tuple(path for path in found if not (path.is_symlink() or path.parent.is_symlink()))


def _interpreter() -> Path:
    """Return the Python that this one's virtual environment was made from."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _installed(names: tuple[str, ...], seen: set[str]) -> Iterator[Path]:
    """Yield the top-level files and folders of these distributions, and of all that they need."""
    for name in names:
        if name in seen:
            continue
        seen.add(name)
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue  # It is required only on another platform or version of Python.
        # `Distribution.files` would check thousands of paths.
        if (record := distribution.read_text("RECORD")) is None:
            raise SandboxError(f"{name} does not list its files. Install it with pip or uv.")
        tops = set(re.findall(r"^[^/,]+", record, re.MULTILINE)) - {"..", "__pycache__"}
        paths = (Path(str(distribution.locate_file(top))) for top in tops)
        yield from filter(Path.exists, paths)
        needed = [line for line in distribution.requires or () if "extra" not in line]
        yield from _installed(tuple(re.split(r"[^\w.-]", line)[0] for line in needed), seen)
