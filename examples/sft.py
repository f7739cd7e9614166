"""Fine-tune on the reference solver's episodes.

scrubgym export corpus --to sft --out episodes
python examples/sft.py Qwen/Qwen3-1.7B episodes
"""

import sys

from datasets import load_dataset
from trl import SFTConfig, SFTTrainer


def train(model, folder, **settings):
    """The config `tools` has actions as tool calls, which is how GRPO will ask for them."""
    # By default TRL cuts a transcript at 1,024 tokens, before most of the actions.
    usual = {"output_dir": "sft", "max_length": None, "assistant_only_loss": True}
    trainer = SFTTrainer(
        model=model,
        train_dataset=load_dataset(folder, "tools", split="train"),
        args=SFTConfig(**usual | settings),
    )
    trainer.train()
    return trainer


if __name__ == "__main__":
    train(*sys.argv[1:3]).save_model()
