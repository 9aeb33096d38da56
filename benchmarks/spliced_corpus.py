"""A corpus of any size from a smaller real one, with embeddings that are kept in a folder.

A spliced text is the first half of one real text and the second half of another from the same
province, and is catalogued as the first is. The wording in its embedding is its own. The rest,
which would take a pass of the network, is the mean of the two real texts'.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aeneas_db.settings import Settings
from aeneas_model import runtime
from aeneas_model.attribution import attribute
from aeneas_model.decades import Floats
from aeneas_model.description import BUNDLED
from aeneas_model.embedding import embed
from aeneas_model.model import Model
from aeneas_model.training.corpus import Corpus, Entry

_HELD_OUT = 1000
_LONGEST_SPLICED = 200  # characters
_CHUNK = 5000


@dataclass(frozen=True)
class Embedded:
    entries: list[Entry]
    vectors: Floats


def hold_out_and_fill(corpus: Corpus, size: int, folder: Path) -> tuple[Embedded, Embedded]:
    """Test texts to search for, and `size` records that owe nothing to them."""
    runtime.prepare(Settings().compilation_cache)
    model = runtime.for_inference(Model.from_bytes(BUNDLED.read_bytes()))
    chance = random.Random(0)
    queries = chance.sample(corpus.split("test"), _HELD_OUT)
    held_out = {query.text for query in queries}
    entries = [entry for entry in corpus.entries if entry.text not in held_out]
    chance.shuffle(entries)
    real = _read(model, entries[:size], folder / "real")
    spliced = _splice(model, real, _pairs(real.entries, size - len(real.entries), chance), folder)
    records = Embedded(
        real.entries + spliced.entries, np.concatenate([real.vectors, spliced.vectors])
    )
    return _read(model, queries, folder / "queries"), records


def _read(model: Model, entries: list[Entry], folder: Path) -> Embedded:
    def compute(chunk: slice) -> Floats:
        texts = [entry.characters for entry in entries[chunk]]
        return np.stack(embed(model, texts, attribute(model, texts, explain=False)))

    return Embedded(entries, _kept(folder, len(entries), compute))


def _pairs(entries: Sequence[Entry], count: int, chance: random.Random) -> list[tuple[int, int]]:
    short = [place for place, entry in enumerate(entries) if len(entry.text) <= _LONGEST_SPLICED]
    of_province = defaultdict(list)
    for place in short:
        of_province[entries[place].province].append(place)
    heads = chance.choices(short, k=count)
    return [(head, chance.choice(of_province[entries[head].province])) for head in heads]


def _splice(model: Model, real: Embedded, pairs: list[tuple[int, int]], folder: Path) -> Embedded:
    assert model.description.sketch
    wording, entries = model.description.sketch.wording_width, []
    words = [entry.characters.split() for entry in real.entries]
    for head, tail in pairs:
        halves = words[head][: (len(words[head]) + 1) // 2] + words[tail][len(words[tail]) // 2 :]
        entries.append(real.entries[head].model_copy(update={"text": " ".join(halves)}))

    def compute(chunk: slice) -> Floats:
        texts = [entry.text for entry in entries[chunk]]
        vectors = np.stack(
            embed(model, texts, attribute(model, ["d m"], explain=False) * len(texts))
        )
        mean = real.vectors[np.array(pairs[chunk]), wording:].mean(axis=1)
        length = np.linalg.norm(vectors[:, wording:], axis=1, keepdims=True)
        vectors[:, wording:] = length * mean / np.linalg.norm(mean, axis=1, keepdims=True)
        return vectors

    return Embedded(entries, _kept(folder / "spliced", len(entries), compute))


def _kept(folder: Path, count: int, compute: Callable[[slice], Floats]) -> Floats:
    """Rows in chunks, of which those that the folder holds are not computed again."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {start: folder / f"{start}.npy" for start in range(0, count, _CHUNK)}
    for start, file in files.items():
        if not file.exists():
            draft = file.with_stem("draft")  # so that an interruption leaves no half of a file
            np.save(draft, compute(slice(start, start + _CHUNK)))
            draft.rename(file)
            print(f"{folder.name}: {min(start + _CHUNK, count):,} of {count:,}", flush=True)
    return np.concatenate([np.load(file) for file in files.values()])
