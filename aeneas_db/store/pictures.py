"""Reading stored images."""

from dataclasses import dataclass

from sqlalchemy import Connection, text


@dataclass(frozen=True, slots=True)
class Picture:
    digest: str  # in hexadecimal
    name: str | None
    width: int
    height: int
    seen: bool  # the one that the model is shown


def of_record(db: Connection, inscription_id: int) -> list[Picture]:
    """The one that the model is shown comes first."""
    query = text("""
        SELECT encode(digest, 'hex'), linked.name, width, height,
            digest IS NOT DISTINCT FROM photograph_digest AS seen
        FROM aeneas.inscription i
        JOIN aeneas.image ON digest = ANY (photograph_digest || ARRAY(
            SELECT image_digest FROM aeneas.inscription_image WHERE inscription_id = :id
        ))
        LEFT JOIN aeneas.inscription_image linked ON inscription_id = :id AND image_digest = digest
        WHERE i.id = :id
        ORDER BY seen DESC, linked.position
    """)
    return [Picture(*row) for row in db.execute(query, {"id": inscription_id})]


def content(db: Connection, digest: str) -> bytes | None:
    query = text("SELECT content FROM aeneas.image WHERE digest = decode(:digest, 'hex')")
    found: bytes | None = db.scalar(query, {"digest": digest})
    return found
