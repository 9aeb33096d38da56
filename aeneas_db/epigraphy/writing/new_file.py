"""An EpiDoc file for a record that came as Leiden."""

from dataclasses import dataclass

from aeneas_db.epigraphy.dates import Years
from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.writing.changes import lettering
from aeneas_db.epigraphy.writing.header import year_attributes
from aeneas_db.epigraphy.writing.markup import markup_of
from aeneas_db.epigraphy.writing.source import as_text, new_element
from aeneas_db.errors import AeneasError

_FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>{identifier}</title></titleStmt>
      <publicationStmt>
        <authority>{authority}</authority>
        <idno type="filename">{identifier}</idno>{numbers}
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository/></msIdentifier>
          <history>
            <origin>{origin}</origin>
          </history>
        </msDesc>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <div type="edition" xml:space="preserve">{edition}
      </div>
      <div type="apparatus"><p>As catalogued: {leiden}</p></div>
    </body>
  </text>
</TEI>
"""


@dataclass(frozen=True, slots=True)
class Description:
    authority: str
    identifier: str
    tm_id: int | None = None
    province: str | None = None
    years: Years = (None, None)
    date_wording: str | None = None


def new_epidoc(leiden: str, description: Description) -> bytes:
    """A file that reads back with the same letters, supplements and losses."""
    text = read_leiden(leiden)
    tm_id = description.tm_id
    content = _FILE.format(
        identifier=as_text(description.identifier),
        authority=as_text(description.authority),
        numbers=f'\n        <idno type="TM">{tm_id}</idno>' if tm_id else "",
        origin=_origin(description),
        edition=_edition(markup_of(leiden, text)),
        leiden=as_text(leiden),
    ).encode()
    if lettering(read_leiden(read_epidoc(content)[0].leiden or "")) != lettering(text):
        raise AeneasError("its edition would not read back the same from EpiDoc")
    return content


def _origin(description: Description) -> str:
    markup = ""
    if description.province:
        place = new_element("placeName", as_text(description.province), {"type": "province"})
        markup += new_element("origPlace", place)
    if description.date_wording or description.years != (None, None):
        wording = as_text(description.date_wording or "")
        markup += new_element("origDate", wording, year_attributes(description.years))
    return markup


def _edition(parts: list[list[str]]) -> str:
    blocks = [
        new_element("ab", "".join(f"\n          {line}" for line in lines) + "\n        ")
        for lines in parts
    ]
    if len(blocks) > 1:
        blocks = [
            new_element("div", block, {"type": "textpart", "n": str(number)})
            for number, block in enumerate(blocks, 1)
        ]
    return "".join(f"\n        {block}" for block in blocks)
