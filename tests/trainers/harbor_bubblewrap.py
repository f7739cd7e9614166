"""A Harbor environment over bubblewrap, for real trials on a machine with no container engine.

It runs in Harbor's own Python, which has no scrubgym. No image is built: $IMAGES gives the
bubblewrap arguments that stand for each Dockerfile's FROM and RUN, and COPY and WORKDIR are obeyed.
"""

import asyncio
import io
import json
import os
import shlex
import tarfile
from pathlib import Path, PurePosixPath

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

# The sandbox's first process. It stays, so that a terminal which an agent starts stays too.
SERVER = """
import json, os, subprocess, sys, tempfile
for line in sys.stdin:
    command, cwd, variables, given = json.loads(line)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        code = subprocess.run(
            ["bash", "-c", command], cwd=cwd, env=os.environ | variables,
            input=bytes.fromhex(given), stdout=out, stderr=err,
        ).returncode
        out.seek(0), err.seek(0)
        print(json.dumps([code, out.read().hex(), err.read().hex()]), flush=True)
"""


class Bubblewrap(BaseEnvironment):
    _process = None
    _workdir = "/"

    @staticmethod
    def type():
        return "bubblewrap"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(disable_internet=True)

    def _validate_definition(self):
        if not self._network_disabled:
            raise ValueError("This environment has no network.")

    async def start(self, force_build):
        image = json.loads(Path(os.environ["IMAGES"]).read_text())[self.environment_dir.name]
        self._turn = asyncio.Lock()
        self._process = await asyncio.create_subprocess_exec(
            *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--clearenv"),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/", *image),
            *("python", "-c", SERVER),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=1 << 30,
        )
        await self.ensure_dirs(self._mount_targets())
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            match line.split():
                case ["WORKDIR", folder]:
                    await self.ensure_dirs([folder])
                    self._workdir = folder
                case ["COPY", source, target]:
                    await self.upload_dir(self.environment_dir / source, target)

    async def stop(self, delete):
        if self._process and self._process.returncode is None:
            self._process.kill()
            await self._process.wait()

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        code, *printed = await asyncio.wait_for(self._run(command, cwd, env), timeout_sec)
        stdout, stderr = (data.decode(errors="replace") for data in printed)
        return ExecResult(stdout=stdout, stderr=stderr, return_code=code)

    async def upload_file(self, source_path, target_path):
        folder = shlex.quote(str(PurePosixPath(target_path).parent))
        command = f"mkdir -p {folder} && cat > {shlex.quote(target_path)}"
        await self._checked(command, Path(source_path).read_bytes())

    async def upload_dir(self, source_dir, target_dir):
        with tarfile.open(None, "w", buffer := io.BytesIO()) as archive:
            archive.add(source_dir, ".")
        folder = shlex.quote(target_dir)
        await self._checked(f"mkdir -p {folder} && tar -xo -C {folder}", buffer.getvalue())

    async def download_file(self, source_path, target_path):
        name = shlex.quote(source_path)
        Path(target_path).write_bytes(await self._checked(f"test -f {name} && cat {name}"))

    async def download_dir(self, source_dir, target_dir):
        packed = await self._checked(f"tar -c -C {shlex.quote(source_dir)} .")
        with tarfile.open(None, "r", io.BytesIO(packed)) as archive:
            archive.extractall(target_dir, filter="data")

    async def _checked(self, command, given=b""):
        code, stdout, stderr = await self._run(command, None, None, given)
        if code:
            raise RuntimeError(f"`{command}` failed: {stderr.decode()}")
        return stdout

    async def _run(self, command, cwd, env, given=b""):
        request = [command, cwd or self._workdir, self._merge_env(env) or {}, given.hex()]
        async with self._turn:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            code, *printed = json.loads(await self._process.stdout.readline())
        return code, *map(bytes.fromhex, printed)
