"""Fits a model's lexicon."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from aeneas_model import decades, lexicon
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.training.corpus import Entry

_EPOCHS, _BATCH = 2, 512
_RATE = 1.5


def fit_lexicon(model: Model, entries: Sequence[Entry], rows: int) -> Floats:
    """By AdaGrad with a rate for each row, from the model's own table if it has one."""
    names = model.description.provinces
    shape = rows, len(names) + len(lexicon.KNOTS)
    table = np.zeros(shape, np.float32) if model.lexicon is None else model.lexicon.copy()
    # A table that is being tuned further takes shorter steps.
    squares = np.full((len(table), 2), 1e-3 if model.lexicon is None else 1, np.float32)
    tasks = np.repeat([0, 1], [len(names), len(lexicon.KNOTS)])
    rng = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        for batch in np.array_split(rng.permutation(len(entries)), len(entries) // _BATCH + 1):
            shown = [entries[index] for index in batch]
            texts = lexicon.features(model, [entry.characters for entry in shown], len(table))
            touched, columns = np.unique(texts.indices, return_inverse=True)
            texts = csr_array((texts.data, columns, texts.indptr), (len(shown), len(touched)))
            errors = _errors(texts @ table[touched] + table[-1], shown, names)
            gradient = texts.T @ errors
            squares[touched] += np.add.reduceat(gradient**2, [0, len(names)], axis=1)
            table[touched] -= _RATE * gradient / np.sqrt(squares[touched])[:, tasks]
            table[-1] -= _RATE * errors.mean(axis=0)
    return table


def _errors(logits: Floats, entries: Sequence[Entry], names: Sequence[str]) -> Floats:
    """The gradient of the cross-entropies at the logits."""
    dates, provinces = map(np.exp, lexicon.log_probabilities(logits))
    for date, province, entry in zip(dates, provinces, entries, strict=True):
        date -= decades.spread_over(*entry.years) if entry.years else date
        province -= np.equal(names, entry.province) if entry.province else province
    return np.hstack([provinces, dates @ lexicon.BETWEEN_KNOTS.T])
