"""The caches, and what bounds them."""

from scrubgym.core.cache import Memo, SizedCache
from scrubgym.tables.files import opening


def test_a_memo_works_each_value_out_once_and_holds_no_more_than_its_limit():
    asked = []
    memo = Memo(lambda text: asked.append(text) or text.upper(), limit=2)
    assert [memo[text] for text in "ababca"] == list("ABABCA")
    assert (asked, len(memo)) == (list("abca"), 2)


def test_the_least_recently_used_goes_first_and_the_newest_always_stays():
    cache = SizedCache(10)

    def use(key):
        cache.get_or_make(key, key.upper, len)
        return [each for each in ("aaaa", "bbbb", "cccc", "d" * 11) if each in cache]

    assert [use("aaaa"), use("bbbb"), use("aaaa")][-1] == ["aaaa", "bbbb"]
    assert use("cccc") == ["aaaa", "cccc"]
    assert use("d" * 11) == ["d" * 11]
    assert [use("aaaa"), use("bbbb")] == [["aaaa"], ["aaaa", "bbbb"]]


def test_a_table_is_read_again_once_larger_ones_have_filled_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_TABLES", SizedCache(50_000))
    for name, rows in {"small": 5, "other": 5, "large": 1000}.items():
        (tmp_path / name).write_text("a,b\n" + "".join(f"{n},x\n" for n in range(rows)))
    first = opening.read_stored(tmp_path / "small")
    opening.read_stored(tmp_path / "other")
    assert opening.read_stored(tmp_path / "small") is first
    opening.read_stored(tmp_path / "large")
    assert opening.read_stored(tmp_path / "small") is not first
