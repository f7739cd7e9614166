"""The policy that proves each task solvable. It sees the public half alone."""

from lowercase.env import WordAction


def reference(task):
    for line, word in enumerate(task.files["input.txt"].decode().split()):
        if not word.islower():
            yield WordAction(line=line, word=word.lower())
    yield WordAction(submit=True)
