"""Made-up texts in the commonest formulae, for when a corpus is too small to take statistics of."""

import random

_PEOPLE = (
    "c iulius felix", "m aurelius victor", "t flavius primus", "l valerius rufus",
    "claudia prisca", "aelia secunda", "cornelia fortunata", "q fabius maximus", "hermes aug lib",
)  # fmt: skip
_OFFICES = (
    "mil leg xiiii gem", "vet coh i alp", "dec col", "iivir i d", "sevir augustalis",
    "b f cos", "praef alae", "flamen perpetuus", "leg aug pr pr",
)  # fmt: skip
_GODS = ("i o m", "deo soli invicto mithrae", "silvano aug sacr", "matronis", "saturno aug")
_EMPERORS = (
    "imp caesar divi f augustus pontifex maximus", "imp caes nervae traiano aug germ dacico",
    "imp caes l septimio severo pio pertinaci aug", "d n fl constantino maximo victori semper aug",
)  # fmt: skip
_NUMERALS = ("iii", "vii", "xii", "xviii", "xxv", "xl", "lx")
_FORMULAE = (
    "d m {person} vixit annos {numeral} {other} coniugi bene merenti fecit",
    "{person} {office} ann {numeral} h s e s t t l heres f c",
    "{person} sibi et suis libertis libertabusque posterisque eorum in fr p {numeral}",
    "hic requiescit in pace {person} qui vixit plus minus annos {numeral}",
    "{god} {person} {office} v s l m",
    "in h d d {god} pro salute sua et suorum {person} ex voto posuit",
    "{emperor} trib pot {numeral} cos p p m p {numeral}",
    "{person} {office} templum vetustate conlapsum sua pecunia restituit l d d d",
)


def formulaic_texts(count: int) -> list[str]:
    choose = random.Random(0).choice
    return [
        _FORMULAE[index % len(_FORMULAE)].format(
            person=choose(_PEOPLE),
            other=choose(_PEOPLE),
            office=choose(_OFFICES),
            god=choose(_GODS),
            emperor=choose(_EMPERORS),
            numeral=choose(_NUMERALS),
        )
        for index in range(count)
    ]
