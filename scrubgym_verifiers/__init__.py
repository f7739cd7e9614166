"""The taskset `scrubgym-verifiers`. verifiers finds a taskset only as a top-level package."""

from scrubgym.trainers.verifiers import ChatHarness, ScrubgymEnv, ScrubgymTaskset

__all__ = ["ChatHarness", "ScrubgymEnv", "ScrubgymTaskset"]
