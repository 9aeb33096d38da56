"""Count the markup that the Leiden reader reports, and compare the two readers on EDH.

Each EDH file holds its text twice: as Leiden in a comment, and as EpiDoc made from it.

    AENEAS_CORPORA=FOLDER python benchmarks/readers.py
"""

import os
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.rendering import render
from aeneas_db.epigraphy.scripts import plain_letters
from aeneas_db.epigraphy.tei import Element
from aeneas_db.epigraphy.text import Text
from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Record

LEIDEN_MARK = re.compile(r"[][()<>{}#$&|@=?/-]")
GAP_WITH_SPACES = re.compile(r" ?([-#]) ?")
LETTER_AT_GAP = re.compile(r"\w(?=[-#])|(?<=[-#])\w")


def files(archive: Path, suffix: str) -> Iterator[bytes]:
    with tarfile.open(archive, "r|xz") as members:
        for member in members:
            if member.name.endswith(suffix) and (file := members.extractfile(member)):
                yield file.read()


def verdict(text: Text) -> str:
    if not text.problems:
        return "understood"
    if all(problem.message.endswith("has no partner") for problem in text.problems):
        return "a bracket has no partner"
    return "a mark is not understood"


def letters(text: str) -> Counter[str]:
    return Counter("".join(map(plain_letters, text)))


def touching(characters: str) -> int:
    return len(LETTER_AT_GAP.findall(characters))


def gaps_touching_letters(edition: Element) -> int:
    for gap in edition.iter("{*}gap"):
        gap.text = "#"
    for line_break in edition.iter("{*}lb"):
        line_break.text = "" if line_break.get("break") == "no" else " "
    return touching("".join(edition.itertext()))


def comparison(leiden: str, from_leiden: Text, edition: Element) -> str:
    """How the readings differ. Damage is judged from the raw XML, not from either reader."""
    ours, theirs = from_leiden.normal, read_leiden(render([edition])[0]).normal
    if ours == theirs:
        return "same"
    etree.strip_elements(edition, "{*}head", "{*}note", with_tail=False)
    xml_text = "".join(edition.itertext())
    if LEIDEN_MARK.search(xml_text):
        return "export: Leiden marks left in the XML's text"
    if letters(xml_text) != letters(leiden):
        return "export: letters lost or doubled"
    ours, theirs = ours.replace("] [", " "), theirs.replace("] [", " ")
    if ours == theirs:
        return "neighbouring supplements are one in EpiDoc, two in Leiden"
    closed_up = GAP_WITH_SPACES.sub(r"\1", ours) == GAP_WITH_SPACES.sub(r"\1", theirs)
    if closed_up and gaps_touching_letters(edition) > touching(from_leiden.characters):
        return "export: the space beside a gap is lost"
    return "other: spaces" if ours.replace(" ", "") == theirs.replace(" ", "") else "other"


def report(title: str, outcomes: dict[str, list[str]]) -> None:
    total = sum(map(len, outcomes.values()))
    print(f"\n{title}: {total:,} texts")
    for outcome, identifiers in sorted(outcomes.items(), key=lambda item: -len(item[1])):
        count = len(identifiers)
        print(f"{count:9,} {count / total:8.3%}  {outcome}  ({', '.join(identifiers[:3])})")


def measure_edh(archive: Path) -> None:
    verdicts, comparisons = defaultdict(list), defaultdict(list)
    for content in filter(None, files(archive, ".xml")):
        (document,) = read_epidoc(content)
        edition = etree.fromstring(content).find(".//{*}div[@type='edition']")
        if document.leiden and document.identifier and edition is not None:
            text = read_leiden(document.leiden)
            verdicts[verdict(text)].append(document.identifier)
            comparisons[comparison(document.leiden, text, edition)].append(document.identifier)
    report("EDH", verdicts)
    report("EDH, Leiden against EpiDoc", comparisons)


def measure_edcs(archive: Path) -> None:
    verdicts = defaultdict(list)
    for item in read_paths([archive]):
        if isinstance(item, Record) and item.leiden:
            verdicts[verdict(read_leiden(item.leiden))].append(item.identifier)
    report("EDCS", verdicts)


if __name__ == "__main__":
    corpora = Path(os.environ["AENEAS_CORPORA"])
    measure_edh(corpora / "edh.tar.xz")
    measure_edcs(corpora / "edcs.tar.xz")
