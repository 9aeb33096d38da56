"""How many randomly chosen changes are written into real files and read back.

    python benchmarks/writers.py FOLDER [--sample 3000] [--show CAUSE]

In each record, one supplement and one gap get letters taken from another record.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.text import Lacuna, LacunaKind, Text
from aeneas_db.epigraphy.writing.changes import Change, ChangeKind, Failure
from aeneas_db.epigraphy.writing.epidoc import Revision, revise_epidoc
from aeneas_db.epigraphy.writing.leiden import revise_leiden
from aeneas_db.epigraphy.writing.new_file import Description, new_epidoc
from aeneas_db.errors import AeneasError


def editions(folder: Path, sample: int, chance: random.Random) -> Iterator[tuple[Path, str]]:
    paths = sorted(folder.rglob("*.xml"))
    for path in chance.sample(paths, min(sample, len(paths))):
        try:
            if leiden := read_epidoc(path.read_bytes())[0].leiden:
                yield path, leiden
        except AeneasError:
            continue  # it would not have been imported


def can_be_restored(lacuna: Lacuna, text: Text) -> bool:
    if lacuna.kind in (LacunaKind.START, LacunaKind.END):
        beside = text.characters[max(lacuna.start - 1, 0) : lacuna.end + 1]
        return any(map(str.isalpha, beside))
    return lacuna.kind is not LacunaKind.LINES


def random_changes(text: Text, letters: str, chance: random.Random) -> Iterator[Change]:
    gaps = [lacuna for lacuna in text.lacunae if can_be_restored(lacuna, text)]
    for kind, runs in ((ChangeKind.RESTORATION, text.supplements), (ChangeKind.GAP, gaps)):
        if runs:
            run = chance.choice(runs)
            old = text.characters[run.start : run.end]
            length = chance.randint(2, 12) if old == "#" else len(old) + chance.randint(-2, 2)
            start = chance.randrange(len(letters) - 1000)
            reading = letters[start : start + max(length, 2)]
            place = run.place.start, run.place.end
            yield Change(kind, reading, old, "benchmark", datetime.now(UTC), *place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=3000)
    parser.add_argument("--show", metavar="CAUSE", help="print the failures with these words")
    arguments = parser.parse_args()
    chance = random.Random(0)
    records = [
        (path, leiden, read_leiden(leiden))
        for path, leiden in editions(arguments.folder, arguments.sample, chance)
    ]
    words = (word for _, _, text in records for word in text.characters.split())
    letters = " ".join(filter(str.isalpha, words)).ljust(2000, "x")
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def note(what: str, cause: object, example: str) -> None:
        outcomes[what][str(cause or "written")] += 1
        if cause and arguments.show and arguments.show in f"{what}: {cause}":
            print(f"{what}: {cause}\n    {example}")

    def first_cause(failures: list[Failure]) -> AeneasError | None:
        return failures[0].cause if failures else None

    for path, leiden, text in records:
        for change in random_changes(text, letters, chance):
            around = leiden[max((change.start or 0) - 15, 0) : (change.end or 0) + 15]
            example = f"{path.name}: {around!r} with {change.reading!r}"
            _, in_file = revise_epidoc(path.read_bytes(), {0: Revision(leiden, [change])})
            note(f"{change.kind} in the file", first_cause(in_file[0]), example)
            _, in_leiden = revise_leiden(leiden, [change])
            note(f"{change.kind} in Leiden", first_cause(in_leiden), example)
        try:
            new_epidoc(leiden, Description("benchmark", path.stem))
            note("new file", None, leiden)
        except AeneasError as error:
            note("new file", error, leiden)

    print(f"{len(records):,} records")
    for what, causes in sorted(outcomes.items()):
        written = causes.pop("written", 0)
        total = written + causes.total()
        print(f"{what}: {written:,} of {total:,} ({written / total:.1%})")
        for cause, count in causes.most_common():
            print(f"    {count:,} {cause}")


if __name__ == "__main__":
    main()
