import re
from pathlib import Path

import aeneas_db


def test_no_group_is_repeated_possessively():
    """Python 3.11.0 to 3.11.4, Debian 12's among them, match those wrongly."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+")
    sources = Path(aeneas_db.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if possessive.search(path.read_text())] == []
