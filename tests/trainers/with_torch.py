"""Real TRL runs on a CPU. `make test-trl` names this file, and `make test` does not collect it."""

import json
import subprocess
import sys

import pytest
import torch
from datasets import concatenate_datasets
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import get_json_schema
from trl import GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

import scrubgym
from scrubgym.core.families import family_names
from scrubgym.tables.actions import ACTION_TYPES
from scrubgym.trainers.trl import ENVIRONMENTS, resets
from tests.manual import ROOT
from tests.trainers.solutions import bundle_of, code_for, example, solution

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_TABLES = """
recipe: 1
name: small
tasks:
  - name: spaces
    env: tabular
    difficulty: easy
    domains: [staff]
    rows: 20
    columns: 3
    kinds: [whitespace]
    rate: 0.2
"""
ON_A_CPU = {
    "use_cpu": True,
    "bf16": False,
    "gradient_checkpointing": False,
    "logging_steps": 1,
    "save_strategy": "no",
    "report_to": "none",
    "disable_tqdm": True,
    "seed": 0,
}


@pytest.fixture(scope="module")
def tokenizer():
    """The model's own chat template has no tools. Qwen's has, and marks turns in the same way."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = qwen2_5_chat_template
    return tokenizer


def saved(model, tokenizer, folder):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def top_layers_of(folder):
    """The model, with all else frozen."""
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    model.requires_grad_(False)
    model.model.layers[-6:].requires_grad_(True)
    return model


def abridge(file):
    """Keep of each episode only its last lines of opening, and its actions after the first look."""
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    for row in rows:
        _, opening, _, _, *mending = row["messages"]
        opening["content"] = opening["content"].rpartition("\n\n")[2]
        row |= {"messages": [opening, *mending], "tools": []}
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def logged(trainer, name):
    return [entry[name] for entry in trainer.state.log_history if name in entry]


def test_transformers_reads_each_tools_schema():
    schemas = {env: get_json_schema(tools().act)["function"] for env, tools in ENVIRONMENTS.items()}
    table = schemas["tabular"]["parameters"]
    assert table["properties"]["action_type"]["enum"] == list(ACTION_TYPES)
    assert table["required"] == ["action_type"]
    assert schemas["json"]["parameters"]["required"] == ["repaired_json"]
    assert schemas["sqlite"]["parameters"]["properties"]["submit"]["type"] == "boolean"
    assert list(schemas["json-code"]["parameters"]["properties"]) == ["code", "command", "submit"]


def test_a_real_model_is_fine_tuned_and_then_calls_the_tool_in_grpo(tokenizer, tmp_path):
    """No reply is scripted: the model learns the form of a call from exported episodes.

    Short episodes, few trained layers and one call in a rollout keep this to minutes on one core.
    """
    (recipe := tmp_path / "small.yaml").write_text(SMALL_TABLES)
    scrubgym.build(recipe, tmp_path / "corpus", seed=1, count=14)
    episodes = scrubgym.export(tmp_path / "corpus", to="sft", out=tmp_path / "episodes")
    abridge(episodes / "tools" / "train-00000.jsonl")
    sft = example("sft")["train"](
        top_layers_of(saved(top_layers_of(MODEL), tokenizer, tmp_path / "base")),
        str(episodes),
        output_dir=tmp_path,
        per_device_train_batch_size=1,
        learning_rate=1e-3,
        num_train_epochs=1,
        **ON_A_CPU,
    )
    assert logged(sft, "loss")[-1] < logged(sft, "loss")[0] / 2

    grpo = example("grpo")["train"](
        top_layers_of(saved(sft.model, tokenizer, tmp_path / "tuned")),
        resets(recipe=recipe, count=3),
        output_dir=tmp_path,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=48,
        temperature=0.7,
        log_completions=True,
        max_steps=3,
        **ON_A_CPU,
    )
    assert len(logged(grpo, "scrubgym/score")) == 3
    assert max(logged(grpo, "scrubgym/steps")) > 0


def test_scripted_calls_reach_every_family_and_are_paid(tokenizer, small, tmp_path, monkeypatch):
    """Only the sampling is replaced: one rollout of each pair solves, and the other gives up."""
    names = ("task_1_basic_cleaning", "easy_data_cleaning", "easy_syntax_fix")
    by_code = resets(recipe=small, count=len(family_names()), actions="code")
    tasks = concatenate_datasets([*(resets(name, count=1) for name in names), by_code])
    scripts = {}
    for row in tasks:
        opening = ENVIRONMENTS[row["environment"]]().reset(**row)
        if row["environment"].endswith("-code"):
            actions = [{"command": "ls"}, {"code": code_for(bundle_of(row).task), "submit": True}]
        else:
            actions = solution(row)
        calls = [json.dumps({"name": "act", "arguments": action}) for action in actions]
        scripts[opening] = [f"<tool_call>\n{call}\n</tool_call>" for call in calls]
    started = set()

    def sample(trainer, prompt_ids, *_, **__):
        replies = []
        for prompt in tokenizer.batch_decode(prompt_ids):
            opening = next(opening for opening in scripts if opening in prompt)
            turn = prompt.count("<|im_start|>assistant") - 1
            stops = turn == len(scripts[opening]) or (turn == 0 and opening in started)
            started.add(opening)
            reply = "Done." if stops else scripts[opening][turn]
            replies.append(tokenizer.encode(reply + tokenizer.eos_token))
        return replies, None, None

    monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", sample)
    config = AutoConfig.from_pretrained(MODEL, num_hidden_layers=1, dtype="float32")
    config.update({"hidden_size": 18, "intermediate_size": 16, "head_dim": 2})
    trainer = example("grpo")["train"](
        saved(AutoModelForCausalLM.from_config(config), tokenizer, tmp_path / "tiny"),
        tasks,
        output_dir=tmp_path,
        num_generations=2,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=2 * len(tasks),
        max_steps=1,
        **ON_A_CPU,
    )
    for tools in map(ENVIRONMENTS.get, tasks["environment"]):
        assert logged(trainer, f"rewards/{tools.__name__}/mean") == [pytest.approx(0.5)]
    assert logged(trainer, "tools/failure_frequency") == [0]
    assert logged(trainer, "scrubgym/score") == [0.5]
    assert logged(trainer, "scrubgym/fixed/whitespace") == [0.5]
    assert logged(trainer, "scrubgym/no_variance") == logged(trainer, "frac_reward_zero_std") == [0]


def test_two_processes_move_a_curriculum_together(tokenizer, tmp_path):
    config = AutoConfig.from_pretrained(MODEL, num_hidden_layers=1, dtype="float32")
    config.update({"hidden_size": 18, "intermediate_size": 16, "head_dim": 2})
    model = saved(AutoModelForCausalLM.from_config(config), tokenizer, tmp_path / "tiny")
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    launch += ["--local-addr=127.0.0.1", "-m", "tests.trainers.adaptive_grpo", model, tmp_path]
    subprocess.run(launch, cwd=ROOT, check=True)
    played = [json.loads((tmp_path / f"levels-{rank}.json").read_text()) for rank in (0, 1)]
    assert played == [[2, 3, 4, 3]] * 2
