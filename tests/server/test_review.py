"""What the page is told of a finished episode."""

import pytest

from scrubgym.envs.sqlite.task import ANSWER, INPUT, goal_in
from scrubgym.sandbox.sql.session import SqlSession
from scrubgym.server.review import review_of
from tests.server.servers import bundle_of


def after(database, sql):
    session = SqlSession(database, "review", "grading")
    session.run(sql)
    return session.database


@pytest.mark.parametrize("name", ["normalize", "reconcile"])
def test_doing_nothing_mends_nothing(name):
    bundle = bundle_of(name)
    review = review_of(bundle, bundle.task.files[INPUT])
    assert review.empty
    assert "mended" not in review.outcomes


def test_a_foreign_key_with_orphans_is_not_called_absent():
    bundle = bundle_of("normalize")
    goal = goal_in(bundle.task.rules)
    orphan = f"UPDATE [{goal.child}] SET [{goal.parents[0].id}] = -1"
    first = f"WHERE rowid = (SELECT min(rowid) FROM [{goal.child}])"
    review = review_of(bundle, after(bundle.private.files[ANSWER], f"{orphan} {first}"))
    keys = [d.got for d in review.differences if d.part == "(foreign keys)"]
    assert keys[0] == "(declared, but with 1 orphan)"


def test_a_view_that_is_right_only_on_the_visible_rows_is_shown_to_be_so():
    bundle = bundle_of("reconcile")
    view = goal_in(bundle.task.rules).report.table
    frozen = f"CREATE TABLE t AS SELECT * FROM [{view}]; DROP VIEW [{view}];"
    sql = f"{frozen} CREATE VIEW [{view}] AS SELECT * FROM t"
    review = review_of(bundle, after(bundle.private.files[ANSWER], sql))
    visible, hidden = review.trials
    assert (visible.wrong_after, list(review.outcomes), review.empty) == (0, ["mended"], False)
    assert hidden.wrong_after > hidden.wrong_before
