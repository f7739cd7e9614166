"""A project's schedule, sensors and assets, run in this process on its real instance."""

import json
import shutil
from datetime import UTC, datetime

import dagster as dg
import pytest

import scrubgym
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from tests.drawing import recipe_of
from tests.processes import contents


def tick(project, instance, month):
    """Fire the schedule, and carry out what it asks for."""
    defs = scrubgym.dagster_definitions(project)
    context = dg.build_schedule_context(
        instance, datetime(2027, month, 1, tzinfo=UTC), repository_def=defs.get_repository_def()
    )
    requests = (
        defs.resolve_schedule_def("scrubgym_next_release").evaluate_tick(context).run_requests
    )
    return [build(project, instance, request.partition_key) for request in requests]


def build(project, instance, release, **config):
    instance.add_dynamic_partitions("release", [release])
    job = scrubgym.dagster_definitions(project).resolve_job_def("scrubgym_build")
    run_config = {"ops": {"clean_seeds": {"config": config}}}
    return job.execute_in_process(run_config, instance, release, raise_on_error=False)


def failure(run):
    (event,) = run.get_step_failure_events()
    return event.step_failure_data.error.to_string()


def release(project, name):
    return Corpus.open(project / "releases" / name / "corpus")


def inputs(corpus, *, anchor):
    shards = [shard for shard in corpus.manifest.shards if shard.anchor == anchor]
    return {task.files["input.csv"] for shard in shards for task in corpus.tasks(shard)}


def test_two_ticks_give_two_releases_that_share_their_anchors_and_nothing_else(project, instance):
    assert [run.success for run in tick(project, instance, 1)] == [True]
    recipe = project / "recipe.yaml"
    recipe.write_text(recipe.read_text("utf-8").replace("max: 210", "max: 220"), "utf-8")
    assert [run.success for run in tick(project, instance, 2)] == [True]

    first, second = release(project, "2027-01-01"), release(project, "2027-02-01")
    assert inputs(first, anchor=True) == inputs(second, anchor=True)
    assert (len(inputs(second, anchor=True)), len(inputs(second, anchor=False))) == (2, 8)
    assert inputs(first, anchor=False).isdisjoint(inputs(second, anchor=False))
    assert first.manifest.secret_hash != second.manifest.secret_hash
    assert (second.manifest.anchors_from, second.manifest.guessable) == ("2027-01-01", False)
    assert all(scrubgym.verify(corpus.path, rebuild=True) for corpus in (first, second))


def test_a_release_is_made_once_and_never_changes(project, instance):
    tick(project, instance, 1)
    corpus = release(project, "2027-01-01").path
    before = contents(corpus.parent)
    assert tick(project, instance, 1) == []
    made_from = release(project, "2027-01-01").manifest.recipe_fingerprint
    recipe = project / "recipe.yaml"
    recipe.write_text(recipe.read_text("utf-8").replace("max: 210", "max: 220"), "utf-8")
    again = build(project, instance, "2027-01-01")
    assert [check.passed for check in again.get_asset_check_evaluations()] == [True] * 5
    (bundles,) = again.asset_materializations_for_node("task_bundles")
    assert bundles.metadata["files verified"].value == len(before) - 1
    assert made_from.startswith(bundles.tags["dagster/code_version"])
    assert "another seed" in failure(build(project, instance, "2027-01-01", seed=1))
    with pytest.raises(scrubgym.ScrubgymError, match="a release never changes"):
        scrubgym.build("tabular", corpus)
    assert contents(corpus.parent) == before
    (corpus / "private" / "recipe.yaml").write_text("edited")
    assert "is damaged" in failure(build(project, instance, "2027-01-01"))


def test_a_commands_corpus_is_never_replaced_from_the_ui(project, instance, tmp_path):
    scrubgym.build("tabular", mine := tmp_path / "mine", count=1, seed=3, workers=1)
    (key,), before = instance.get_dynamic_partitions("release"), contents(mine)
    job = scrubgym.dagster_definitions(project).resolve_job_def("scrubgym_build")
    alone = [dg.AssetKey("corrupted_data")]
    assert job.execute_in_process(None, instance, key, asset_selection=alone).success
    assert build(project, instance, key).success
    refused = build(project, instance, key, recipe="starter", count=2)
    assert "another recipe and count" in failure(refused)
    assert contents(mine) == before

    mine.rename(tmp_path / "moved")
    assert "Run that command again" in failure(build(project, instance, key))
    assert not mine.exists()


def test_the_checks_alone_check_every_finished_corpus(project, instance):
    defs = scrubgym.dagster_definitions(project)
    only_checks = dg.define_asset_job("checks", dg.AssetSelection.all_asset_checks())
    job = dg.Definitions.merge(defs, dg.Definitions(jobs=[only_checks])).resolve_job_def("checks")

    def failed():
        run = job.execute_in_process(instance=instance, raise_on_error=False)
        checks = run.get_asset_check_evaluations()
        return {check.check_name: check.description for check in checks if not check.passed}

    assert set(failed().values()) == {"There is no corpus to check yet."}
    tick(project, instance, 1)
    assert failed() == {}
    first = release(project, "2027-01-01").path
    shutil.copytree(first, project / "releases" / "copy" / "corpus")
    assert list(failed()) == ["no_release_is_repeated"]


def test_a_release_that_repeats_an_earlier_one_is_refused_with_the_tasks(project, instance):
    assert build(project, instance, "first", seed=5).success
    assert "a whole number, not 1.5" in failure(build(project, instance, "second", seed=1.5))
    run = build(project, instance, "second", seed="5")
    (failed,) = (check for check in run.get_asset_check_evaluations() if not check.passed)
    assert (failed.check_name, failed.metadata["problems"].value) == ("no_release_is_repeated", 8)
    assert "has the clean data of t-" in failed.description
    assert not (project / "releases" / "second" / "corpus").exists()


def test_anchors_are_scored_apart(project, instance):
    tick(project, instance, 1)
    corpus = release(project, "2027-01-01")
    outputs = scrubgym.run(corpus.path, "reference", project / "outputs")
    (anchors,) = (shard for shard in corpus.manifest.shards if shard.anchor)
    (outputs / f"{corpus.tasks(anchors)[0].id}.csv").unlink()
    graded = scrubgym.grade(corpus.path, outputs, report=project / "report.html")
    assert (graded.score, graded.anchor_score) == (1, 0.5)
    assert "Anchors" in (project / "report.html").read_text("utf-8")
    assert [run.tags["dagster/partition"] for run in instance.get_runs(limit=1)] == ["2027-01-01"]


def test_the_assets_show_what_was_made(project, instance):
    (run,) = tick(project, instance, 1)
    damage, corpus = (
        run.asset_materializations_for_node(name)[0].metadata
        for name in ("corrupted_data", "task_bundles")
    )
    faults = [f for b in release(project, "2027-01-01") for f in b.private.ledger.faults()]
    cells, kinds = ([r.data for r in damage[name].records] for name in ("one row", "each kind"))
    marked = [cell for cell in cells if cell["damage"]]
    assert 0 < len(marked) < len(cells)
    assert all(cell["clean"] not in ("", cell["dirty"]) for cell in marked)
    assert len({kind["corruption"] for kind in kinds}) == len(kinds) > 1
    assert all(kind["dirty"] != kind["clean"] for kind in kinds)
    assert sum(record.data["faults"] for record in damage["totals"].records) == len(faults)
    assert corpus["dagster/row_count"].value == 10
    specs = scrubgym.dagster_definitions(project).resolve_all_asset_specs()
    assert [bool(spec.description and spec.group_name) for spec in specs] == [True] * 6


def test_the_definitions_merge_with_a_users_own(project):
    @dg.asset(deps=["leaderboard"])
    def announcement(pool: dg.ResourceParam[str]): ...

    mine = dg.Definitions(
        [announcement],
        jobs=[dg.define_asset_job("build", [announcement])],
        resources={"pool": "mine"},
        executor=dg.multiprocess_executor,
    )
    merged = dg.Definitions.merge(mine, scrubgym.dagster_definitions(project))
    dg.Definitions.validate_loadable(merged)
    assert len(merged.resolve_all_asset_specs()) == 7


def test_a_split_holds_out_whole_kinds_and_domains():
    recipe = recipe_of(
        """
        recipe: 1
        name: r
        include: [starter]
        splits: {train: 0.5, test: 0.5}
        hold_out:
          test: {kinds: [whitespace, duplicate_row, key_typo], domains: [clinic, shop, staff]}
        """
    )

    def seen(split):
        orders = [TaskPlan.of(recipe, e, n, split, 1) for e in recipe.entries for n in range(5)]
        bundles = list(map(draw_task, orders))
        tables = {json.loads(b.task.rules)["table"] for b in bundles if b.task.env == "tabular"}
        briefs = "".join(b.task.brief.lower() for b in bundles if b.task.env == "sqlite")
        tables |= {name for name in ("visits", "orders", "employees") if f"{name}`" in briefs}
        return tables.union(*(bundle.private.ledger.kinds for bundle in bundles))

    held_out = {"whitespace", "duplicate_row", "key_typo", "visits", "orders", "employees"}
    assert seen("train").isdisjoint(held_out)
    assert seen("test") >= held_out


def test_a_new_projects_own_recipe_builds(tmp_path):
    folder = scrubgym.init(tmp_path / "new")
    manifest = scrubgym.build(folder / "recipe.yaml", tmp_path / "corpus", count=3)
    assert {counts["train"] for counts in manifest.counts.values()} == {2}
    with pytest.raises(scrubgym.ScrubgymError, match="nothing was written"):
        scrubgym.init(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("anchors:", "anchor:", r"scrubgym.yaml:5: .*Did you mean 'anchors'"), ("0 0 1", "x", "cron")],
)
def test_a_mistake_in_the_settings_is_named(project, old, new, message):
    (settings := project / "scrubgym.yaml").write_text(settings.read_text().replace(old, new))
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.dagster_definitions(project)
