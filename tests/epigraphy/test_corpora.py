import tarfile
from itertools import islice

import pytest

from aeneas_db.epigraphy.epidoc import is_epidoc, read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.errors import AeneasError


def test_the_start_of_edh_is_understood(corpora):
    with tarfile.open(corpora / "edh.tar.xz", "r|xz") as archive:
        files = (archive.extractfile(member).read() for member in archive if member.isfile())
        documents = [read_epidoc(content)[0] for content in islice(filter(None, files), 500)]
    assert all(document.identifier.startswith("HD") and document.places for document in documents)
    assert not any(is_epidoc(document.leiden) for document in documents)
    assert sum(bool(read_leiden(document.leiden).problems) for document in documents) <= 2


def test_the_samples_of_edr(corpora):
    folder = corpora / "samples" / "edr"
    with pytest.raises(AeneasError, match="malformed XML"):
        read_epidoc((folder / "aEDR188615.xml").read_bytes())
    for path in set(folder.glob("*.xml")) - {folder / "aEDR188615.xml"}:
        (document,) = read_epidoc(path.read_bytes())
        assert document.identifier == path.stem[1:]
        assert document.problems == read_leiden(document.leiden).problems == ()
