"""Turns a fork of the fork server into the first process of a new sandbox.

Bubblewrap has already chosen the files that can be seen, and all of them are read-only. What is
left is to give the fork its own copy of everything that a step can change, and to take away the
capabilities that this needed. The result must match `bubblewrap.command`, and a test compares them.
"""

import ctypes
import fcntl
import os
import select
import signal
import socket
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

_NEW_USER = 0x10000000
_NEW_OTHERS = 0x6E020000
"""New namespaces for mounts, processes, the network, IPC, the host's name and cgroups."""
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC = 1, 2, 4, 8
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_PR_CAPBSET_DROP, _CAPABILITY_VERSION_3 = 24, 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def enter(writable: Mapping[str, int], user: int) -> None:
    """Return in the new sandbox's first process. `writable` has each empty folder's size."""
    _call("unshare", _NEW_OTHERS)
    ended, alive = os.pipe()
    if first := os.fork():
        os.close(alive)
        _wait_outside(first, ended)

    outer_proc = os.open("/proc", os.O_PATH)  # The new one is read-only.
    _mount("proc", "/proc", _READ_ONLY | _NO_DEVICES | _NO_EXEC, "")
    _mount("devpts", "/dev/pts", _NO_EXEC, "newinstance,ptmxmode=0666,mode=620")
    for folder, size in writable.items():
        _mount("tmpfs", folder, _NO_DEVICES, f"mode=755,size={size}")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))

    # The namespaces above belong to the outer user namespace, so nothing in this one can undo them.
    _call("unshare", _NEW_USER)
    for name, text in [
        ("self/uid_map", f"{user} 0 1"),
        ("self/gid_map", f"{user} 0 1"),
        ("sys/user/max_user_namespaces", "0"),
    ]:
        Path(f"/proc/self/fd/{outer_proc}/{name}").write_text(text)
    os.close(outer_proc)
    _drop_capabilities()


def _wait_outside(first: int, ended: int) -> NoReturn:
    """End the sandbox when its first process exits or the caller hangs up, whichever is sooner."""
    poller = select.poll()
    poller.register(ended, select.POLLIN)
    poller.register(0, select.POLLRDHUP)
    poller.poll()
    os.kill(first, signal.SIGKILL)
    os.wait()
    os._exit(0)


def _mount(kind: str, folder: str, flags: int, options: str) -> None:
    name = kind.encode()
    _call("mount", name, folder.encode(), name, ctypes.c_ulong(flags | _NO_SUID), options.encode())


def _drop_capabilities() -> None:
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        _call("prctl", _PR_CAPBSET_DROP, capability, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def _call(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*arguments) != 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
