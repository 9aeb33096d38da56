"""Changes and files for the tests of writing."""

from datetime import UTC, datetime

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.writing.changes import Change, ChangeKind

DAY = datetime(2024, 5, 6, tzinfo=UTC)
GAP = '<gap reason="lost" extent="unknown" unit="character"/>'


def change(leiden, old, reading, *, nth=0, author="reviewer", **details):
    """A change to the supplement, or with - or # the gap, that reads `old`."""
    text = read_leiden(leiden)
    kind = ChangeKind.RESTORATION if old[0].isalpha() else ChangeKind.GAP
    runs = [
        r for r in (*text.supplements, *text.lacunae) if text.characters[r.start : r.end] == old
    ]
    place = runs[nth].place
    return Change(kind, reading, old, author, DAY, place.start, place.end, **details)


def tei(edition, *, identifier="T1", authority="Stones", origin="", revisions="", comment=""):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><publicationStmt><authority>{authority}</authority>
      <idno type = 'filename' >{identifier}</idno></publicationStmt>
      <sourceDesc><p>Mus&#xE9;e café <![CDATA[<ab>]]></p><origin>{origin}</origin></sourceDesc>
    </fileDesc>{revisions}
  </teiHeader>
  <text><body>{comment}<div type="edition"><ab>{edition}</ab></div></body></text>
</TEI>
"""


def lost(markup):
    return f'<supplied reason="lost">{markup}</supplied>'


def accepted(markup):
    return f'<supplied reason="lost" resp="#editor-reviewer" cert="high">{markup}</supplied>'
