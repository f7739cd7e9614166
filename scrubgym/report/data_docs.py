"""Great Expectations' own Data Docs, with a page for each of the report's worst tasks."""

from collections.abc import Sequence
from pathlib import Path

from scrubgym.corpus.folders import staged
from scrubgym.corpus.manifest import StoredFile, checksum, read_stored
from scrubgym.expectations.alignment import SAME_AS_ANSWER, frame_columns
from scrubgym.report.html import page
from scrubgym.report.worst import FailedTask

INDEX = "index.html"
_CONTENTS = "data-docs.json"


class _Contents(StoredFile):
    format: int = 1
    checksums: dict[str, str]


def write_data_docs(name: str, failures: Sequence[FailedTask], out: Path) -> None:
    """Write the pages and an index. Great Expectations' own index is empty without a network."""
    with staged(out, _ours) as folder:
        pages = {f"{n}.html": failure for n, failure in enumerate(failures, 1)}
        files = {file: _validated(failure) for file, failure in pages.items() if failure.alignment}
        files[INDEX] = page("data_docs.html", name=name, pages=pages)
        contents = _Contents(checksums={file: checksum(data) for file, data in files.items()})
        for file, data in {**files, _CONTENTS: contents.model_dump_json().encode()}.items():
            (folder / file).write_bytes(data)


def _validated(failure: FailedTask) -> bytes:
    from scrubgym.expectations.gx import Validator, frame_of  # Great Expectations loads here.

    assert failure.alignment is not None
    suite, values = failure.private.suite, failure.alignment.values()
    pairs = {name: c for name, c in frame_columns(failure.alignment).items() if name not in values}
    private = [r for r in suite if r.type == SAME_AS_ANSWER and r.kwargs["column_A"] in pairs]
    # In one frame, the shorter half would be padded with nulls, which a rule may forbid.
    halves = [
        (frame_of(values), [rule for rule in suite if rule not in private]),
        (frame_of(pairs), private),
    ]
    text = Validator().data_docs(failure.task.id, failure.agent, halves)
    return text.replace(f'href="../../../../{INDEX}"', f'href="{INDEX}"').encode(errors="replace")


def _ours(folder: Path) -> list[str]:
    if not (folder / _CONTENTS).is_file():
        return []
    written = read_stored(_Contents, folder / _CONTENTS).checksums
    present = (path for path in folder.iterdir() if path.name in written)
    return [_CONTENTS, *(p.name for p in present if checksum(p.read_bytes()) == written[p.name])]
