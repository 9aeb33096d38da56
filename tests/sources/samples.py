"""Small inputs for the readers, and their results sorted by kind."""

import io
from dataclasses import replace

from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Illustration, OriginalPart, Record, Refusal


class Read:
    def __init__(self, *paths, **options):
        self.items = list(read_paths(paths, **options))
        self.records, self.refusals, self.parts, self.illustrations = (
            [item for item in self.items if isinstance(item, kind)]
            for kind in (Record, Refusal, OriginalPart, Illustration)
        )
        self.identifiers = [record.identifier for record in self.records]
        self.contents = [replace(r, location="", original_digest=None) for r in self.records]

    @property
    def record(self):
        assert self.refusals == []
        (record,) = self.records
        return record

    @property
    def cause(self):
        (refusal,) = self.refusals
        return refusal.cause


def epidoc(identifier="A1", *, authority="", image=None):
    facsimile = f'<facsimile><graphic url="{image}"/></facsimile>' if image else ""
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
      <publicationStmt>
        <authority>{authority}</authority><idno type="localID">{identifier}</idno>
      </publicationStmt>
      <sourceDesc><msDesc><history><origin>
        <origPlace><placeName type="province">Upper Germany</placeName></origPlace>
        <origDate notBefore="0101" notAfter="0200">2nd century</origDate>
      </origin></history></msDesc></sourceDesc>
    </fileDesc></teiHeader>{facsimile}
    <text><body><div type="edition"><ab>Silvano sacrum</ab></div></body></text></TEI>"""


def saved(image, kind="PNG", **options):
    content = io.BytesIO()
    image.save(content, kind, **options)
    return content.getvalue()
