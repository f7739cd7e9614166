"""An environment in which each step replaces one word."""

from typing import ClassVar

from pydantic import Field

from lowercase import FAMILY
from scrubgym.plugins import Action, Environment, Observation, StepOutcome, UnreadableError


class WordAction(Action):
    advice = "Submit when every word is in lower case."
    example: ClassVar = {"line": 0, "word": "apple"}
    forfeit: ClassVar = {}

    line: int | None = Field(None, description="The line to replace, from 0.")
    word: str = Field("", description="The word to put there.")
    submit: bool = Field(False, description="Ends the episode.")


class WordObservation(Observation):
    words: list[str]
    feedback: str

    def _text(self):
        return "\n".join([self.feedback if self.step_count else self.brief, *self.words])


class LowercaseEnv(Environment[WordAction, WordObservation]):
    action_type = WordAction
    pays_at_end = True

    def output(self):
        return "\n".join(self._words).encode()

    def _begin(self, bundle):
        self._bundle, self._feedback = bundle, ""
        self._words = bundle.task.files["input.txt"].decode().split()

    def _act(self, action, *, last):
        if action.line in range(len(self._words)):
            self._words[action.line], self._feedback = action.word, "Replaced."
        else:
            self._refuse("Submitted." if action.submit else "Give a `line`, or set `submit`.")
        reward = self._score() if action.submit or last else 0
        return StepOutcome(reward or 0.0, submitted=action.submit)

    def _refuse(self, reason):
        self._feedback = reason

    def _score(self):
        if self._bundle.private is None:
            return None
        try:
            return FAMILY.count(self._bundle.task, self._bundle.private, self.output()).score
        except UnreadableError:
            return 0.0

    def _observe(self, shared):
        return WordObservation(**shared, words=self._words, feedback=self._feedback)


ENVIRONMENT = LowercaseEnv
