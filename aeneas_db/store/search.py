"""Finding records: by name, by words, or because they failed."""

from dataclasses import dataclass

from sqlalchemy import Connection, text


@dataclass(frozen=True, slots=True)
class Match:
    source: str
    identifier: str
    leiden: str
    province: str | None
    not_before: int | None
    not_after: int | None


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    identifier: str
    reason: str | None


_MATCH = (
    "SELECT source, identifier, leiden, province, not_before, not_after FROM aeneas.inscription"
)


def by_identifier(db: Connection, identifier: str) -> list[Match]:
    """The records of any source with this identifier, as typed or in capitals."""
    query = text(f"{_MATCH} WHERE identifier IN (:name, upper(:name)) ORDER BY source")
    return [Match(*row) for row in db.execute(query, {"name": identifier.strip()})]


def by_words(db: Connection, words: str, limit: int, offset: int = 0) -> list[Match]:
    """The records that have all the words; one that ends in * is the start of a word.

    They come in the order of storage: to sort them would be to read every match.
    """
    parse = text("""
        SELECT string_agg(
            concat(quote_literal(lexeme), CASE WHEN word LIKE '%*' THEN ':*' END), ' & '
        )
        FROM unnest(CAST(:words AS text[])) word, unnest(aeneas.words_of(word, ''))
    """)
    if not (wanted := db.scalar(parse, {"words": words.split()})):
        return []
    # Under a LIMIT the planner would scan the table in hope, parsing every edition on its way.
    db.execute(text("SET LOCAL enable_seqscan = off"))
    query = text(f"""
        {_MATCH}
        WHERE text IS NOT NULL AND aeneas.words_of(leiden, text) @@ CAST(:wanted AS tsquery)
        LIMIT :limit OFFSET :offset
    """)
    rows = db.execute(query, {"wanted": wanted, "limit": limit, "offset": offset}).all()
    db.execute(text("SET LOCAL enable_seqscan TO DEFAULT"))
    return [Match(*row) for row in rows]


def sources(db: Connection) -> list[str]:
    """Found by skipping through the index, one step for each."""
    query = text("""
        WITH RECURSIVE found (source) AS (
            SELECT min(source) FROM aeneas.inscription
            UNION ALL
            SELECT (SELECT min(source) FROM aeneas.inscription WHERE source > found.source)
            FROM found WHERE source IS NOT NULL
        )
        SELECT source FROM found WHERE source IS NOT NULL
    """)
    return list(db.scalars(query))


def failures(db: Connection, limit: int) -> list[Failure]:
    query = text("""
        SELECT source, identifier, reason FROM aeneas.current_annotation
        WHERE state = 'failed' AND role IS NOT NULL ORDER BY source, identifier LIMIT :limit
    """)
    return [Failure(*row) for row in db.execute(query, {"limit": limit})]
