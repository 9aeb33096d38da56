"""A corpus of any size from a smaller real one, with embeddings that are kept in a folder."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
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

HELD_OUT = 1000
_LONGEST_SPLICED = 200  # characters; the few longer texts would take half of the model's time
_CHUNK = 5000


def hold_out_and_fill(corpus: Corpus, size: int) -> tuple[list[Entry], list[Entry]]:
    """Test texts to search for, and `size` entries that owe nothing to them, the real ones first.

    A spliced text is the first half of one real text and the second half of another from the same
    province, and is catalogued as the first is.
    """
    chance = random.Random(0)
    queries = chance.sample(corpus.split("test"), HELD_OUT)
    held_out = {query.text for query in queries}
    real = [entry for entry in corpus.entries if entry.text not in held_out]
    chance.shuffle(real)

    short = [entry for entry in real if len(entry.text) <= _LONGEST_SPLICED]
    of_province = defaultdict(list)
    for entry in short:
        of_province[entry.province].append(entry)
    spliced = []
    for number, head in enumerate(chance.choices(short, k=size - len(real))):
        first = head.characters.split()
        second = chance.choice(of_province[head.province]).characters.split()
        text = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
        spliced.append(head.model_copy(update={"id": f"spliced/{number}", "text": text}))
    return queries, list(islice(real + spliced, size))


def embeddings(entries: Sequence[Entry], folder: Path) -> Floats:
    """The bundled model's embeddings. Those that the folder holds are not computed again."""
    folder.mkdir(parents=True, exist_ok=True)
    runtime.prepare(Settings().compilation_cache)
    model = runtime.for_inference(Model.from_bytes(BUNDLED.read_bytes()))
    files = {start: folder / f"{start}.npy" for start in range(0, len(entries), _CHUNK)}
    for start, file in files.items():
        if not file.exists():
            texts = [entry.characters for entry in entries[start : start + _CHUNK]]
            draft = file.with_stem("draft")  # so that an interruption leaves no half of a file
            np.save(draft, embed(model, texts, attribute(model, texts, explain=False)))
            draft.rename(file)
            print(f"embedded {start + len(texts):,} of {len(entries):,}", flush=True)
    return np.concatenate([np.load(file) for file in files.values()])
