"""A task's level, in a recipe and in a reset."""

from statistics import fmean

import pytest

import scrubgym
from scrubgym.core.environment import Reset
from scrubgym.corpus import shards
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of
from scrubgym.generation.sources import RecipeSource
from scrubgym.pipeline.scoring import score_bundle
from scrubgym.recipes.recipe import load_recipe
from tests.manual import ROOT


def recipe_with(folder, keys):
    path = folder / "recipe.yaml"
    path.write_text(f"recipe: 1\nname: r\ntasks:\n  - {{name: t, domains: all, {keys}}}\n")
    return path


def drawn(recipe, name, **options):
    loaded = load_recipe(recipe)
    env = next(entry.spec.env for entry in loaded.entries if entry.spec.name == name)
    return RecipeSource(loaded, env, name)(Reset(**options))


@pytest.mark.parametrize(
    ("level", "difficulty", "steps"),
    [(2, "easy", 20), (3, "medium", 30), (5, "medium", 30), (6, "hard", 40)],
)
def test_the_difficulty_and_the_budget_follow_the_level(tmp_path, level, difficulty, steps):
    spec = load_recipe(recipe_with(tmp_path, f"level: {level}")).entries[0].spec
    moved = load_recipe(recipe_with(tmp_path, "level: 8")).entries[0].spec.changed(level=level)
    for each in (spec, moved):
        assert (each.difficulty, each.step_budget) == (difficulty, steps)


def test_a_reset_gives_the_task_that_a_recipe_with_that_level_gives(tmp_path):
    direct = drawn(recipe_with(tmp_path, "env: json, level: 7"), "t", seed=3)
    recipe = recipe_with(tmp_path, "env: json, level: 1")
    assert drawn(recipe, "t", seed=3, level=7) == direct != drawn(recipe, "t", seed=3)
    (env := scrubgym.make("t", recipe=recipe)).reset(3, level=7)
    assert (env.state.level, env.state.difficulty, env.state.overrides) == (7, "hard", {"level": 7})


def test_beside_a_level_a_difficulty_is_only_a_label(tmp_path):
    plain = drawn(recipe_with(tmp_path, "env: json, level: 7"), "t", seed=3)
    recipe = recipe_with(tmp_path, "env: json, difficulty: easy")
    labelled = drawn(recipe, "t", seed=3, level=7)
    assert (labelled.task.difficulty, labelled.task.files) == ("easy", plain.task.files)
    (env := scrubgym.make("t", recipe=recipe)).reset(3, level=7)
    assert env.state.difficulty == "custom"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("level: 0", "level"),
        ("level: 9", "highest level is 8"),
        ("env: sqlite, goal: normalize, level: 7", "highest level is 6"),
        ("level: 2, kinds: [whitespace]", "has no levels"),
        ("env: json, level: 2, kinds: [trailing_comma]", "has no levels"),
    ],
)
def test_a_level_that_cannot_apply_is_refused(tmp_path, keys, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        load_recipe(recipe_with(tmp_path, keys))


def test_a_reset_is_refused_a_level_that_cannot_apply():
    with pytest.raises(scrubgym.ScrubgymError, match="highest level is 8"):
        scrubgym.make("easy_syntax_fix").reset(level=9)
    with pytest.raises(scrubgym.ScrubgymError, match="`level` cannot apply"):
        scrubgym.make(corpus=ROOT / "tests/data/format-1/corpus").reset(level=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("task_2_advanced_cleaning", 8),
        ("easy_data_cleaning", 8),
        ("medium_schema_normalization", 6),
        ("hard_complex_reconciliation", 8),
        ("medium_type_repair", 8),
    ],
)
def test_every_level_is_certified_and_the_heuristic_earns_less_at_the_top(name, top):
    def heuristic(level, seed):
        bundle = drawn("starter", name, seed=seed, level=level)
        family = family_of(bundle.task.env)
        assert bundle.task.level == level
        assert bundle.private.reference_steps
        counted = family.attempt(family.agent("heuristic"), bundle.task, bundle.private)
        return counted.score if counted else 0

    for level in range(2, top):
        heuristic(level, seed=0)
    lowest, highest = (fmean(heuristic(level, seed) for seed in range(3)) for level in (1, top))
    assert highest < lowest - 0.15


def test_shards_and_results_record_the_level_and_a_released_corpus_has_none():
    bundle = drawn("json", "easy_syntax_fix", seed=1, level=4)
    packed = shards.pack_public([bundle.task])
    assert shards.read_public(packed) == [bundle.task]
    assert shards.read_headers(packed)[0].level == score_bundle(bundle, None).level == 4
    released = Corpus.open(ROOT / "tests/data/format-1/corpus")
    shard = released.manifest.shards[0]
    assert {task.level for task in (*released.task_headers(shard), *released.tasks(shard))} == {
        None
    }


@pytest.mark.slow
def test_the_built_in_warehouse_task_moves_to_the_level_of_a_reset(bubblewrap):
    (env := scrubgym.make("warehouse_hard")).reset(seed=1, level=1)
    assert (env.state.level, env.state.difficulty) == (1, "easy")
    assert env.step({"submit": True}).score == 0
