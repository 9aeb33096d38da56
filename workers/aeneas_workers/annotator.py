"""From editions to findings, with one model. Nothing here touches the database."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from aeneas_db.errors import AeneasError
from aeneas_db.sources.photographs import model_view
from aeneas_db.store.findings import Dating, Findings, Gap, Hypothesis, RankedProvince, State
from aeneas_model import decades
from aeneas_model.attribution import Attribution, attribute
from aeneas_model.embedding import embed
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.judge import conclude, rank_readings
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Reading, Search
from aeneas_workers.checks import Case, check
from aeneas_workers.evidence import Evidence
from aeneas_workers.passages import Passage
from aeneas_workers.stones import Stone

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotator:
    model: Model
    evidence: Evidence
    search: Search = field(default_factory=Search)

    def annotate(self, stones: Sequence[Stone]) -> list[Findings]:
        """Findings for each stone. One that raises is `failed`, and costs the others nothing."""
        try:
            return [findings for findings, _ in self.annotate_together(stones)]
        except Exception as error:
            if len(stones) == 1 and isinstance(error, AeneasError):
                return [Findings(State.FAILED, str(error))]
            if len(stones) <= 1:
                log.exception("a record failed")
                return [Findings(State.FAILED, f"{type(error).__name__}: {error}") for _ in stones]
        half = len(stones) // 2
        return self.annotate(stones[:half]) + self.annotate(stones[half:])

    def annotate_together(
        self, stones: Sequence[Stone]
    ) -> Iterator[tuple[Findings, list[list[Reading]]]]:
        """Each stone's findings, with the readings behind its passage's questions."""
        passages = [self.passage(stone.edition) for stone in stones]
        cases = [
            (stone, passage, self.kinship(passage.characters, stone))
            for stone, passage in zip(stones, passages, strict=True)
            if not passage.unfit
        ]
        attributed = iter(self.attribute([(s, p.characters, kinship) for s, p, kinship in cases]))
        asked = [(q, kinship) for _, passage, kinship in cases for q in passage.questions]
        answers = iter(rank_readings(self.model, asked, self.search))
        checks = iter(check([self._for_the_critic(case) for case in cases], self.evidence))
        for passage in passages:
            if passage.unfit:
                yield _skipped(passage), []
            else:
                readings = [next(answers)[: self.search.readings] for _ in passage.questions]
                found = replace(next(attributed), checks=next(checks))
                yield self._complete(found, passage, iter(readings)), readings

    def passage(self, edition: str) -> Passage:
        return Passage.of(edition, later_expansions=self.model.description.later_expansions)

    def kinship(self, text: str, stone: Stone) -> Kinship:
        excluded = self.evidence.witnesses_among(stone.editions)
        return Kinship.of(text, self.evidence.concordance, excluded)

    def attribute(self, cases: Sequence[tuple[Stone, str, Kinship]]) -> list[Findings]:
        """Findings less gaps and checks, with saliency for the characters as they were given."""
        sees, texts = self.model.description.network.vision, [text for _, text, _ in cases]
        views = [model_view(s.photograph) if sees and s.photograph else None for s, _, _ in cases]
        found = attribute(self.model, texts, views)
        embeddings = embed(self.model, texts, found) if self.model.statistics else None
        return [
            replace(
                self._findings(conclude(self.model, found[index], kinship)),
                embedding=embeddings[index].tolist() if embeddings else None,
                in_training=any(
                    self.model.has_studied(one)
                    for one in (text, *(edition.text for edition in stone.editions))
                    if one
                ),
            )
            for index, (stone, text, kinship) in enumerate(cases)
        ]

    def _for_the_critic(self, case: Case) -> Case:
        """The critic reads the normal text, whatever rendering the model is given."""
        if not self.model.description.later_expansions:
            return case
        stone, passage = case[0], Passage.of(case[0].edition, later_expansions=False)
        return stone, passage, self.kinship(passage.characters, stone)

    def _findings(self, found: Attribution) -> Findings:
        middles = decades.mean_year(found.decades), decades.quantile_year(found.decades, 0.5)
        mean, median = map(decades.as_year, middles)
        names, shares = self.model.description.provinces, found.provinces.tolist()
        return Findings(
            State.DONE,
            date=Dating(mean, median, *decades.interval(found.decades), found.decades.tolist()),
            provinces=[RankedProvince(names[i], shares[i]) for i in np.argsort(-found.provinces)],
            saliency={task: weights.ravel().tolist() for task, weights in found.saliency.items()},
            corpus_version=self.evidence.version,
        )

    def _complete(
        self, found: Findings, passage: Passage, readings: Iterator[list[Reading]]
    ) -> Findings:
        gaps = []
        for index, gap in enumerate(passage.gaps):
            if isinstance(gap, str):
                gaps.append(_gap(passage, index, gap))
                continue
            hypotheses = [
                Hypothesis(r.letters[0], r.probability, self.evidence.cite(r.attested_in))
                for r in next(readings)
            ]
            gaps.append(replace(_gap(passage, index, None), hypotheses=hypotheses))
        saliency = found.saliency | {
            task: passage.weights_of_normal(found.saliency[task]) for task in ("date", "province")
        }
        return replace(found, text=passage.text.normal, gaps=gaps, saliency=saliency)


def _skipped(passage: Passage) -> Findings:
    gaps = [_gap(passage, index, passage.unfit) for index in range(len(passage.gaps))]
    return Findings(State.SKIPPED, passage.unfit, passage.text.normal, gaps=gaps)


def _gap(passage: Passage, index: int, reason: str | None) -> Gap:
    lacuna, state = passage.text.lacunae[index], State.SKIPPED if reason else State.DONE
    start, end = passage.slice_of_normal(lacuna)
    return Gap(lacuna.kind, lacuna.length, lacuna.place, start, end, state, reason)
