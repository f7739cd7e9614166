"""Sets an output beside the answer, word by word."""

from scrubgym.plugins import Alignment, Units, UnreadableError


def align(task, private, output):
    given = task.files["input.txt"].decode().split()
    answer = private.files["answer.txt"].decode().split()
    words = output.decode(errors="replace").split()
    if len(words) != len(answer):
        raise UnreadableError(f"it has {len(words)} words, not {len(answer)}")
    units = [
        (line, was, got, want, None if was == want else 0)  # 0 is the ledger's only entry.
        for line, (was, got, want) in enumerate(zip(given, words, answer, strict=True))
    ]
    return Alignment(trials=((Units.of("words", units),),), values=dict)


def score(private, alignment, verdicts):
    """This is optional. Here a word weighs as much as it has letters, and not 1."""
    ((units,),) = alignment.trials
    before, after = units.want[units.was != units.want], units.want[verdicts["words"]]
    return 1 - len("".join(after)) / len("".join(before))
