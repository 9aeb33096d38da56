"""The peak memory of a worker with a full-size checkpoint, and what its second start compiles.

PYTHONPATH=tests python benchmarks/full_size_worker.py
"""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import PIL.Image
import psutil
import psycopg

from commands import Commands
from reference import FULL_SIZE, Reference

EPITAPH = "D(is) M(anibus) / Iuliae Secundae / vixit annos XX / coniugi bene merenti fecit / "
EDITIONS = (EPITAPH.replace("vixit", "[---]"), EPITAPH * 4, EPITAPH * 30 + "h(ic) s[..]a")


def peak_megabytes(commands: Commands) -> int:
    """Of the command with all its processes."""
    run, peak = commands.start("run", "stones.csv", "--processes", 1), 0
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = run, *run.children(recursive=True)
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.05)
    assert run.returncode == 0, commands.log.read_text()
    return peak // 10**6


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "full.pkl").write_bytes(Reference.random(FULL_SIZE, vision=True).checkpoint)
        PIL.Image.effect_noise((2000, 1500), 60).save(folder / "stone.jpg")
        rows = (f"{number},{edition},stone.jpg" for number, edition in enumerate(EDITIONS))
        (folder / "stones.csv").write_text("\n".join(["identifier,leiden,image", *rows]))
        compiled = folder / "cache" / "compiled"
        with Commands(folder, AENEAS_HOME=str(folder / "home")) as commands:
            commands.callback(commands.run, "down")
            commands.run("up")
            commands.environment["AENEAS_CACHE"] = str(compiled.parent)
            commands.run("model", "add", "full.pkl")
            commands.run("model", "activate", "full")
            for start in ("first", "second"):
                before, peak = set(compiled.glob("*")), peak_megabytes(commands)
                new = set(compiled.glob("*")) - before
                print(f"{start} start: {peak:,} MB, {len(new)} functions compiled", flush=True)
                with psycopg.connect(commands.run("url").strip()) as db:
                    db.execute("DELETE FROM aeneas.inscription")


if __name__ == "__main__":
    main()
