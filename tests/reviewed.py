"""Records with findings of the tests' own making, so that review needs no model."""

import io
from datetime import timedelta

import PIL.Image
from sqlalchemy import text

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.store import models, queue, results
from aeneas_db.store.findings import (
    Attestation,
    Check,
    CheckKind,
    Dating,
    Findings,
    Gap,
    Hypothesis,
    RankedProvince,
    State,
)
from servers import sql

RECORDS = [
    ("stones", "A1", "Silvano sacrum / Ulpia Ru/fina [votam] / solvit [- - -]", "Dacia", 101, 200),
    ("stones", "A2", "Silvano sacrum / Aurelius votum sol[uet] l(ibens)", "Noricum", 201, 300),
    ("notes", "B1", "D(is) M(anibus) / Iuliae Secundae / [vixit] annos XXX", "Roma", -30, 30),
]
# By the editor's reading: a score and a suggestion. Any other check scores 0.1.
DOUBTS = {
    "votam": (0.95, "votum"),
    "-30 to 30": (0.8, "151 to 250"),
    "uet": (0.7, "vit"),
    "Noricum": (0.6, "Dacia"),
}


def insert(engine, records=RECORDS):
    for record in records:
        sql(
            engine,
            """INSERT INTO aeneas.inscription
                (source, identifier, leiden, province, not_before, not_after)
            VALUES (:a, :b, :c, :d, :e, :f)""",
            **dict(zip("abcdef", record, strict=True)),
        )


def annotate(engine, model="first", doubts=DOUBTS):
    with engine.begin() as db:
        models.add(db, model, model.encode(), 2, {})
        models.activate(db, model)
        stored = {row.id: row for row in db.execute(text("SELECT * FROM aeneas.inscription"))}
        if claim := queue.claim(db, 100, timedelta(hours=1)):
            found = {
                (record.id, model_id): findings_of(stored[record.id], doubts)
                for record in claim.records
                for model_id in record.model_ids
            }
            results.write(db, claim, found)
        models.complete_switch(db)


def findings_of(record, doubts=DOUBTS):
    parsed = read_leiden(record.leiden)
    cited = [Attestation(2, "stones", "A2")]

    def check(kind, reading, *whereabouts):
        score, suggestion = doubts.get(reading, (0.1, None))
        return Check(kind, score, reading, suggestion, "Other stones differ.", cited, *whereabouts)

    def gap(lacuna):
        shift = 2 * sum(supplement.end <= lacuna.start for supplement in parsed.supplements)
        whereabouts = lacuna.place, lacuna.start + shift, lacuna.end + shift
        hypotheses = [Hypothesis("libens", 0.6, cited), Hypothesis("merito", 0.2)]
        return Gap(lacuna.kind, lacuna.length, *whereabouts, State.DONE, None, hypotheses)

    checks = [
        check(CheckKind.RESTORATION, parsed.characters[s.start : s.end], s.place, s.start, s.end)
        for s in parsed.supplements
    ]
    if record.province:
        checks.append(check(CheckKind.DATE, f"{record.not_before} to {record.not_after}"))
        checks.append(check(CheckKind.PROVINCE, record.province))
    weights = [at / len(parsed.normal) for at in range(len(parsed.normal))]
    return Findings(
        State.DONE,
        text=parsed.normal,
        date=Dating(200, 200, 160, 240, [0.1 * (95 <= decade < 105) for decade in range(160)]),
        provinces=[RankedProvince("Dacia", 0.75), RankedProvince("Noricum", 0.25)],
        gaps=[gap(lacuna) for lacuna in parsed.lacunae],
        saliency={"date": weights, "province": weights[::-1], "photograph": [0, 0.5, 1, 0]},
        embedding=[1, record.id],
        checks=checks,
        in_training=record.id == 1,
    )


def image_file(mode="RGB", colour="red", kind="TIFF", size=(60, 40), **options):
    PIL.Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()
