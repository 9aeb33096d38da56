"""How far to trust the network, and how far the corpus. The arrays may be NumPy's or JAX's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aeneas_model.decades import Floats

_FAINT = -8.0  # the corpus's own logit for a reading, until the fit finds reason to raise it
_MIDDLING_ENTROPY = 2.5  # nats; that of a date spread over 120 years


@dataclass(frozen=True, kw_only=True)
class ClassWeights:
    """For dates, or for provinces."""

    trust: tuple[float, ...]  # in each opinion: the network's, then the lexicon's
    offsets: tuple[float, ...]  # for each class
    # These have a row for witnesses that the model has studied, which mostly tell it what it knows,
    # and a row for those that are new to it.
    signs: tuple[tuple[float, ...], ...]  # for each of a kinship's
    overlap: tuple[tuple[float, ...], ...]  # the more the corpus says, the less each opinion adds

    def logits(self, opinions: Any) -> Any:
        """From [..., opinions, classes] log-probabilities."""
        return _like(opinions, self.trust) @ opinions + _like(opinions, self.offsets)

    def logits_given(self, opinions: Any, signs: Any, novelty: Any) -> Any:
        """The same, with the corpus's [..., SIGNS, classes], of which a share is new."""
        xp = signs.__array_namespace__()
        strength = xp.tanh(4 * signs.std(axis=-1).mean(axis=-1))[..., None, None]
        rows = _like(signs, self.signs) @ signs + strength * (_like(signs, self.overlap) @ opinions)
        new = xp.asarray(novelty)[..., None]
        return self.logits(opinions) + (1 - new) * rows[..., 0, :] + new * rows[..., 1, :]


@dataclass(frozen=True, kw_only=True)
class ReadingWeights:
    sharpness: float
    unlisted: float  # added to the logit of all the readings that the search did not reach
    # A perceptron from what the corpus has for a reading to two numbers: what that adds to the
    # network's logit, and a logit of its own, for a name that the network would never guess.
    hidden: tuple[tuple[float, ...], ...]  # [inputs + 1, H], the bias last
    output: tuple[tuple[float, ...], ...]  # [H + 1, 2]

    def logits(self, log_probabilities: Any, inputs: Any, supported: Any) -> Any:
        """For [..., N + 1] readings, of which the last stands for all that are unlisted."""
        xp = inputs.__array_namespace__()
        hidden, output = _like(inputs, self.hidden), _like(inputs, self.output)
        heard = xp.tanh(inputs @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1]
        is_last = np.arange(supported.shape[-1]) == supported.shape[-1] - 1
        alone = self.sharpness * log_probabilities + is_last * self.unlisted
        mixed = xp.logaddexp(alone + heard[..., 0], heard[..., 1] + _FAINT)
        return xp.where(supported, mixed, alone)


@dataclass(frozen=True, kw_only=True)
class Focus:
    """Narrows dates. Catalogued ranges teach a model to hedge even where a text names its year."""

    gain: float = 0.0  # the logarithm of the sharpening, at a middling entropy
    slope: float = 0.0  # what a nat less of entropy adds to it

    def __call__(self, shares: Floats) -> Floats:
        """For [..., decades] probabilities."""
        logs = np.log(shares.clip(min=1e-30))
        entropy = -(shares * logs).sum(axis=-1, keepdims=True)
        power = np.exp(self.gain + self.slope * (_MIDDLING_ENTROPY - entropy))
        sharpened = np.exp(power * (logs - logs.max(axis=-1, keepdims=True)))
        return np.asarray(sharpened / sharpened.sum(axis=-1, keepdims=True), np.float32)


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Fitted on validation texts. Without one, a model's probabilities are its network's."""

    date: ClassWeights | None = None
    focus: Focus | None = None
    province: ClassWeights | None = None
    readings: ReadingWeights | None = None


def _like(array: Any, weights: Any) -> Any:
    return array.__array_namespace__().asarray(weights, dtype=np.float32)
