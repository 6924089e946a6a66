"""Walks as text, one to a line, made in constant memory."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.chain import Chain
from chainwalk.core.checks import run_length, whole_number
from chainwalk.core.compiling import kernel
from chainwalk.core.distributions import Distribution
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew
from chainwalk.walks.biased import Bias
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.stepping import STOPPED, DeadEndRule, Paths

Bytes = NDArray[np.uint8]

_STATES_AT_ONCE = 2**19


class Corpus:
    """The walks that `walk` gives for the same arguments, a block at a time.

    With `from_each_state`, the walkers start from the states in turn.

    Attributes
    ----------
    n_met_dead_end
        How many of the walkers written so far came to a dead end.
    """

    def __init__(
        self,
        chain: Chain,
        steps: int,
        *,
        start: Distribution = None,
        walkers: int = 1,
        at_dead_end: DeadEndRule = "stay",
        bias: Bias | None = None,
        from_each_state: bool = False,
        rng: Seed = None,
    ) -> None:
        self.steps = run_length("steps", steps)
        self.walkers = whole_number("walkers", walkers, least=1)
        self.n_met_dead_end = 0
        self._bias, self._from_each_state = bias, from_each_state
        self._chain, self._starts = chain, Starts(chain, start)
        self._key, self._at_dead_end = draw_key(rng), at_dead_end

    def text(
        self, words: Sequence[str], between_states: str, between_walks: str, crew: Crew
    ) -> Iterator[bytes]:
        """The walks, with `words` for the states and nothing before the first or after the last."""
        # Each word is stored twice, after each of the two things that can come before it.
        encoded = [
            (gap + word).encode() for gap in (between_states, between_walks) for word in words
        ]
        letters = np.frombuffer(b"".join(encoded), np.uint8)
        bounds = np.cumsum([0, *map(len, encoded)])
        skip = len(between_walks.encode())
        for block, begins_walks in self._blocks(crew):
            yield _spell(block, begins_walks, letters, bounds)[skip:].tobytes()
            skip = 0

    def _blocks(self, crew: Crew) -> Iterator[tuple[Paths, bool]]:
        """Whole walks if they are short, and otherwise stretches of one walk."""
        together = max(1, _STATES_AT_ONCE // (self.steps + 1))
        opening = min(self.steps, _STATES_AT_ONCE)
        for first in range(0, self.walkers, together):
            numbers = range(first, min(first + together, self.walkers))
            rules = self._at_dead_end, self._bias, len(numbers) == self.walkers
            group = Walkers(self._chain, self._starts, numbers, self._key, *rules)
            if self._from_each_state:
                group.positions[:] = np.arange(numbers.start, numbers.stop) % self._chain.n_states
            yield group.trace(opening, crew), True
            for stretch in group.stretches(self.steps - opening, crew):
                yield stretch, False
            self.n_met_dead_end += int(group.met_dead_end().sum())


@kernel
def _spell(paths: Paths, begins_walks: bool, letters: Bytes, bounds: NDArray[np.int64]) -> Bytes:
    n_states, size = len(bounds) // 2, 0
    text = np.empty(0, np.uint8)
    for writing in (False, True):  # The first pass only measures.
        text, size = np.empty(size, np.uint8), 0
        for path in paths:
            for step in range(len(path)):
                if path[step] == STOPPED:
                    break
                word = path[step] + n_states * (begins_walks and step == 0)
                first, length = bounds[word], bounds[word + 1] - bounds[word]
                for letter in range(length if writing else 0):
                    text[np.uint64(size + letter)] = letters[np.uint64(first + letter)]
                size += length
    return text
