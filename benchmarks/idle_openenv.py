"""OpenEnv's own server, with an environment that does nothing."""

from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, Observation, State


class Idle(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed=None, episode_id=None, **options):
        return Observation()

    def step(self, action, timeout_s=None, **options):
        return Observation(reward=0.0)

    @property
    def state(self):
        return State()


app = create_fastapi_app(Idle, Action, Observation, max_concurrent_envs=64)
