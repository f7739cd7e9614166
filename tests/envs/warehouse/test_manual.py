"""What the manual and the README show of a warehouse task is real."""

import doctest

import scrubgym
from tests.manual import code_blocks

PAGE = "docs/warehouse.md"


def test_the_whole_episode_prints_what_is_shown(bubblewrap):
    session = "".join(code_blocks(PAGE, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, PAGE, PAGE, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert tuple(runner.run(examples)) == (0, session.count(">>> "))


def test_the_readmes_rows_are_in_that_episodes_table(bubblewrap):
    (shown,) = code_blocks("README.md", "csv")
    header, *rows = shown.splitlines()
    env = scrubgym.make("warehouse_easy")
    env.reset(seed=11)
    table = f"pd.read_csv('sales.csv', dtype=str)[{header.split(',')}].query('sku == \"LE2003\"')"
    printed = env.step({"code": f"import pandas as pd; print({table}.to_csv(index=False))"}).stdout
    env.close()
    assert len(rows) == 3
    assert set(rows) <= set(printed.splitlines())
