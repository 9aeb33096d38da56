import io
import tarfile
import zipfile

import numpy as np
import PIL.Image
import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file under the test's folder and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def pack(tmp_path, write):
    """Writes files as a folder, a zip or a tar archive, as the name says, in the order given."""

    def pack(name, files):
        path = tmp_path / name
        files = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
        if name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, content in files.items():
                    archive.writestr(member, content)
        elif ".tar" in name:
            with tarfile.open(path, f"w:{name.partition('.tar')[2].lstrip('.')}") as archive:
                for member, content in files.items():
                    header = tarfile.TarInfo(member)
                    header.size = len(content)
                    archive.addfile(header, io.BytesIO(content))
        else:
            for member, content in files.items():
                write(f"{name}/{member}", content)
        return path

    return pack


@pytest.fixture
def stone():
    """A sharp, grainy picture, wider than it is high."""
    grain = np.random.default_rng(0).integers(0, 256, (30, 47), dtype=np.uint8)
    return PIL.Image.fromarray(grain).resize((141, 90), PIL.Image.Resampling.NEAREST)
