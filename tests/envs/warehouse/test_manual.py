"""The manual's episode prints what it says that it does."""

import doctest

from tests.manual import code_blocks

PAGE = "docs/warehouse.md"


def test_the_whole_episode_prints_what_is_shown(bubblewrap):
    session = "".join(code_blocks(PAGE, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, PAGE, PAGE, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert tuple(runner.run(examples)) == (0, session.count(">>> "))
