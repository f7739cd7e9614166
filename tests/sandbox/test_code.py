"""Each limit holds, nothing outside is in reach, and nothing is left behind."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest

import scrubgym
from scrubgym.errors import UnreadableError
from scrubgym.sandbox.code import Limits, Sandbox, SandboxError, Workspace, check_sandbox
from tests.processes import descendants, is_alive, wait_for

pytestmark = pytest.mark.usefixtures("bubblewrap")

PACKAGE = Path(scrubgym.__file__).parent
SMALL = Limits(memory_mb=100, processes=10, disk_mb=2, files=20, output_bytes=1000)


@pytest.fixture(params=["bubblewrap", "none"])
def kind(request):
    return request.param


@pytest.fixture
def workspace(kind):
    with Workspace({"data/kept.txt": b"kept"}, Sandbox(kind, SMALL)) as opened:
        yield opened


def goes_on(workspace):
    return workspace.shell("cat data/kept.txt").output == "kept"


def sleeper():
    """A command whose process can be told from every other on the machine."""
    return ["sleep", f"300.{secrets.randbelow(10**9)}"]


def running(command):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == command]


def test_files_last_from_step_to_step_and_both_streams_are_shown(workspace):
    ran = workspace.shell("echo 'x = 7' > helper.py; echo out; echo err >&2; exit 3")
    assert (ran.output, ran.error, ran.ok) == ("out\nerr\n", "The step exited with code 3.", False)
    ran = workspace.python("import helper\nopen('data/é.txt', 'w').write(str(helper.x))")
    assert (ran.output, ran.error, ran.ok) == ("", None, True)
    assert workspace.read("data/é.txt", 1) == b"7"
    assert workspace.read("absent", 1) is None


def test_a_file_too_large_to_keep_in_memory_lasts_too():
    data = secrets.token_bytes(3 << 20)
    with Workspace({"big": data}) as workspace:
        assert workspace.shell("mv big moved").ok
        assert workspace.shell("ln moved again; chmod 0 again").ok
        assert workspace.read("moved", len(data)) == workspace.read("again", len(data)) == data


def test_the_time_limit_holds(kind):
    with Workspace({}, Sandbox(kind, Limits(seconds=0.3))) as workspace:
        ran = workspace.shell("trap '' TERM; sleep 300")
    assert (ran.limit, ran.error) == ("time", "The step passed the limit of 0.3 seconds.")


HOG = "python -c 'import time; x = b\"x\" * (60 << 20); time.sleep(300)'"


@pytest.mark.parametrize(
    ("command", "limit", "words"),
    [
        ("python -c 'bytearray(200 << 20)'", "memory", "100 MB of memory"),
        (f"{HOG} & {HOG}", "memory", "100 MB of memory"),
        ("for n in $(seq 15); do sleep 300 & done; wait", "processes", "10 processes"),
        ("rm -r data; head -c 9000000 /dev/zero > big", "disk", "2 MB of disk"),
        ("for n in 1 2 3; do truncate -s 900K $n; done", "disk", "2 MB of disk"),
        ("head -c 2500000 /dev/zero > $TMPDIR/big; sleep 300", "disk", "2 MB of disk"),
        ("mkdir d; touch d/{1..30}; chmod 0 d", "disk", "20 files"),
    ],
)
def test_passing_a_limit_is_an_error_and_the_next_step_runs(workspace, command, limit, words):
    ran = workspace.shell(command)
    assert (ran.limit, ran.ok) == (limit, False)
    assert words in ran.error
    assert goes_on(workspace)


def test_long_output_keeps_its_start_and_its_end(workspace):
    ran = workspace.shell("seq 100000")
    head, notice, tail = ran.output.partition(f"\n[{588_895 - 1000:,} bytes cut]\n")
    assert (len(head), bool(notice), len(tail)) == (500, True, 500)
    assert (head[:4], tail[-7:], ran.ok) == ("1\n2\n", "100000\n", True)
    assert ran.error == "The output passed the limit of 1,000 bytes, and was cut."


def test_a_link_a_pipe_a_folder_or_a_large_file_is_unreadable(workspace, tmp_path):
    (outside := tmp_path / "answer.csv").write_text("secret")
    made = f"ln -s {outside} link; ln -s {tmp_path} up; mkfifo pipe; mkdir folder; seq 99 > bytes"
    assert workspace.shell(made).ok
    for name in ("link", "pipe", "folder", "bytes"):
        with pytest.raises(UnreadableError, match=name):
            workspace.read(name, 100)
    assert workspace.read("up/answer.csv", 100) is None
    assert goes_on(workspace)


def test_no_process_outlives_its_step(workspace):
    command, before = sleeper(), set(psutil.Process().children(recursive=True))
    assert workspace.shell(f"setsid {' '.join(command)} & sleep 0.05").ok
    assert running(command) == []
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not Path(workspace.folder, "data/kept.txt").exists()


def test_a_step_can_be_stopped(workspace):
    command, stop = sleeper(), Event()
    Thread(target=lambda: wait_for(lambda: running(command)) and stop.set()).start()
    ran = workspace.shell(f"rm -r data; {' '.join(command)}", stop=stop)
    assert "was stopped" in ran.error
    assert running(command) == []
    assert goes_on(workspace)


def test_nothing_outlives_a_killed_parent(kind, tmp_path):
    command = sleeper()
    code = (
        "from scrubgym.sandbox.code import Workspace\n"
        f"Workspace({{'a': b'a'}}, {kind!r}).shell('setsid {' '.join(command)} & sleep 300')"
    )
    parent = subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": tmp_path})
    try:
        wait_for(lambda: running(command))
        started = descendants(parent)
    finally:
        parent.kill()
        parent.wait()
    wait_for(lambda: not any(map(is_alive, started)))
    assert list(tmp_path.iterdir()) == []


def test_the_libraries_are_there_and_scrubgym_is_not():
    with Workspace({}, "bubblewrap") as workspace:
        ran = workspace.python(
            "import pandas, numpy, scipy.linalg, rapidfuzz, jsonschema, sqlite3\n"
            "print(pandas.Timestamp('2024-07-01', tz='Europe/Paris').utcoffset())\n"
            "import scrubgym"
        )
        assert ran.output.startswith("2:00:00\n")
        assert ran.output.endswith("No module named 'scrubgym'\n")
        search = (
            "find /opt /usr/lib/python* $(python -c 'import sys; print(sys.prefix)')/lib/python*"
        )
        assert workspace.shell(f"{search} -maxdepth 3 -iname '*scrubgym*' 2>&-").output == ""


def test_the_callers_files_variables_and_processes_are_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "hunter2")
    (tmp_path / "answer.csv").write_text("secret")
    with tempfile.NamedTemporaryFile(dir=PACKAGE.parent / "tests") as near, Workspace({}) as inside:
        paths = [tmp_path / "answer.csv", PACKAGE / "envs/tabular/solver.py", near.name]
        assert inside.shell(f"ls {' '.join(map(str, paths))} 2>&-").output == ""
        seen = inside.shell("env; cat /proc/*/environ; echo; echo /proc/[0-9]*").output
        assert "hunter2" not in seen
        assert seen.endswith("\n/proc/1 /proc/2\n")
        written = "for d in / /usr/bin /dev /opt/sandbox/packages/pandas; do test -w $d && echo $d"
        assert inside.shell(f"{written}; done").output == ""


def test_a_step_cannot_end_or_read_its_supervisor():
    with Workspace({}, "bubblewrap") as workspace:
        ran = workspace.shell("kill -KILL 1; kill -STOP 1; kill -INT 1; readlink /proc/1/fd/0")
    assert (ran.output, ran.exit_code) == ("", 1)


def test_a_listener_on_loopback_is_out_of_reach_unless_the_network_is_allowed():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert "Connection refused" in Workspace({}, "bubblewrap").shell(connect).output
        assert Workspace({}, Sandbox("bubblewrap", network=True)).shell(connect).ok


def test_shared_paths_are_read_only_and_never_show_the_solver(tmp_path, monkeypatch):
    monkeypatch.setenv("SHARED", "yes")
    (tmp_path / "tool").write_text("tool ")
    sandbox = Sandbox("bubblewrap", read_only=[tmp_path, PACKAGE.parent], variables=["SHARED"])
    ran = Workspace({}, sandbox).shell(
        f"cat {tmp_path}/tool; echo $SHARED; ls -A {PACKAGE}; touch {tmp_path}/new 2>&-"
    )
    assert (ran.output, ran.exit_code) == ("tool yes\n", 1)


@pytest.mark.parametrize("program", [None, "echo 'bwrap: No permissions' >&2; exit 1"])
def test_without_a_working_bubblewrap_the_error_says_what_to_do(program, tmp_path, monkeypatch):
    if program:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=r"apt install bubblewrap.*--sandbox none") as raised:
        check_sandbox()
    assert ("No permissions" if program else "not installed") in str(raised.value)


def test_the_kind_comes_from_the_environment_and_bad_settings_are_refused(monkeypatch):
    monkeypatch.setenv("SCRUBGYM_SANDBOX", "none")
    assert (Sandbox().kind, Sandbox("bubblewrap").kind) == ("none", "bubblewrap")
    for make, words in [
        (lambda: Sandbox("bublewrap"), "Did you mean 'bubblewrap'"),
        (lambda: Sandbox(read_only=["/no/such/path"]), "does not exist"),
        (lambda: Sandbox(variables=["NO_SUCH_VARIABLE"]), "not set"),
        (lambda: Limits(seconds=0), "above 0"),
        (lambda: Workspace({"../a": b""}), "outside"),
    ]:
        with pytest.raises(scrubgym.ScrubgymError, match=words):
            make()
