"""The environment in which an agent runs SQL."""

from scrubgym.envs.sqlite.env.environment import SqliteEnv

ENVIRONMENT = SqliteEnv
