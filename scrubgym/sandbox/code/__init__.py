"""Runs untrusted Python and shell on a folder of files, in bubblewrap and under limits."""

from scrubgym.sandbox.code.limits import Limits
from scrubgym.sandbox.code.settings import Sandbox, SandboxError, SandboxKind, as_sandbox
from scrubgym.sandbox.code.workspace import Execution, Workspace, check_sandbox

__all__ = [
    "Execution",
    "Limits",
    "Sandbox",
    "SandboxError",
    "SandboxKind",
    "Workspace",
    "as_sandbox",
    "check_sandbox",
]
