"""One reply of code for each task, and its reward, for a trainer that wants only a function.

In verl: reward.custom_reward_function.path=examples/reward_function.py
For SkyRL, see skyrl_env.py.
"""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import scrubgym

ONE_REPLY = "You have one step. Reply with a fenced `python` block that writes the output."
SHOWN = ("*.csv", "*.txt", "schema.json")


def rows(corpus, split="train"):
    """Yield a dataset row for each task. The model cannot look, so it sees how files start."""
    with TemporaryDirectory() as scratch:
        scrubgym.unpack(corpus, Path(scratch, "tasks"))
        for folder in sorted(Path(scratch, "tasks").iterdir()):
            task = json.loads((folder / "task.json").read_bytes())
            if task["split"] != split:
                continue
            texts = sorted(path for name in SHOWN for path in folder.rglob(name))
            starts = [f"{p.relative_to(folder)}:\n{p.read_text('utf-8')[:2000]}" for p in texts]
            prompt = "\n\n".join([(folder / "TASK.md").read_text("utf-8"), *starts, ONE_REPLY])
            yield {
                "data_source": task["env"],
                "env_class": "scrubgym",  # Only SkyRL reads this.
                "prompt": [{"role": "user", "content": prompt}],
                "reward_model": {"style": "rule", "ground_truth": task["id"]},
                "extra_info": {"corpus": str(Path(corpus).resolve())},
            }


def compute_score(data_source, solution_str, ground_truth, extra_info, **_):
    """Run the reply's last block of Python in the sandbox. Returns a reward from -1 to 1."""
    blocks = re.findall(r"```python\n(.*?)```", solution_str, re.DOTALL)
    env = scrubgym.make(data_source, corpus=extra_info["corpus"], actions="code", reward="signed")
    env.reset(task_id=ground_truth)
    return env.step({"code": blocks[-1] if blocks else None, "submit": True}).reward
