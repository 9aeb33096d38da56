"""The paper's metrics."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from aeneas_model import decades
from aeneas_model.attribution import attribute
from aeneas_model.errors import ModelError
from aeneas_model.evaluation.gaps import Exercise, exercises
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Search
from aeneas_model.restoration.search import restore
from aeneas_model.training.corpus import Entry

_CHUNK = 256  # between reports of progress


@dataclass(frozen=True)
class RestorationScores:
    """Shares from 0 to 1, each taken for every gap length and then averaged over the lengths."""

    length_known: bool
    up_to: int
    gaps: int
    character_error_rate: float
    top_1: float
    top_20: float


@dataclass(frozen=True)
class ProvinceScores:
    texts: int
    top_1: float
    top_3: float


@dataclass(frozen=True)
class DateScores:
    """Years from the predicted mean to the catalogued range, 0 inside it."""

    texts: int
    mean_years: float
    median_years: float


@dataclass(frozen=True)
class Scores:
    restoration: list[RestorationScores]
    province: ProvinceScores | None
    date: DateScores | None


def evaluate(
    model: Model,
    entries: Sequence[Entry],
    *,
    gaps_per_length: int,
    search: Search,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Scores:
    if not entries:
        raise ModelError("the corpus has no texts in that split")
    drawn = exercises(entries, gaps_per_length)
    done, total = 0, 2 * len(drawn) + len(entries)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(done, total)

    restoration = [
        scores
        for counted in (True, False)
        for scores in score_restoration(model, drawn, search, counted=counted, advance=advance)
    ]
    return Scores(restoration, *_score_attribution(model, entries, advance))


def score_restoration(
    model: Model,
    drawn: Sequence[Exercise],
    search: Search,
    *,
    counted: bool,
    advance: Callable[[int], None] = lambda count: None,
) -> list[RestorationScores]:
    marks = defaultdict(list)
    for start in range(0, len(drawn), _CHUNK):
        chunk = drawn[start : start + _CHUNK]
        answers = restore(model, [exercise.question(counted=counted) for exercise in chunk], search)
        for exercise, readings in zip(chunk, answers, strict=True):
            truth = model.alphabet.as_cut(exercise.answer)
            guesses = [model.alphabet.as_cut(reading.letters[0]) for reading in readings] or [""]
            error = Levenshtein.distance(guesses[0], truth) / len(truth)
            marks[len(truth)].append((error, guesses[0] == truth, truth in guesses[:20]))
        advance(len(chunk))
    scores = []
    for up_to in (10, 20):
        if rows := [marks[length] for length in marks if length <= up_to]:
            means = np.mean([np.mean(row, axis=0) for row in rows], axis=0).tolist()
            scores.append(RestorationScores(counted, up_to, sum(map(len, rows)), *means))
    return scores


def _score_attribution(
    model: Model, entries: Sequence[Entry], advance: Callable[[int], None]
) -> tuple[ProvinceScores | None, DateScores | None]:
    hits, distances = [], []
    for start in range(0, len(entries), _CHUNK):
        chunk = entries[start : start + _CHUNK]
        photographs = [np.asarray(entry.photograph()) if entry.image else None for entry in chunk]
        found = attribute(model, [entry.characters for entry in chunk], photographs, explain=False)
        for entry, attribution in zip(chunk, found, strict=True):
            if entry.province:
                best = np.argsort(-attribution.provinces)[:3]
                names = [model.description.provinces[index] for index in best]
                hits.append((entry.province == names[0], entry.province in names))
            if entry.years:
                year = decades.mean_year(attribution.decades)
                distances.append(max(entry.years[0] - year, year - entry.years[1], 0))
        advance(len(chunk))
    province = ProvinceScores(len(hits), *np.mean(hits, axis=0).tolist()) if hits else None
    if not distances:
        return province, None
    return province, DateScores(
        len(distances), float(np.mean(distances)), float(np.median(distances))
    )
