"""Real Dagster runs."""

import errno
import json
import shutil

import dagster as dg
import pandas as pd
import pytest

import scrubgym
from scrubgym.core.bundle import Seed
from scrubgym.corpus import shards
from scrubgym.corpus.corpus import Corpus
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import Build
from scrubgym.pipeline.workers import Workers
from tests.drawing import people
from tests.manual import ROOT

SHOP = ROOT / "examples" / "shop.yaml"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def build(tmp_path):
    def build(text, **options):
        (recipe := tmp_path / "recipe.yaml").write_text(text, "utf-8")
        return scrubgym.build(recipe, tmp_path / "corpus", **{"seed": 1, **options})

    return build


def test_the_example_builds_as_it_stands(tmp_path):
    manifest = scrubgym.build(SHOP, tmp_path / "corpus")
    split = {"train": 16, "test": 4}
    assert manifest.counts == {"tidy_customers": split, "audit_orders": split}


def test_a_build_is_a_dagster_run_of_three_assets_and_their_blocking_checks(tmp_path, dagster_home):
    scrubgym.build(SHOP, tmp_path / "watched", count=1)
    with dg.DagsterInstance.from_config(str(dagster_home)) as instance:
        (run,) = instance.get_runs(limit=1)
        events = [entry.dagster_event for entry in instance.all_logs(run.run_id)]
    made = [e.asset_key.to_user_string() for e in events if e and e.is_step_materialization]
    checks = [
        e.event_specific_data
        for e in events
        if e and e.event_type_value == "ASSET_CHECK_EVALUATION"
    ]
    assert (run.job_name, run.tags["dagster/partition"][:8]) == ("scrubgym_build", "watched-")
    assert made == ["clean_seeds", "corrupted_data", "task_bundles"]
    assert [(check.passed, check.blocking) for check in checks] == [(True, True)] * 5


def test_the_bytes_do_not_depend_on_workers_time_zone_locale_or_hash_seed(cli, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text(
        people(difficulty="hard").replace("[de_DE]", "[it_IT]").replace("fake: name", "fake: city")
        + "include: [starter]\nsplits: {train: 0.5, test: 0.5}\n",
        "utf-8",
    )
    settings = {
        1: {"TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "1", "LC_ALL": "C"},
        2: {"TZ": "America/Anchorage", "PYTHONHASHSEED": "2", "LC_ALL": "C.UTF-8"},
    }
    for workers, env in settings.items():
        options = ["--seed", 5, "--count", 2, "--workers", workers]
        cli("build", recipe, "--out", tmp_path / str(workers), *options, env=env)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_a_noisy_warehouse_has_the_same_bytes_on_any_number_of_workers(cli, tmp_path):
    task = "{name: noisy, env: warehouse, businesses: all, level: 5, rows: 5000}"
    (recipe := tmp_path / "recipe.yaml").write_text(
        f"recipe: 1\nname: w\ntasks: [{task}]\nsplits: {{train: 0.5, test: 0.5}}\n"
    )
    for workers in ("1", "2"):
        options = ["--seed", 5, "--count", 2, "--workers", workers]
        env = {"PYTHONHASHSEED": workers, "OPENBLAS_NUM_THREADS": workers}
        cli("build", recipe, "--out", tmp_path / workers, *options, env=env)
    assert len(Corpus.open(tmp_path / "2").manifest.shards) == 2  # One would start no worker.
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_raising_the_count_leaves_earlier_tasks_as_they_were(shop, tmp_path):
    scrubgym.build(SHOP, tmp_path / "more", seed=1, count=8)
    more = list(Corpus.open(tmp_path / "more"))
    assert len(more) == 16
    assert all(bundle in more for bundle in Corpus.open(shop))


def test_a_fresh_random_seed_stays_in_the_private_half(shop, tmp_path):
    manifest = scrubgym.build(SHOP, corpus := tmp_path / "fresh", count=1)
    secret = json.loads((corpus / "private" / "secret.json").read_text())["random_seed"]
    assert int(secret).bit_length() > 100
    assert secret not in (corpus / "manifest.json").read_text()
    assert (manifest.guessable, Corpus.open(shop).manifest.guessable) == (False, True)


def test_pandas_opens_the_public_half_and_it_holds_no_answer(shop):
    frame = pd.read_parquet(shop / "public")
    assert list(frame) == [
        "id",
        "env",
        "task",
        "difficulty",
        "split",
        "max_steps",
        "brief",
        "rules",
        "files",
        "certified",
        "level",
    ]
    assert frame["split"].value_counts().to_dict() == {"train": 8, "test": 2}
    assert {f["name"] for files in frame["files"] for f in files} == {
        "input.csv",
        "context/customers.csv",
    }


def refused(build, tmp_path, text, check, **options):
    with pytest.raises(scrubgym.ScrubgymError, match=f"The check {check} failed") as error:
        build(text, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["recipe.yaml"]
    return str(error.value)


def test_a_seed_that_breaks_its_rules_stops_the_build(build, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text(text := people(count=1), "utf-8")
    (path,) = building.draw_seeds(
        Build.start(str(recipe), tmp_path / "corpus", 1, None), Workers(1)
    )
    (seed,) = shards.read_seeds(path.read_bytes())
    spoilt = {"seed.csv": seed.files["seed.csv"].replace(b"Paris", b"Pariss")}
    path.write_bytes(shards.pack_seeds([Seed(seed.rules, spoilt)]))
    assert "`city` is valid" in refused(build, tmp_path, text, "seeds_satisfy_their_rules")


def test_a_task_that_cannot_be_solved_in_its_steps_stops_the_build(build, tmp_path):
    message = refused(build, tmp_path, people(count=1, max_steps=3), "every_task_is_certified")
    assert "raise `max_steps`" in message


def test_an_answer_that_fails_the_authors_expectation_stops_the_build(build, tmp_path):
    tall = {
        "type": "expect_column_mean_to_be_between",
        "kwargs": {"column": "height", "min_value": 205},
    }
    message = refused(
        build, tmp_path, people(count=1, expectations=[tall]), "every_task_is_certified"
    )
    assert "expect_column_mean_to_be_between on `height`" in message


def test_an_expectation_that_does_not_exist_is_named(build):
    with pytest.raises(scrubgym.ScrubgymError, match="Great Expectations refuses expect_magic"):
        build(people(count=1, expectations=[{"type": "expect_magic"}]))


def test_an_exception_in_a_step_comes_out_of_the_run_as_it_was_raised(build, monkeypatch):
    full = OSError(errno.ENOSPC, "No space left on device")

    def write(*_):
        raise full

    monkeypatch.setattr(building, "write_whole", write)
    with pytest.raises(OSError, match="No space") as raised:
        build(people(count=1))
    assert raised.value is full


def test_a_mix_on_which_guessing_pays_stops_the_build(build, tmp_path):
    text = people(count=3, corruptions=[{"kind": "boolean_spelling", "rate": 0.2}])
    text = text.replace("{type: bool}", "{type: bool, share: 0.95}")
    assert "commonest earns" in refused(build, tmp_path, text, "lazy_policies_earn_nothing")


def test_a_lazy_move_that_the_brief_asks_for_is_not_held_against_an_own_mix(build, tmp_path):
    build(people(count=2, corruptions=[{"kind": "disguised_blank", "at": "score"}]))
    outputs = scrubgym.run(tmp_path / "corpus", "blank_cells", tmp_path / "outputs")
    assert scrubgym.grade(tmp_path / "corpus", outputs).score == 1
    assert scrubgym.audit(tmp_path / "corpus").problems == []


def test_splits_that_share_their_data_stop_the_build(build, tmp_path):
    text = """
        recipe: 1
        name: r
        tables: {t: {rows: 10, columns: {n: {type: int, min: 0, max: 9, unique: true}}}}
        tasks: [{name: t, count: 2, corruptions: [{kind: whitespace, rate: 0.3}]}]
        splits: {train: 0.5, test: 0.5}
    """
    assert "the same clean data" in refused(build, tmp_path, text, "splits_share_no_content")


def test_an_unfinished_build_is_finished_with_its_own_random_seed(tmp_path):
    out = tmp_path / "corpus"
    unfinished = Build.start(str(SHOP), out, None, 2)
    building.draw_seeds(unfinished, Workers(1))
    with pytest.raises(scrubgym.ScrubgymError, match="not a corpus"):
        scrubgym.verify(out)
    with pytest.raises(scrubgym.ScrubgymError, match="Cannot reach a Dask scheduler"):
        scrubgym.build(SHOP, out, count=2, cluster="no-such-scheme://")
    scrubgym.build(SHOP, out, count=2)
    secret = json.loads((out / "private" / "secret.json").read_text())
    assert int(secret["random_seed"]) == unfinished.plan.secret.random_seed
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


def test_a_build_killed_just_after_publishing_is_made_whole_again(tmp_path):
    out = tmp_path / "corpus"
    killed = Build.start(str(SHOP), out, 1, 2)
    building.draw_seeds(killed, Workers(1))
    building.corrupt_seeds(killed, Workers(1))
    before = contents(killed.folder.rename(out))
    scrubgym.build(SHOP, out, seed=1, count=2)
    assert contents(out) == before


def test_outputs_are_replaced_unless_one_was_edited(shop, tmp_path):
    scrubgym.run(shop, "unchanged", outputs := tmp_path / "outputs")
    scrubgym.run(shop, "header_only", outputs)
    (edited := next(outputs.glob("*.csv"))).write_text("my work")
    with pytest.raises(scrubgym.ScrubgymError, match=f"{edited.name}, which is not as scrubgym"):
        scrubgym.run(shop, "unchanged", outputs)


def test_a_corpus_is_replaced_but_nothing_of_anyone_elses_is(shop, tmp_path):
    corpus = shutil.copytree(shop, tmp_path / "corpus")
    assert scrubgym.build(SHOP, corpus, count=1).size == 2
    (corpus / "notes.txt").write_text("mine")
    before = contents(corpus)
    for attempt in (
        lambda: scrubgym.build(SHOP, corpus),
        lambda: scrubgym.run(shop, "unchanged", corpus),
        lambda: scrubgym.unpack(shop, corpus),
    ):
        with pytest.raises(scrubgym.ScrubgymError, match="left alone"):
            attempt()
    assert contents(corpus) == before
