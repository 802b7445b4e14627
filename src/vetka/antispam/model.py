"""A linear support vector machine over hashed features.

It is trained by dual coordinate descent, which needs no learning rate and no
numerical library. A model depends on its examples alone, so one trained without an example has forgotten it.
"""

import math
import random
import zlib
from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from vetka.antispam.features import FEATURE_COUNT, little_endian

# Training pushes good examples to -1 and spam to +1. A text with nothing familiar in it scores the prior.
_PRIOR = -0.7
SUSPECT_ABOVE = -0.2
SURE_ABOVE = 1.0

_SLACK = 10.0  # how readily an odd example is given up on, rather than fitted
_MAX_EPOCHS = 12
_TOLERANCE = 0.02
_LONG_TEXT = 100  # features; past this each counts for less, so that length alone makes nothing sure

Example = tuple[Collection[int], bool]
"""A text's features, and whether it is spam."""


@dataclass(frozen=True)
class Model:
    weights: array[float]

    def score(self, features: Collection[int]) -> float:
        """Higher is more like the spam examples."""
        return _PRIOR + _scale(features) * sum(map(self.weights.__getitem__, features))

    def to_bytes(self) -> bytes:
        return zlib.compress(little_endian(self.weights), level=1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Model:
        return cls(little_endian(array("f", zlib.decompress(stored))))


def train(examples: Sequence[Example]) -> Model:
    importance = _importance(examples)
    model = Model(_zeros())
    weights = model.weights
    sizes = [_scale(features) ** 2 * sum(map(importance.__getitem__, features)) for features, _ in examples]
    pulls = [0.0] * len(examples)  # the dual variables: how hard each example pulls on the weights
    order = list(range(len(examples)))
    shuffle = random.Random(0).shuffle
    for _ in range(_MAX_EPOCHS):
        shuffle(order)
        settled = True
        for index in order:
            features, is_spam = examples[index]
            sign = 1.0 if is_spam else -1.0
            shortfall = 1 - sign * model.score(features) - _SLACK * pulls[index]
            if abs(shortfall) < _TOLERANCE or (shortfall < 0 and not pulls[index]):
                continue
            settled = False
            step = max(-pulls[index], shortfall / (sizes[index] + _SLACK))
            pulls[index] += step
            change = sign * step * _scale(features)
            for feature in features:
                weights[feature] += change * importance[feature]
        if settled:
            break
    return model


def _importance(examples: Sequence[Example]) -> array[float]:
    """How much more usual each feature is in one class than in the other, so that common words stay light."""
    good, spam = counts = [array("H", [0]) * FEATURE_COUNT for _ in range(2)]
    totals = [1, 1]
    for features, is_spam in examples:
        seen = counts[is_spam]
        totals[is_spam] += len(features)
        for feature in features:
            seen[feature] += 1
    good_share, spam_share = (sum(totals) / 2 / total for total in totals)
    importance = _zeros()
    for features, _ in examples:
        for feature in features:
            if not importance[feature]:
                ratio = (spam[feature] * spam_share + 1) / (good[feature] * good_share + 1)
                importance[feature] = abs(math.log(ratio))
    return importance


def _zeros() -> array[float]:
    return array("f", [0.0]) * FEATURE_COUNT


def _scale(features: Collection[int]) -> float:
    return math.sqrt(_LONG_TEXT / max(len(features), _LONG_TEXT))
