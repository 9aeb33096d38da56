import json
import random

import pytest

from aeneas_db.epigraphy.provinces import PROVINCES
from commands import Commands

KINDS = (
    ("d m s {} pia vixit [annis] xxv h s e", "Numidia", 101),
    ("hic requiescit in pace {} quae [vixit] annos xx", "Roma", 451),
)
NAMES = ("iulia", "claudia", "aelia", "ulpia", "valeria", "fortunata", "prisca", "donata")
# It takes many texts to persuade a calibration that there are only two provinces.
SPLITS = ("train", "test", *["validation"] * 11)


@pytest.fixture
def commands(tmp_path):
    rng = random.Random(0)
    header = {"format": "aeneas-corpus", "version": 1, "conjectures": True}
    lines = [header | {"provinces": PROVINCES, "names": NAMES}]
    for number in range(2860):
        formula, province, year = KINDS[number % 2]
        line = {"id": f"made-up/{number}", "split": SPLITS[number % len(SPLITS)]}
        line |= {"text": formula.format(" ".join(rng.sample(NAMES, 2))), "province": province}
        lines.append(line | {"not_before": year, "not_after": year + rng.choice([5, 99])})
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return Commands(tmp_path)


def test_a_model_is_calibrated_and_reported_on(commands):
    commands.run("calibrate", "corpus.jsonl", "compact", "own.safetensors")
    options = "--model", "own.safetensors", "--gaps", 5, "--report", "report"
    assert "onomastics" in commands.run("evaluate", "corpus.jsonl", *options)

    results = json.loads((commands.folder / "report" / "evaluation.json").read_text())
    top_20 = {name: rows[1]["top_20"]["value"] for name, rows in results["restoration"].items()}
    assert top_20["product"] > top_20["network"]
    assert results["province"]["product"]["top_1"]["value"] == 1
    errors = {name: row["reliability"]["error"] for name, row in results["province"].items()}
    assert errors["product"] < 0.05
    assert results["parallels"]["product"]["same_province"]["value"] > 0.9
    assert results["flags"]["test"]["supplements"]["auroc"] > 0.9
    assert results["flags"]["train"]["dates"]["auroc"] > 0.9
    assert (commands.folder / "report" / "evaluation.html").read_text().count("<img") >= 4
