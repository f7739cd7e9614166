import json
import shutil
from dataclasses import replace

import pytest
from datasets import load_dataset
from markdown_it import MarkdownIt

import scrubgym
from scrubgym import ScrubgymError
from scrubgym.agents.prompting import Move, system_prompt
from scrubgym.agents.replies import parse_reply
from scrubgym.core.families import family_names
from scrubgym.corpus.corpus import Corpus
from scrubgym.trainers.cards import split_names
from scrubgym.trainers.transcripts import worked_episode
from scrubgym.trainers.trl import resets
from tests.trainers.solutions import bundle_of, code_for, example

ODD_RECIPE = """
recipe: 1
name: "<b>x</b>: [a](b)"
splits: {all: 0.5, held-out: 0.5}
tasks:
  - name: odd
    env: json
    domains: [staff]
    difficulty: easy
    description: "a | b\\n\\n# <img src=x> `c`"
"""


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def sft(starter, tmp_path_factory):
    return scrubgym.export(starter, to="sft", out=tmp_path_factory.mktemp("sft") / "sft")


def test_hf_is_the_public_half_and_a_card(starter, tmp_path, cli):
    cli("export", starter, "--to", "hf", "--out", tmp_path / "hf")
    exported = files(tmp_path / "hf")
    assert b"answers are not included" in exported.pop("README.md")
    assert exported == {n: data for n, data in files(starter).items() if "private" not in n}
    dataset = load_dataset(str(tmp_path / "hf"))
    assert {split: list(rows["id"]) for split, rows in dataset.items()} == {
        split: [b.task.id for b in Corpus.open(starter) if b.task.split == split]
        for split in ("train", "test")
    }


def test_hf_with_answers_is_a_whole_corpus(starter, tmp_path):
    out = scrubgym.export(starter, to="hf", out=tmp_path / "hf", answers=True)
    tasks, answers = (load_dataset(str(out), name, split="test") for name in (None, "answers"))
    assert list(tasks["id"]) == list(answers["id"])
    assert "ledger" not in tasks.column_names
    assert "answer.csv" in [file["name"] for file in answers[0]["files"]]
    assert Corpus.open(out).verify() == Corpus.open(starter).verify()


def test_answers_are_refused_where_they_cannot_be_given(starter, tmp_path):
    public = scrubgym.export(starter, to="public", out=tmp_path / "public")
    with pytest.raises(ScrubgymError, match="no private/"):
        scrubgym.export(public, to="hf", out=tmp_path / "hf", answers=True)
    with pytest.raises(ScrubgymError, match="--to hf"):
        scrubgym.export(starter, to="public", out=tmp_path / "hf", answers=True)


def test_the_hf_example_prints_a_task(starter, tmp_path, monkeypatch, capsys):
    out = scrubgym.export(starter, to="hf", out=tmp_path / "hf")
    monkeypatch.setattr("sys.argv", ["hf_dataset.py", str(out)])
    example("hf_dataset")
    assert "input.csv: " in capsys.readouterr().out


@pytest.mark.parametrize("config", ["json", "tools"])
def test_transcripts_replay_word_for_word_to_a_full_score(starter, sft, config):
    dataset = load_dataset(str(sft), config)
    assert dataset.num_rows == {"train": 18, "test": 9}
    for row in dataset["test"]:
        env = scrubgym.make(row["env"], corpus=starter, sealed=True)
        system, *turns = row["messages"]
        assert system["content"] == system_prompt(env.action_type, tools=config == "tools")
        obs = env.reset(task_id=row["id"])
        for seen, reply in zip(turns[::2], turns[1::2], strict=True):
            assert seen["content"] == obs.text()
            if config == "tools":
                obs = env.step(reply["tool_calls"][0]["function"]["arguments"])
            else:
                obs = env.step(parse_reply(reply["content"]))
        assert obs.score == 1


def test_episodes_in_code_replay_in_the_sandbox_to_a_full_score(small_corpus, tmp_path, bubblewrap):
    out = scrubgym.export(small_corpus, to="sft", out=tmp_path / "sft", actions="code")
    texts, calls = (
        [json.loads(line) for line in (out / style / "train-00000.jsonl").read_bytes().splitlines()]
        for style in ("json", "tools")
    )
    assert {row["env"] for row in texts} == set(family_names())
    for row, by_tool in zip(texts, calls, strict=True):
        env = scrubgym.make(row["env"], corpus=small_corpus, actions="code")
        obs = env.reset(task_id=row["id"])
        turns = row["messages"][1::2], row["messages"][2::2], by_tool["messages"][2::2]
        for seen, reply, call in zip(*turns, strict=True):
            assert seen["content"] == obs.text()
            action = Move.of(env.action_type, reply["content"]).action
            assert action == env.action_type(**call["tool_calls"][0]["function"]["arguments"])
            obs = env.step(action)
        assert (obs.score, obs.step_count > 2) == (1, True)


@pytest.mark.parametrize("steps", [[], ["open('output.json', 'w').write('[]')"], ["1 / 0", None]])
def test_code_that_is_missing_wrong_or_fails_is_no_worked_episode(
    steps, small, monkeypatch, bubblewrap
):
    bundle = bundle_of(resets("json", recipe=small, count=1)[0])
    code = [step or code_for(bundle.task) for step in steps]
    monkeypatch.setattr("scrubgym.envs.json_repair.solver.worked_code", lambda _: code)
    assert worked_episode(bundle, "code") is None


@pytest.mark.slow
def test_no_episode_in_code_is_written_unchecked(small_corpus, tmp_path, caplog):
    public = scrubgym.export(small_corpus, to="public", out=tmp_path / "public")
    with pytest.raises(ScrubgymError, match="no private/"):
        scrubgym.export(public, to="sft", out=tmp_path / "sft", actions="code")
    scrubgym.export(public, to="sft", out=tmp_path / "sft")
    assert "Left out 1 of 4" in caplog.text  # The warehouse task, which only code can solve.


def test_actions_are_refused_by_other_exports(tmp_path):
    with pytest.raises(ScrubgymError, match="--to sft"):
        scrubgym.export("corpus", to="hf", out=tmp_path, actions="code")


def test_datasets_adds_no_field_to_a_tool_call(sft):
    lines = (sft / "tools" / "train-00000.jsonl").read_bytes().splitlines()
    assert list(load_dataset(str(sft), "tools", split="train")) == list(map(json.loads, lines))


def test_transcripts_come_from_the_public_half_alone(starter, sft, tmp_path):
    public = scrubgym.export(starter, to="public", out=tmp_path / "public")
    assert files(scrubgym.export(public, to="sft", out=tmp_path / "sft")) == files(sft)


def test_a_task_that_is_not_solved_is_left_out_and_counted(starter, tmp_path, monkeypatch, caplog):
    bundles = Corpus.bundles

    def spoilt(corpus, shard):
        real, short, *rest, other = bundles(corpus, shard)
        answer = {**other.private.files, "answer.json": b"[]"}
        return [
            replace(real, task=replace(real.task, certified=False)),
            replace(short, task=replace(short.task, max_steps=1)),
            replace(other, private=replace(other.private, files=answer)),
            *rest,
        ]

    monkeypatch.setattr(Corpus, "bundles", spoilt)
    out = scrubgym.export(starter, to="sft", out=tmp_path / "sft")
    assert load_dataset(str(out)).num_rows == {"train": 15, "test": 6}
    assert "6 of 27" in caplog.text
    assert "6 of 27" in (out / "README.md").read_text("utf-8")


@pytest.mark.parametrize("to", ["hf", "sft"])
@pytest.mark.slow
def test_a_recipes_words_stay_text_and_its_splits_load(to, tmp_path):
    (recipe := tmp_path / "odd.yaml").write_text(ODD_RECIPE)
    scrubgym.build(recipe, tmp_path / "corpus", seed=1, count=2)
    out = scrubgym.export(tmp_path / "corpus", to=to, out=tmp_path / to)
    assert load_dataset(str(out)).num_rows == {"all_": 1, "held_out": 1}
    body = (out / "README.md").read_text("utf-8").split("\n---\n", 1)[1]
    html = MarkdownIt("gfm-like", {"linkify": False}).render(body)
    assert "<h1>&lt;b&gt;x&lt;/b&gt;: [a](b)" in html
    assert "<td>a | b # &lt;img src=x&gt; `c`</td>" in html


def test_two_splits_never_become_one():
    with pytest.raises(ScrubgymError, match="'a-b'"):
        split_names(["a_b", "a-b"])


@pytest.mark.parametrize("to", ["hf", "sft"])
def test_a_damaged_corpus_leaves_nothing_and_a_full_folder_is_left_alone(to, starter, tmp_path):
    damaged = shutil.copytree(starter, tmp_path / "damaged")
    (damaged / "public" / "train-00000.parquet").write_bytes(b"")
    with pytest.raises(ScrubgymError, match="checksum"):
        scrubgym.export(damaged, to=to, out=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["damaged"]
    with pytest.raises(ScrubgymError, match="left alone"):
        scrubgym.export(starter, to=to, out=damaged)
