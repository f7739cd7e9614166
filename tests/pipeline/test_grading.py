"""Outputs made by hand from an unpacked corpus, graded by the `evaluation` asset."""

import json
import random
import re

import pytest

import scrubgym
from tests.drawing import csv_of, edited, rows_of


@pytest.fixture
def outputs(unpacked, tmp_path):
    """Every answer, as an output."""
    (folder := tmp_path / "<b>mine").mkdir()
    for task in unpacked:
        (folder / f"{task.name}.csv").write_bytes((task / "answer.csv").read_bytes())
    return folder


def test_mending_by_hand_scores_k_over_n_and_a_shuffled_answer_scores_one(shop, unpacked, outputs):
    expected = {task.name: 1 for task in unpacked}
    for k, task in zip((2, 3, 5), unpacked[-3:], strict=True):
        given, answer = (
            rows_of((task / name).read_bytes()) for name in ("input.csv", "answer.csv")
        )
        pairs = list(zip(given, answer, strict=True))
        wrong = [(a["_row"], name, a[name]) for g, a in pairs for name in a if g[name] != a[name]]
        spoilt = [(next(a["_row"] for g, a in pairs if g == a), "name", "Nobody")] * (k == 5)
        (outputs / f"{task.name}.csv").write_bytes(csv_of(edited(given, wrong[:k] + spoilt)))
        expected[task.name] = (k - len(spoilt)) / len(wrong)
    rng, rows = random.Random(1), rows_of((unpacked[0] / "answer.csv").read_bytes())
    shuffled = csv_of(rng.sample(rows, len(rows)), sorted(rows[0], reverse=True))
    (outputs / f"{unpacked[0].name}.csv").write_bytes(shuffled.decode().encode("utf-16"))

    results = scrubgym.grade(shop, outputs).tasks
    assert {result.id: result.score for result in results} == expected
    assert all(result.passed == (result.score == 1) for result in results)


def test_a_bad_output_is_reported_for_its_own_task_alone(cli, shop, unpacked, outputs):
    files = [outputs / f"{task.name}.csv" for task in unpacked]
    files[0].write_bytes(b"")
    files[1].write_bytes(b"".join(files[1].read_bytes().splitlines(keepends=True)[:9]) + b"9,ORD")
    files[2].write_bytes(random.Random(1).randbytes(4000))
    files[3].unlink()
    files[4].write_bytes(files[4].read_bytes().replace(b"_row", b"id"))
    with files[5].open("ab") as file:
        file.truncate(11 << 20)

    graded = json.loads(cli("grade", shop, outputs, "--json").stdout)
    results = {task["id"]: task for task in graded["tasks"]}
    expected = [
        ("unreadable", "it is empty"),
        ("unreadable", "may be cut short"),
        ("unreadable", "not text"),
        ("missing", f"no {files[3].name}"),
        ("unreadable", "no _row column"),
        ("unreadable", "limit of 10 MB"),
    ]
    for file, (status, reason) in zip(files, expected, strict=False):
        assert (results[file.stem]["status"], results[file.stem]["score"]) == (status, 0)
        assert reason in results[file.stem]["reason"]
    assert [results[file.stem]["passed"] for file in files] == [False] * 6 + [True] * 4
    assert graded["score"] == 0.4


def test_an_errored_task_has_no_score_and_stays_out_of_the_mean(shop, unpacked, outputs):
    run = {
        "format": 1,
        "agent": "m",
        "corpus": "",
        "checksums": {},
        "errored": {unpacked[0].name: "429"},
    }
    (outputs / "run.json").write_text(json.dumps(run))
    graded = scrubgym.grade(shop, outputs)
    (errored,) = (result for result in graded.tasks if result.status == "errored")
    assert (errored.score, errored.reason, graded.score, graded.errored) == (None, "429", 1, 1)


def test_the_report_ranks_the_agents_shows_names_as_text_and_fetches_nothing(
    shop, outputs, tmp_path
):
    scrubgym.grade(shop, scrubgym.run(shop, "unchanged", tmp_path / "lazy"))
    scrubgym.grade(shop, outputs, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index("&lt;b&gt;mine") < page.index("unchanged")
    assert "<b>" not in page
    assert not re.search(r"<script|<link|src=|href=|url\(|https?:", page)
