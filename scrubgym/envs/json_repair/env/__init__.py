"""The environment in which an agent hands in repaired JSON."""

from scrubgym.envs.json_repair.env.environment import JsonEnv

ENVIRONMENT = JsonEnv
