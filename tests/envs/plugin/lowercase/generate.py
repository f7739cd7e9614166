"""Draws the clean words, and then corrupts them. All randomness comes from the plan."""

from string import ascii_lowercase

from scrubgym.plugins import Bundle, Ledger, LedgerEntry, Private, Seed, same_as_answer

BRIEF = "Every word should be in lower case. Hand in the whole list, one word a line."


def draw_seed(plan):
    rng = plan.stream("seed")
    lengths = [rng.randint(3, 9) for _ in range(plan.entry.spec.words)]
    words = ["".join(rng.choices(ascii_lowercase, k=length)) for length in lengths]
    return Seed(rules="{}", files={"words.txt": "\n".join(words).encode()})


def seed_problems(seed):
    return [] if seed.files["words.txt"].islower() else ["a word has capitals"]


def corrupt(plan, seed, rng):
    answer = seed.files["words.txt"]
    clean = answer.decode().split()
    lines = tuple(sorted(rng.sample(range(len(clean)), 3)))
    dirty = [word.upper() if line in lines else word for line, word in enumerate(clean)]
    faults = LedgerEntry(
        kind="capitals",
        at="words",
        repair="restore",
        operations=(),
        places=lines,
        clean=tuple(clean[line] for line in lines),
        dirty=tuple(dirty[line] for line in lines),
    )
    task = plan.task(BRIEF, "{}", {"input.txt": "\n".join(dirty).encode()})
    suite = (same_as_answer("words", "Every word is the answer's"),)
    return Bundle(task, Private("{}", {"answer.txt": answer}, Ledger((faults,)), suite))
