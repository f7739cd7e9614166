import json

import pytest

import scrubgym
from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.recipes.recipe import load_recipe
from tests.drafts import read_csv, write_csv
from tests.drawing import answer_of

HEADER = ["id", "email", "size", "remark"]
CLEAN = [[n, f"p{n}@real.test", n % 7 + 1, "two  spaces" * (n % 2)] for n in range(200)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Twenty remarks that should be empty, and ten sizes that nothing shows to be wrong."""
    dirty = [
        [n, email, f"{size}.0" if n % 20 else size % 7 + 1, remark if n % 10 else "N/A"]
        for n, email, size, remark in CLEAN
    ]
    folder = tmp_path_factory.mktemp("shoes")
    return [
        write_csv(folder / "shoes_dirty.csv", [name.upper() for name in HEADER], dirty),
        write_csv(folder / "shoes_clean.csv", HEADER, CLEAN),
    ]


def test_a_whole_pair_is_one_uncertified_task_everywhere(files, tmp_path):
    recipe = scrubgym.draft(files, tmp_path / "pair.yaml", pair=True, whole=True)
    manifest = scrubgym.build(recipe, corpus := tmp_path / "corpus", count=3)
    assert (manifest.size, manifest.uncertified, manifest.tasks[0].certified) == (1, 1, False)
    assert manifest.corruptions["real_error"].faults == 30

    (task,) = scrubgym.unpack(corpus, tmp_path / "tasks", answers=True).iterdir()
    assert json.loads((task / "task.json").read_text())["certified"] is False
    assert [row["email"] for row in read_csv(task / "input.csv")] == [row[1] for row in CLEAN]
    (outputs := tmp_path / "outputs").mkdir()
    (task / "answer.csv").rename(outputs / f"{task.name}.csv")
    (result,) = scrubgym.grade(corpus, outputs).tasks
    assert (result.score, result.passed, result.certified) == (1, True, False)
    assert result.wrong_before == 30

    audit = scrubgym.audit(corpus)
    assert (audit.problems, audit.uncertified) == ([], ["shoes_real"])
    assert audit.mean("shoes_real", "reference") < 1


def test_every_agent_gets_through_a_column_with_no_valid_value(files, tmp_path):
    dirty = [[n, email, f"{size} UK" if n else 99, remark] for n, email, size, remark in CLEAN]
    paths = [write_csv(tmp_path / "dirty.csv", HEADER, dirty), files[1]]
    recipe = load_recipe(scrubgym.draft(paths, tmp_path / "pair.yaml", pair=True, whole=True))
    bundle = draw_task(TaskPlan.of(recipe, recipe.entries[0], 0, "test", 1))
    family = family_of("tabular")
    tallies = [family.attempt(agent, bundle.task, bundle.private) for agent in family.agents]
    assert {tally.wrong_before for tally in tallies if tally} == {200}


def test_a_sampled_pair_keeps_its_splits_apart(files, tmp_path):
    recipe = load_recipe(scrubgym.draft(files, tmp_path / "pair.yaml", pair=True))
    train, test = (
        {
            row["id"]
            for row in answer_of(draw_task(TaskPlan.of(recipe, recipe.entries[0], 0, split, 1)))
        }
        for split in recipe.splits
    )
    assert (len(train), train & test) == (120, set())
    assert len(test) > 20


@pytest.mark.parametrize(
    ("dirty", "options", "reason"),
    [
        (CLEAN[1:], {}, "199 rows and 4 columns"),
        (CLEAN, {}, "nothing is wrong"),
        (CLEAN, {"synthetic": True}, "never replaced"),
    ],
)
def test_what_is_no_pair_is_refused(files, tmp_path, dirty, options, reason):
    paths = [write_csv(tmp_path / "dirty.csv", HEADER, dirty), files[1]]
    with pytest.raises(scrubgym.ScrubgymError, match=reason):
        scrubgym.draft(paths, tmp_path / "pair.yaml", pair=True, **options)


@pytest.mark.parametrize(
    ("broken", "wrong"),
    [('{"a": "1", "b": [2]}', 1), ("{'a': 5, 'b': [2],}", 2), ('{"a": 1, "b": [2 %% ((', 1)],
)
def test_a_json_pair_counts_its_syntax_and_its_leaves(tmp_path, broken, wrong):
    paths = [tmp_path / "reply.txt", tmp_path / "reply.json"]
    for path, text in zip(paths, [broken, right := '{"a": 1, "b": [2]}'], strict=True):
        path.write_text(text)
    recipe = load_recipe(scrubgym.draft(paths, tmp_path / "pair.yaml", pair=True))
    bundle = draw_task(TaskPlan.of(recipe, recipe.entries[0], 0, "test", 1))
    assert bundle.task.files["input.txt"].decode() == broken
    mended, unchanged = (
        grade_outputs([bundle], lambda _, t=t: t.encode())[0] for t in (right, broken)
    )
    assert (mended.score, mended.wrong_before, mended.certified) == (1, wrong, False)
    assert unchanged.score == 0
