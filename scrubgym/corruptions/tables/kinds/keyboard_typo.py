from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.typos import Typo

_KEY_ROWS = (
    *("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    *("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
    *("ςερτυθιοπ", "ασδφγηξκλ", "ζχψωβνμ"),
)
_BESIDE = {
    key: row[max(0, position - 1) : position] + row[position + 1 : position + 2]
    for row in _KEY_ROWS
    for position, key in enumerate(row)
}


class KeyboardTypo(Typo):
    """A typing error in a label: a neighbouring key, or letters swapped, lost or doubled."""

    kind = "keyboard_typo"
    entry = "typed"

    def misspell(self, label: str, rng: Stream) -> str | None:
        letters = [
            position for position, letter in enumerate(label) if position and letter.isalpha()
        ]
        if not letters:
            return None
        at = rng.choice(letters)
        before, letter, after = label[:at], label[at], label[at + 1 :]
        typos = [
            before + after,
            before + letter * 2 + after,
            before[:-1] + letter + before[-1] + after,
        ]
        typos += [before + key + after for key in _BESIDE.get(letter, "")]
        return rng.choice(typos)
