"""A newcomer's first hour, on one database of the examples."""

import csv
import io
import subprocess
import sys

import PIL.Image
import pytest

from commands import EXAMPLES, Commands
from reference import SMALL, Reference
from servers import new_database

EPITAPH = "D(is) M(anibus) / Iuliae Secundae / [.....] annos XX / maritus bene merenti fecit"


@pytest.fixture(scope="module")
def commands(tmp_path_factory, server_url, broker_url):
    with new_database(server_url) as url:
        folder = tmp_path_factory.mktemp("newcomer")
        commands = Commands(folder, AENEAS_DATABASE_URL=url, AENEAS_BROKER_URL=broker_url)
        commands.run("run", EXAMPLES, "--processes", 1)
        yield commands


def rows(commands, query):
    return list(csv.DictReader(io.StringIO(commands.run("sql", "--csv", query))))


def test_the_examples_are_done_or_skipped_with_a_reason(commands):
    status = commands.json("status")
    assert status["states"] == {"waiting": 0, "done": 35, "skipped": 2, "failed": 0}
    assert sorted(reason.split(":")[0] for reason, _ in status["skip_reasons"]) == [
        "not Latin",
        "too short",
    ]


def test_show_gives_hypotheses_in_context_and_parallels(commands):
    shown = commands.run("show", "EX001")
    for expected in ("iunoni r[eginae] et", "pro [salute] sua", "Germania superior", "EX002"):
        assert expected in shown
    record = commands.json("show", "EX001")
    assert [len(gap["hypotheses"]) for gap in record["gaps"]] == [20, 20]
    assert record["gaps"][0]["hypotheses"][0]["attested_in"][0]["identifier"] == "EX002"
    assert sum(record["date"]["decades"]) == pytest.approx(1, abs=1e-3)
    assert not record["in_training"]


def test_a_wrong_supplement_is_flagged(commands):
    flags = rows(commands, "SELECT * FROM aeneas.flags WHERE kind = 'restoration'")
    assert [(flag["identifier"], flag["suggestion"]) for flag in flags] == [("EX037", "merenti")]
    assert flags[0]["reason"] in " ".join(commands.run("show", "EX037").split())


def test_parallels_keep_to_their_filters(commands):
    found = commands.json("parallels", "EX001", "-k", 3, "--province", "germania inferior")
    assert {parallel["province"] for parallel in found} == {"Germania inferior"}


def test_predict_reads_both_notations_and_stores_nothing(commands):
    leiden = commands.json("predict", EPITAPH)
    assert leiden["gaps"][0]["hypotheses"][0]["letters"] == "vixit"
    assert len(leiden["parallels"]) == 5
    shown = commands.run("predict", "--notation", "d m iuliae vi?it annos xx coniugi bene mer??ti")
    assert "[x] … [en]" in shown
    assert rows(commands, "SELECT count(*) FROM aeneas.inscription") == [{"count": "37"}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("show", "EX999"), "EX999"),
        (("parallels", "EX001", "--not-before", 200, "--not-after", 100), "later than"),
        (("model", "activate", "nothing"), "no model"),
        (("model", "remove", "compact"), "active model"),
        (("evaluate", "nothing.jsonl"), "No such file"),
        (("stauts",), "stauts"),
    ],
)
def test_a_mistake_gets_one_line(commands, arguments, cause):
    ran = commands.attempt(*arguments)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode != 0
    assert cause in line


@pytest.mark.parametrize("arguments", [("--help",), ("status",), ("show", "EX001"), ("run",)])
def test_light_commands_do_not_load_jax(commands, arguments):
    script = (
        "import atexit, sys; atexit.register(lambda: print('jax' in sys.modules));"
        "from aeneas_db.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    assert subprocess.check_output(command, env=commands.environment).endswith(b"False\n")


def test_a_downloaded_checkpoint_sees_a_photograph(commands, mirror, tmp_path):
    (tmp_path / "published.pkl").write_bytes(Reference.random(SMALL, vision=True).checkpoint)
    PIL.Image.radial_gradient("L").save(commands.folder / "stone.png")
    downloading = Commands(commands.folder, AENEAS_CACHE=str(tmp_path), no_proxy="127.0.0.1")
    downloading.environment["AENEAS_DATABASE_URL"] = commands.environment["AENEAS_DATABASE_URL"]
    downloading.run("model", "add", "aeneas", "--url", f"{mirror}/published.pkl")

    text = "--notation", "d m iuliae secundae vixit annos xx", "--image", "stone.png"
    assert (
        len(commands.json("predict", *text, "--model", "aeneas")["saliency"]["photograph"]) == 28**2
    )
    assert "trained without photographs" in commands.attempt("predict", *text).stderr
    commands.run("model", "remove", "aeneas")


def test_the_views_change_over_to_a_deepmind_checkpoint(commands):
    commands.run("sql", "DELETE FROM aeneas.inscription WHERE identifier !~ 'EX0(02|35|37)'")
    means = "SELECT mean FROM aeneas.dates ORDER BY identifier"
    before = rows(commands, means)
    (commands.folder / "theirs.pkl").write_bytes(Reference.random(SMALL).checkpoint)
    commands.run("model", "add", "theirs.pkl")
    commands.run("model", "activate", "theirs")
    assert commands.json("status")["switch"]["waiting"] == 3
    assert rows(commands, means) == before

    commands.run("run", "--processes", 1)
    after = rows(commands, means)
    assert len(after) == len(before)
    assert after != before
    assert [one["identifier"] for one in commands.json("parallels", "EX002")] == ["EX037"]

    assert "is the active model" in commands.run("model", "activate", "compact")
    commands.run("model", "remove", "theirs")
    assert [model["name"] for model in commands.json("model", "list")] == ["compact"]
    assert rows(commands, means) == before
