"""The reward of reward_function.py as a SkyRL environment. Importing this registers it."""

from reward_function import compute_score
from skyrl_gym import register
from skyrl_gym.envs.base_text_env import BaseTextEnv


class OneReply(BaseTextEnv):
    def __init__(self, env_config, extras):
        super().__init__()
        self.row = extras

    def step(self, action):
        task_id = self.row["reward_model"]["ground_truth"]
        reward = compute_score(self.row["data_source"], action, task_id, self.row["extra_info"])
        return {"observations": [], "reward": reward, "done": True, "metadata": {}}


register("scrubgym", entry_point="skyrl_env:OneReply")
