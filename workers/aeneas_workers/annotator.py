"""From editions to findings, with one model. Nothing here touches the database."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from aeneas_db.sources.photographs import model_view
from aeneas_db.store.findings import Dating, Findings, Gap, Hypothesis, RankedProvince, State
from aeneas_model import decades
from aeneas_model.attribution import Attribution, attribute
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Reading, Search
from aeneas_model.restoration.search import restore
from aeneas_workers.passages import Passage

log = logging.getLogger(__name__)


class Stone(NamedTuple):
    edition: str
    photograph: bytes | None = None


@dataclass(frozen=True)
class Annotator:
    model: Model
    search: Search = field(default_factory=Search)

    def annotate(self, stones: Sequence[Stone]) -> list[Findings]:
        """Findings for each stone. One that raises is `failed`, and costs the others nothing."""
        try:
            return self._annotate_together(stones)
        except Exception as error:
            if len(stones) == 1:
                log.exception("a record failed")
                return [Findings(State.FAILED, f"{type(error).__name__}: {error}")]
        half = len(stones) // 2
        return self.annotate(stones[:half]) + self.annotate(stones[half:])

    def passage(self, edition: str) -> Passage:
        return Passage.of(edition, later_expansions=self.model.description.later_expansions)

    def attribute(
        self, texts: Sequence[str], photographs: Sequence[bytes | None]
    ) -> list[Findings]:
        """Findings less the gaps, with saliency for the characters as they were given."""
        sees = self.model.description.network.vision
        views = [model_view(content) if content and sees else None for content in photographs]
        return [self._findings(found) for found in attribute(self.model, texts, views)]

    def restore(self, passages: Sequence[Passage]) -> Iterator[list[Reading]]:
        """The readings of every gap that can be restored, passage after passage."""
        questions = [question for passage in passages for question in passage.questions]
        return iter(restore(self.model, questions, self.search))

    def _annotate_together(self, stones: Sequence[Stone]) -> list[Findings]:
        passages = [self.passage(stone.edition) for stone in stones]
        fit = [index for index, passage in enumerate(passages) if not passage.unfit]
        texts = [passages[index].characters for index in fit]
        attributed = iter(self.attribute(texts, [stones[index].photograph for index in fit]))
        readings = self.restore([passages[index] for index in fit])
        return [
            skipped(passage) if passage.unfit else assemble(passage, next(attributed), readings)
            for passage in passages
        ]

    def _findings(self, found: Attribution) -> Findings:
        low, median, high = (decades.quantile_year(found.decades, q) for q in (0.1, 0.5, 0.9))
        years = map(_year, (decades.mean_year(found.decades), median, low, high))
        names, statistics = self.model.description.provinces, self.model.statistics
        return Findings(
            State.DONE,
            date=Dating(*years, decades=found.decades.tolist()),
            provinces=[
                RankedProvince(names[index], found.provinces[index].item())
                for index in np.argsort(-found.provinces)
            ],
            saliency={task: weights.ravel().tolist() for task, weights in found.saliency.items()},
            embedding=statistics.standardise(found.embedding).tolist() if statistics else None,
        )


def skipped(passage: Passage) -> Findings:
    gaps = [_gap(passage, index, passage.unfit) for index in range(len(passage.gaps))]
    return Findings(State.SKIPPED, passage.unfit, passage.text.normal, gaps=gaps)


def assemble(passage: Passage, attributed: Findings, readings: Iterator[list[Reading]]) -> Findings:
    """A passage's whole findings, taking its gaps' share of `readings`."""
    gaps = []
    for index, gap in enumerate(passage.gaps):
        if isinstance(gap, str):
            gaps.append(_gap(passage, index, gap))
        else:
            hypotheses = [Hypothesis(r.letters[0], r.probability) for r in next(readings)]
            gaps.append(replace(_gap(passage, index, None), hypotheses=hypotheses))
    saliency = attributed.saliency | {
        task: passage.weights_of_normal(attributed.saliency[task]) for task in ("date", "province")
    }
    return replace(attributed, text=passage.text.normal, gaps=gaps, saliency=saliency)


def _gap(passage: Passage, index: int, reason: str | None) -> Gap:
    lacuna, state = passage.text.lacunae[index], State.SKIPPED if reason else State.DONE
    start, end = passage.slice_of_normal(lacuna)
    return Gap(lacuna.kind, lacuna.length, lacuna.place, start, end, state, reason)


def _year(moment: float) -> int:
    """There is no year 0."""
    return round(moment) or (1 if moment >= 0 else -1)
