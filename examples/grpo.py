"""GRPO on fresh tasks of all three families: python examples/grpo.py Qwen/Qwen3-1.7B"""

import sys

from trl import GRPOConfig, GRPOTrainer

from scrubgym.trainers.trl import ENVIRONMENTS, log_progress, resets


def train(model, tasks, **settings):
    """The model's chat template must be one whose tool calls TRL can parse."""
    # The limit is on the whole episode: every action, and every answer to one.
    usual = {"output_dir": "grpo", "max_completion_length": 8192}
    trainer = GRPOTrainer(
        model=model,
        train_dataset=tasks,
        environment_factory=ENVIRONMENTS,
        reward_funcs=log_progress,
        args=GRPOConfig(**usual | settings),
    )
    trainer.train()
    return trainer


if __name__ == "__main__":
    train(sys.argv[1], resets()).save_model()
