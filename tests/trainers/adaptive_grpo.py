"""One process of a GRPO run with a curriculum, which with_torch.py starts twice.

Only the sampling is replaced. Each process plays one rollout of each group, and solves levels up
to 3. A level needs two episodes to move, so it moves only if the processes share their scores.
"""

import json
import sys
from pathlib import Path

from trl import GRPOConfig, GRPOTrainer

from scrubgym import Curriculum
from scrubgym.trainers.trl import follow, resets
from tests import skilled

played = []


class Scripted(GRPOTrainer):
    def _generate_single_turn(self, prompt_ids, *_, **__):
        (tools,), tokenizer, reply = self.environments, self.processing_class, "Done."
        if not tools._rollout.done:
            played.append((task := tools._rollout._bundle.task).level)
            text = skilled.solve(task).decode() if task.level <= 3 else "{}"
            call = json.dumps({"name": "act", "arguments": {"repaired_json": text}})
            reply = f"<tool_call>\n{call}\n</tool_call>"
        return [tokenizer.encode(reply + tokenizer.eos_token) for _ in prompt_ids], None, None


if __name__ == "__main__":
    model, folder = sys.argv[1:]
    environments, move_levels = follow(Curriculum(window=2))
    trainer = Scripted(
        model=model,
        train_dataset=resets("easy_syntax_fix", count=4, level=2, adaptive=True),
        environment_factory=environments,
        reward_funcs=move_levels,
        args=GRPOConfig(
            folder,
            num_generations=2,
            per_device_train_batch_size=1,
            max_completion_length=4096,
            max_steps=4,
            use_cpu=True,
            bf16=False,
            ddp_backend="gloo",
            save_strategy="no",
            report_to="none",
        ),
    )
    trainer.train()
    Path(folder, f"levels-{trainer.args.process_index}.json").write_text(json.dumps(played))
