"""The environment in which an agent cleans a table by operations."""

from scrubgym.envs.tabular.env.environment import TabularEnv

ENVIRONMENT = TabularEnv
