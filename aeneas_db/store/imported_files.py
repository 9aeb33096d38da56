"""The files behind records: originals and images, each stored once."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, text

from aeneas_db.sources.records import Illustration, Image, OriginalPart
from aeneas_db.store.bulk import copy_rows
from aeneas_db.store.loading import Name

# Several times quicker than the default method, where the server has it.
_PREFER_LZ4 = text("""
    SELECT set_config(name, 'lz4', true) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)
""")
_OWN_IMAGES = text("""
    SELECT id, ARRAY(
        SELECT image_digest FROM aeneas.inscription_image
        WHERE inscription_id = id AND NOT from_folder ORDER BY position
    )
    FROM aeneas.inscription WHERE source = :source AND identifier = :identifier
""")
_DROP_OWN_IMAGES = text(
    "DELETE FROM aeneas.inscription_image WHERE inscription_id = :id AND NOT from_folder"
)
_DROP_NAMESAKE = text("""
    DELETE FROM aeneas.inscription_image
    WHERE inscription_id = :id AND from_folder AND name = :name AND image_digest <> :digest
""")
_LINK = text("""
    INSERT INTO aeneas.inscription_image AS old
        (inscription_id, image_digest, name, position, from_folder)
    VALUES (:id, :digest, :name, :position, :from_folder)
    ON CONFLICT (inscription_id, image_digest) DO UPDATE
    SET name = excluded.name, position = excluded.position, from_folder = false
    WHERE NOT excluded.from_folder
""")
_NAMED = text("""
    SELECT wanted, i.id, i.source, i.identifier
    FROM unnest(CAST(:identifiers AS text[])) wanted
    JOIN aeneas.inscription i ON lower(i.identifier) = lower(wanted)
""")
_CHOOSE_PHOTOGRAPHS = text("""
    UPDATE aeneas.inscription i SET photograph_digest = (
        SELECT digest FROM aeneas.inscription_image link
        JOIN aeneas.image ON digest = link.image_digest
        WHERE link.inscription_id = i.id AND verdict = 'photograph'
        ORDER BY link.position, link.name COLLATE "C", digest LIMIT 1
    )
    WHERE id = ANY (:ids)
""")
_FOLDER_POSITION = 2**31 - 1  # after a record's own images, and then by name


def store_originals(db: Connection, parts: Sequence[OriginalPart]) -> None:
    missing = {(part.digest, part.number): part.content for part in parts}
    for digest, number in db.execute(
        text("SELECT digest, number FROM aeneas.original WHERE digest = ANY (:digests)"),
        {"digests": list({part.digest for part in parts})},
    ):
        missing.pop((digest, number), None)
    db.execute(_PREFER_LZ4)
    rows = ((*key, content) for key, content in missing.items())
    copy_rows(db, "aeneas.original (digest, number, content)", rows, ("bytea", "int4", "bytea"))


def store_own_images(db: Connection, images: Mapping[Name, Sequence[Image]]) -> set[Name]:
    """Replace the images that records link to, and return the records for which they changed."""
    changed = {}
    for (source, identifier), own in images.items():
        id, old = db.execute(_OWN_IMAGES, {"source": source, "identifier": identifier}).one()
        names = {_store_image(db, image): image.name for image in own}
        if list(names) != old:
            db.execute(_DROP_OWN_IMAGES, {"id": id})
            for position, (digest, name) in enumerate(names.items()):
                link = {"id": id, "digest": digest, "name": name, "position": position}
                db.execute(_LINK, link | {"from_folder": False})
            changed[source, identifier] = id
    if changed:
        db.execute(_CHOOSE_PHOTOGRAPHS, {"ids": list(changed.values())})
    return set(changed)


def store_illustrations(
    db: Connection, illustrations: Sequence[Illustration], preferred_sources: Collection[str]
) -> list[Illustration]:
    """Give images to the records that they are named after; return those that name none."""
    if not illustrations:
        return []
    identifiers = {name for illustration in illustrations for name in illustration.identifiers}
    named: dict[str, dict[tuple[bool, bool], list[int]]] = {}
    for wanted, id, source, identifier in db.execute(_NAMED, {"identifiers": list(identifiers)}):
        fit = source in preferred_sources, identifier == wanted
        named.setdefault(wanted, {}).setdefault(fit, []).append(id)

    strays, illustrated = [], []
    for illustration in illustrations:
        by_fit = next(filter(None, map(named.get, illustration.identifiers)), None)
        if by_fit is None:
            strays.append(illustration)
            continue
        digest = _store_image(db, illustration.image)
        for id in by_fit[max(by_fit)]:
            link = {"id": id, "digest": digest, "name": illustration.image.name}
            db.execute(_DROP_NAMESAKE, link)
            db.execute(_LINK, link | {"position": _FOLDER_POSITION, "from_folder": True})
            illustrated.append(id)
    db.execute(_CHOOSE_PHOTOGRAPHS, {"ids": illustrated})
    return strays


def free_unused(db: Connection) -> None:
    db.execute(
        text("""
            DELETE FROM aeneas.original
            WHERE NOT EXISTS (SELECT FROM aeneas.inscription WHERE original_digest = digest);
            DELETE FROM aeneas.image
            WHERE NOT EXISTS (SELECT FROM aeneas.inscription_image WHERE image_digest = digest)
                AND NOT EXISTS (SELECT FROM aeneas.inscription WHERE photograph_digest = digest)
        """)
    )


def _store_image(db: Connection, image: Image) -> bytes:
    digest = hashlib.sha256(image.content).digest()
    if not db.scalar(text("SELECT true FROM aeneas.image WHERE digest = :d"), {"d": digest}):
        copy_rows(
            db,
            "aeneas.image (digest, content, media_type, width, height, verdict)",
            [(digest, image.content, image.media_type, image.width, image.height, image.verdict)],
            ("bytea", "bytea", "text", "int4", "int4", "text"),
        )
    return digest
