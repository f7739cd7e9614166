from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.typos import Typo

_LOOK_ALIKES = (
    *(("O", "0"), ("o", "0"), ("l", "1"), ("I", "l"), ("i", "l"), ("S", "5"), ("B", "8")),
    *(("e", "c"), ("g", "9"), ("m", "rn"), ("d", "cl"), ("w", "vv"), ("h", "b"), ("u", "v")),
    *(("о", "0"), ("з", "3"), ("б", "6"), ("и", "н"), ("п", "л"), ("ш", "щ"), ("е", "с")),
    *(("ο", "0"), ("ν", "υ"), ("ー", "一"), ("カ", "力"), ("ン", "ソ"), ("ト", "卜"), ("ロ", "口")),
)


class OcrTypo(Typo):
    """A scanner's misreading of a label: `5ales`, `Adrnin`."""

    kind = "ocr_typo"
    entry = "scanned"

    def misspell(self, label: str, rng: Stream) -> str | None:
        misreadings = [
            label.replace(right, wrong, 1) for right, wrong in _LOOK_ALIKES if right in label
        ]
        return rng.choice(misreadings) if misreadings else None
