"""A chain, its emissions and its start, as one object that takes plain observations."""

from typing import Any

from chainwalk.core.arrays import Floats
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector
from chainwalk.core.states import State
from chainwalk.core.streams import Seed, as_generator
from chainwalk.hmm import inference
from chainwalk.hmm.decoding import Path, viterbi
from chainwalk.hmm.emissions import Emissions, Values
from chainwalk.hmm.evidence import LazyRows, require_room
from chainwalk.hmm.sampling import sample_paths
from chainwalk.walks.paths import Walks, walk


class Model:
    """Its methods are the functions of the same names, given observations.

    Examples
    --------
    >>> from chainwalk import hmm
    >>> model = Model([[0.9, 0.1], [0.1, 0.9]], hmm.Poisson([1, 20]))
    >>> model.viterbi([0, 2, None, 1, 25, 18]).path
    [0, 0, 0, 0, 1, 1]
    """

    def __init__(self, chain: ChainLike, emissions: Emissions, start: Distribution = None) -> None:
        self.chain, self.emissions = as_chain(chain), emissions
        if not isinstance(emissions, Emissions) or emissions.n_states != self.chain.n_states:
            raise InputError(
                "emissions must be Categorical, Gaussian or Poisson, with parameters for each state"
            )
        states = self.chain.states
        if emissions.labels is not None:
            self.emissions = emissions.take(emissions.labels.positions(states))
        self.start = StateVector(states, as_distribution(states, start, "start"), "the model")

    def log_emissions(self, observations: Any) -> Floats:
        """The T × n table of log-likelihoods."""
        values = self.emissions.prepare(observations)
        require_room(len(values), self.chain.n_states)
        return self.emissions.log_likelihoods(values)

    def filter(self, observations: Any) -> inference.Posterior:
        return inference.filter(self.chain, self._rows(observations), start=self.start)

    def smooth(self, observations: Any) -> inference.Posterior:
        return inference.smooth(self.chain, self._rows(observations), start=self.start)

    def viterbi(self, observations: Any) -> Path:
        return viterbi(self.chain, self._rows(observations), start=self.start)

    def log_likelihood(self, observations: Any) -> float:
        return inference.log_likelihood(self.chain, self._rows(observations), start=self.start)

    def predict(self, observations: Any, steps: int = 1) -> StateVector:
        return inference.predict(self.chain, self._rows(observations), steps, start=self.start)

    def sample_paths(self, observations: Any, walkers: int = 1, *, rng: Seed = None) -> Walks:
        table = self._rows(observations)
        return sample_paths(self.chain, table, walkers, start=self.start, rng=rng)

    def online(self) -> inference.OnlineFilter:
        """A filter whose `update` takes one plain observation."""
        return inference.OnlineFilter(self.chain, start=self.start, emissions=self.emissions)

    def simulate(self, length: int, *, rng: Seed = None) -> tuple[list[State], Values]:
        """So many hidden states, and an observation of each."""
        steps, generator = whole_number("length", length, least=1) - 1, as_generator(rng)
        walks = walk(self.chain, steps, start=self.start, rng=generator)
        return walks.labels()[0], self.emissions.draw(walks.indices[0], generator)

    def _rows(self, observations: Any) -> LazyRows:
        if not len(values := self.emissions.prepare(observations)):
            raise InputError("there is no observation")
        return LazyRows(values, self.emissions.log_likelihoods)

    def __repr__(self) -> str:
        return f"Model({self.chain}, {self.emissions})"
