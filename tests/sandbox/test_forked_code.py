"""A step that is forked with pandas imported cannot be told from one in a new sandbox."""

import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest

from scrubgym.sandbox.code import Limits, Sandbox, Workspace, supervision
from tests.processes import descendants, is_alive, wait_for

pytestmark = [
    pytest.mark.usefixtures("bubblewrap"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

FORKED = "\n# pandas"
IS_FORKED = "import sys; print('pandas' in sys.modules)"
SLEEP = "import os; os.system('setsid sleep 300 & sleep 300')" + FORKED


def run(code, files=None, sandbox="bubblewrap", **options):
    with Workspace(files or {}, sandbox) as workspace:
        return workspace.python(code, **options)


def fork_server():
    """Bubblewrap, the server, and then all that is below it."""
    children = filter(is_alive, psutil.Process().children())
    (outer,) = [child for child in children if "--cap-add" in child.cmdline()]
    return [outer, *descendants(outer)]


def sleepers(process):
    return [each for each in descendants(process) if is_alive(each) and each.name() == "sleep"]


SURROUNDINGS = r"""
import os, re, signal, socket, subprocess, sys
from pathlib import Path

print(*re.findall(r"^(?:Cap|Sig[BIC]|[UG]id|Umask|NoNew|NS|PPid|Threads).*",
    Path("/proc/self/status").read_text(), re.M), Path("/proc/self/limits").read_text(), sep="\n")
mounts = {line.split()[1]: line.split()[2:4] for line in open("/proc/mounts")}
for path, (kind, options) in sorted(mounts.items()):
    if options.startswith("rw") or path in ("/", "/proc"):
        print(path, kind, re.sub(r",[ug]id=\d+", "", options), os.stat(path).st_mode)
print([name for name in os.listdir("/proc") if name.isdigit()], os.listdir("/proc/self/fd"))
print(socket.gethostname(), socket.if_nameindex(), Path("/proc/self/cgroup").read_text())
with socket.create_server(("127.0.0.1", 0)) as own:
    socket.create_connection(own.getsockname()).close()
print("nested:", subprocess.run(["unshare", "-U", "true"], capture_output=True).returncode)
print("supervisor:", os.path.exists("/proc/1/fd/0"))
print("kernel:", os.access("/proc/sys/vm/swappiness", os.W_OK))
print(os.environ, os.getcwd(), sys.path, sys.argv, sys.executable, sys.flags, sys.stdin.read())
print(sorted(globals()), __name__, __file__, [signal.getsignal(n) for n in range(1, 32)])
"""


def test_a_forked_sandbox_is_the_same_as_a_new_one(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "hunter2")
    assert run(IS_FORKED).output == "True\n"
    new, forked = run(SURROUNDINGS), run(SURROUNDINGS + FORKED)
    assert new.ok, new.output
    assert forked.output.splitlines() == new.output.splitlines()
    assert "CapPrm:\t0000000000000000\n" in forked.output
    assert "nested: 1\nsupervisor: False\nkernel: False\n" in forked.output
    assert "hunter2" not in run("print(open('/proc/self/environ').read())" + FORKED).output


@pytest.mark.parametrize(
    ("code", "shown", "exit_code"),
    [
        ("def f():\n    1 / 0\nf()", 'File "/tmp/step.py", line 2, in f', 1),
        ("x = (", "SyntaxError", 1),
        ("import atexit; atexit.register(print, 'last'); exit(3)", "last", 3),
        ("import threading; threading.Timer(0.05, print, ['late']).start()", "late", 0),
        ("import signal; signal.raise_signal(signal.SIGINT)", "KeyboardInterrupt", -2),
        ("f = open(1, 'w', closefd=False); f.write('unflushed')", "unflushed", 0),
        ("class A:\n    def __del__(self): print('freed')\na = A()", "freed", 0),
        ("import scrubgym", "No module named 'scrubgym'", 1),
        ("import supervisor", "No module named 'supervisor'", 1),
        ("import helper; print(helper.x)", "7", 0),
    ],
)
def test_a_forked_step_runs_and_ends_as_a_new_python_does(code, shown, exit_code):
    files = {"helper.py": b"x = 7"}
    forked = run(code + FORKED, files)
    assert forked == run(code + "\n#", files)
    assert shown in forked.output
    assert forked.exit_code == exit_code


def test_a_forked_step_can_use_multiprocessing():
    code = """
import multiprocessing
def double(x): return 2 * x
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.map(double, [1, 2]))
"""
    ran = run(code + FORKED)
    assert ran.output == "[2, 4]\n[2, 4]\n", ran.error


@pytest.mark.parametrize("ending", ["", FORKED])
@pytest.mark.parametrize("setup", ["signal(SIGTERM, SIG_IGN)", "pthread_sigmask(SIG_BLOCK, [15])"])
def test_a_step_gets_a_signal_that_its_caller_ignores_or_blocks(setup, ending):
    """Otherwise a `multiprocessing.Pool` may wait for ever for a worker that it has terminated."""
    step = "import signal; signal.raise_signal(signal.SIGTERM)" + ending
    code = (
        f"from signal import *; {setup}; from scrubgym.sandbox.code import Workspace\n"
        f"print(Workspace({{}}, 'bubblewrap').python({step!r}).exit_code)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "-15\n"


def test_a_module_in_the_folder_comes_before_one_that_the_server_imported():
    assert run("import csv; print(csv.x)" + FORKED, {"csv.py": b"x = 7"}).output == "7\n"
    assert run(IS_FORKED, {"csv.txt": b"", "clean.py": b""}).output == "True\n"


def test_each_step_draws_other_random_numbers():
    code = "import random, numpy, pandas; print(random.random(), numpy.random.random())"
    assert len({*map(float, (run(code).output + run(code).output).split())}) == 4


def test_a_step_sees_nothing_of_one_before_it_or_beside_it():
    look = """
import os, pandas, socket
print([sorted(os.listdir(path)) for path in ("/task", "/tmp", "/dev/shm", "/dev/pts")])
print(len(open("/proc/sysvipc/shm").readlines()), hasattr(pandas, "note"), os.nice(0))
print(sum(map(str.isdigit, os.listdir("/proc"))), len(open("/proc/net/tcp").readlines()))
"""
    leave = """
import os, pandas, socket
pandas.note, terminal, listener = 1, os.openpty(), socket.create_server(("127.0.0.1", 0))
os.nice(1)
os.system("touch /task/a /tmp/a /dev/shm/a && ipcmk -M 1 && sleep 300")
"""
    first, stop = run(look), Event()
    assert first.output.startswith("[[], ['step.py'], [], ['ptmx']]\n1 False")
    with ThreadPoolExecutor() as threads:
        other = threads.submit(run, leave, stop=stop)
        try:
            wait_for(lambda: other.done() or sleepers(psutil.Process()))
            assert run(look) == first
        finally:
            stop.set()
    assert "was stopped" in other.result().error
    assert sleepers(psutil.Process()) == []
    assert run(look) == first


def test_a_listener_on_loopback_and_the_callers_files_are_out_of_reach(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ran = run(
            f"import os, socket; print(*map(os.path.exists, {[str(tmp_path), __file__]}))\n"
            f"socket.create_connection({listener.getsockname()})" + FORKED
        )
    assert ran.output.startswith("False False\n")
    assert "Connection refused" in ran.output


def test_a_sandbox_that_is_given_more_is_not_forked(tmp_path, monkeypatch):
    monkeypatch.setenv("SHARED", "yes")
    for more in [{"read_only": [tmp_path]}, {"variables": ["SHARED"]}, {"network": True}]:
        assert run(IS_FORKED, sandbox=Sandbox("bubblewrap", **more)).output == "False\n"


@pytest.mark.parametrize(
    ("code", "limits", "limit"),
    [
        ("time.sleep(300)", Limits(seconds=0.1), "time"),
        ("bytearray(300 << 20)", Limits(memory_mb=200), "memory"),
        ("os.fork(); x = b'x' * (120 << 20); time.sleep(300)", Limits(memory_mb=230), "memory"),
        ("os.fork(); os.fork(); time.sleep(300)", Limits(processes=3), "processes"),
        ("os.remove('kept'); open('big', 'wb').write(bytes(9 << 20))", Limits(disk_mb=2), "disk"),
    ],
)
def test_the_limits_hold_and_the_next_step_runs(code, limits, limit):
    with Workspace({"kept": b"kept"}, Sandbox("bubblewrap", limits)) as workspace:
        assert workspace.python(f"import os, time, pandas; {code}").limit == limit
        assert workspace.python("print(open('kept').read())" + FORKED).output == "kept\n"


def test_idle_workspaces_hold_no_process_and_files_last():
    workspaces = [Workspace({}, "bubblewrap") for _ in range(2)]
    for number, workspace in enumerate(workspaces):
        assert workspace.python(f"import os; os.system('echo {number} > a; sleep 300 &')#pandas").ok
    assert sleepers(psutil.Process()) == []
    wait_for(lambda: len(fork_server()) == 2)
    assert [workspace.read("a", 2) for workspace in workspaces] == [b"0\n", b"1\n"]


def test_a_killed_server_is_replaced_by_one_that_outlives_the_thread_that_asked():
    assert run(FORKED).ok
    killed = fork_server()
    killed[1].kill()
    wait_for(lambda: not any(map(is_alive, killed)))
    with ThreadPoolExecutor() as threads:
        assert threads.submit(run, IS_FORKED).result().output == "True\n"
    server = fork_server()[1]
    assert run(FORKED).ok
    assert fork_server()[1] == server


def test_nothing_outlives_a_killed_parent(tmp_path):
    code = (
        "import socket; from scrubgym.sandbox.code import Workspace\n"
        f"socket.setdefaulttimeout(5); Workspace({{}}, 'bubblewrap').python({SLEEP!r})"
    )
    parent = subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": tmp_path})
    try:
        wait_for(lambda: len(sleepers(parent)) == 2)
        started = descendants(parent)
        assert "--cap-add" in started[0].cmdline()
    finally:
        parent.kill()
        parent.wait()
    wait_for(lambda: not any(map(is_alive, started)))
    assert list(tmp_path.iterdir()) == []


def test_where_capabilities_are_refused_a_step_runs_in_a_new_sandbox_and_warns(
    tmp_path, monkeypatch
):
    (wrapper := tmp_path / "bwrap").write_text(
        f'#!/bin/bash\nexec {shutil.which("bwrap")} "${{@/--cap-add/--cap-drop}}"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(supervision, "_servers", {})
    with pytest.warns(RuntimeWarning, match="cannot be forked: .*Operation not permitted"):
        assert run(IS_FORKED + "; open('a')", {"a": b""}).output == "False\n"
