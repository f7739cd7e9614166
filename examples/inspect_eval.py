"""A model's score on each family, by Inspect AI: python examples/inspect_eval.py MODEL"""

import sys

from inspect_ai import eval


def scores(model, count=90, **settings):
    tasks = ["scrubgym/tabular", "scrubgym/sqlite", "scrubgym/json"]
    logs = eval(tasks, model=model, task_args={"count": count}, **settings)
    if failed := [log.location for log in logs if log.status != "success"]:
        raise SystemExit(f"There is no score, since the evaluation failed. See {failed[0]}.")
    return {log.eval.task: log.results.scores[0].metrics["mean"].value for log in logs}


if __name__ == "__main__":
    print(scores(sys.argv[1]))
