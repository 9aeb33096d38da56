"""All the measurements of a model on a corpus, whose training texts stand for the database."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from aeneas_model.attribution import Attribution, attribute, embedding_statistics
from aeneas_model.decades import Floats
from aeneas_model.embedding import embed
from aeneas_model.errors import ModelError
from aeneas_model.evaluation.attributions import (
    DateScores,
    ProvinceScores,
    score_dates,
    score_provinces,
)
from aeneas_model.evaluation.flags import FlagScores, score_flags
from aeneas_model.evaluation.gaps import exercises
from aeneas_model.evaluation.onomastics import Onomastics
from aeneas_model.evaluation.parallels import ParallelScores, Wordings
from aeneas_model.evaluation.planting import Planter
from aeneas_model.evaluation.restorations import RestorationScores, score_restorations
from aeneas_model.evidence.concordance import Concordance
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.judge import conclude, rank_readings
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Reading, Search
from aeneas_model.restoration.search import restore
from aeneas_model.training.corpus import Corpus, Entry, Split

Item = TypeVar("Item")

_CHUNK = 256  # between reports of progress
_MOST_QUERIES = 1500


@dataclass(frozen=True)
class Point:
    """A text's embedding along the two directions in which they vary most."""

    x: float
    y: float
    province: str | None
    year: float | None


@dataclass
class Results:
    """By system: "network" is the network alone, and "product" is what a worker would store."""

    split: Split
    texts: int
    training_texts: int
    studied: int  # of the texts, those that the model was trained on
    restoration: dict[str, list[RestorationScores]] = field(default_factory=dict)
    province: dict[str, ProvinceScores] = field(default_factory=dict)
    date: dict[str, DateScores] = field(default_factory=dict)
    parallels: dict[str, ParallelScores] = field(default_factory=dict)
    flags: dict[str, FlagScores] = field(default_factory=dict)  # by split
    points: list[Point] = field(default_factory=list)


class Examination:
    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        split: Split,
        sources: Collection[str] = (),
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self._model, self._corpus, self._sources = model, corpus, sources
        self._entries, self._training = corpus.split(split, sources), corpus.split("train")
        if not self._entries:
            raise ModelError(f"the corpus has no such texts in its {split} split")
        self.progress = progress
        studied = sum(model.has_studied(entry.characters) for entry in self._entries)
        self.results = Results(split, len(self._entries), len(self._training), studied)

    def restoration(self, gaps_per_length: int, search: Search) -> None:
        drawn = exercises(self._entries, gaps_per_length)
        questions = [one.question(counted=known) for known in (True, False) for one in drawn]
        answers: dict[str, list[list[Reading]]] = {"network": [], "product": []}
        for chunk in self._chunks(questions):
            asked = [(question, Kinship.of(question.text, self._concordance)) for question in chunk]
            answers["network"] += restore(self._model, chunk, search)
            answers["product"] += rank_readings(self._model, asked, search)
        for system, found in answers.items():
            self.results.restoration[system] = [
                *score_restorations(drawn, found[: len(drawn)], length_known=True),
                *score_restorations(drawn, found[len(drawn) :], length_known=False),
            ]

    def attribution(self, names: Collection[str]) -> None:
        """`names` are the personal names that the onomastics baseline goes by."""
        model, provinces = self._model, self._model.description.provinces
        texts = [entry.characters for entry in self._entries]
        found = [one for chunk in self._chunks(self._entries) for one in self._attribute(chunk)]
        kinships = (Kinship.of(text, self._concordance) for text in texts)
        systems = {
            "network": found,
            "empty database": [conclude(model, one, None) for one in found],
            "product": [
                conclude(model, one, kin) for one, kin in zip(found, kinships, strict=True)
            ],
        }
        guesses = {name: [(a.decades, a.provinces) for a in own] for name, own in systems.items()}
        if names and self._training:
            baseline = Onomastics(self._training, names, provinces)
            guesses = {"onomastics": [baseline.attribute(text) for text in texts], **guesses}
        for system, own in guesses.items():
            dates, places = zip(*own, strict=True)
            if dating := score_dates(self._entries, dates):
                self.results.date[system] = dating
            if placing := score_provinces(self._entries, places, provinces):
                self.results.province[system] = placing

    def parallels(self) -> None:
        if not self._training:
            return
        queries, model = self._entries[:: len(self._entries) // _MOST_QUERIES + 1], self._model
        if not model.statistics:
            sample = [entry.characters for entry in queries]
            model = replace(model, statistics=embedding_statistics(model, sample))
        embeddings = np.stack(
            [
                embedding
                for chunk in self._chunks([*self._training, *queries])
                for embedding in embed(model, [e.characters for e in chunk], self._attribute(chunk))
            ]
        )
        wordings = Wordings(self._training, queries)
        self.results.parallels = {
            "tf-idf": wordings.by_tf_idf(),
            "product": wordings.by_embeddings(embeddings),
        }
        self.results.points = list(_points(queries, embeddings[len(self._training) :]))

    def flags(self, critic: Model) -> None:
        """On the split, and on as many training texts, each of which is no witness to itself."""
        wanted = {entry.id for entry in self._corpus.split("train", self._sources)}
        trained = [(entry, [i]) for i, entry in enumerate(self._training) if entry.id in wanted]
        cases = {
            self.results.split: [(entry, list[int]()) for entry in self._entries],
            "train": trained[:: max(len(trained) // len(self._entries), 1)],
        }
        done, total = 0, sum(map(len, cases.values()))

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self.progress(done, total)

        for split, own in cases.items():
            planter = Planter(self._corpus.entries)
            self.results.flags[split] = score_flags(
                critic, own, self._concordance, planter, advance
            )

    @cached_property
    def _concordance(self) -> Concordance:
        return Concordance(self._corpus.witnesses())

    def _attribute(self, entries: Sequence[Entry]) -> list[Attribution]:
        sees = self._model.description.network.vision
        views = [np.asarray(e.photograph()) if sees and e.image else None for e in entries]
        return attribute(self._model, [e.characters for e in entries], views, explain=False)

    def _chunks(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        for start in range(0, len(items), _CHUNK):
            self.progress(start, len(items))
            yield items[start : start + _CHUNK]


def _points(entries: Sequence[Entry], embeddings: Floats) -> Iterator[Point]:
    centred = embeddings - embeddings.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    for entry, (y, x) in zip(entries, (centred @ directions[:, -2:]).tolist(), strict=True):
        yield Point(
            round(x, 4), round(y, 4), entry.province, sum(entry.years) / 2 if entry.years else None
        )
