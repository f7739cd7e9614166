"""Read the tasks with `datasets`.

scrubgym export corpus --to hf --out dataset
python examples/hf_dataset.py dataset
"""

import sys

from datasets import load_dataset

task = load_dataset(sys.argv[1], split="train")[0]
print(task["brief"])
for file in task["files"]:
    print(f"{file['name']}: {len(file['data'])} bytes")
