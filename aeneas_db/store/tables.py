"""The tables of the schema `aeneas`.

The migrations create and describe them; `alembic check` holds these classes to the result.
"""

from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    REAL,
    BigInteger,
    Column,
    Computed,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, REGCLASS
from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column

SCHEMA = "aeneas"


class Base(DeclarativeBase):
    metadata = MetaData(schema=SCHEMA)
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: DateTime(timezone=True),
        dict[str, Any]: JSONB,
        list[str]: ARRAY(Text),
        list[float]: ARRAY(REAL),
    }


class Original(Base):
    __tablename__ = "original"

    digest: Mapped[bytes] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Image(Base):
    __tablename__ = "image"

    digest: Mapped[bytes] = mapped_column(primary_key=True)
    content: Mapped[bytes]
    media_type: Mapped[str]
    width: Mapped[int]
    height: Mapped[int]
    verdict: Mapped[str]


class Inscription(Base):
    __tablename__ = "inscription"
    __table_args__ = (
        UniqueConstraint("identifier", "source"),
        Index("inscription_source_idx", "source"),
        Index(
            "inscription_province_idx",
            text("lower(province)"),
            postgresql_where="province IS NOT NULL",
        ),
        Index(
            "inscription_photograph_digest_idx",
            "photograph_digest",
            postgresql_where="photograph_digest IS NOT NULL",
        ),
        Index(
            "inscription_words_idx",
            text("aeneas.words_of(leiden, text)"),
            postgresql_using="gin",
            postgresql_where="text IS NOT NULL",
        ),
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(always=True), primary_key=True)
    source: Mapped[str]
    identifier: Mapped[str]
    tm_id: Mapped[int | None] = mapped_column(BigInteger)
    leiden: Mapped[str]
    text: Mapped[str | None]
    province: Mapped[str | None]
    not_before: Mapped[int | None]
    not_after: Mapped[int | None]
    # SQLAlchemy keeps the attribute `metadata` for itself.
    metadata_: Mapped[dict[str, Any]] = mapped_column("metadata", server_default="{}")
    province_wording: Mapped[str | None]
    date_wording: Mapped[str | None]
    cross_references: Mapped[list[str]] = mapped_column(server_default="{}")
    location: Mapped[str | None]
    original_digest: Mapped[bytes | None]
    photograph_digest: Mapped[bytes | None] = mapped_column(
        ForeignKey(Image.digest, ondelete="SET NULL")
    )
    revision: Mapped[int] = mapped_column(server_default="1")


class InscriptionImage(Base):
    __tablename__ = "inscription_image"
    __table_args__ = (Index("inscription_image_image_digest_idx", "image_digest"),)

    inscription_id: Mapped[int] = mapped_column(
        ForeignKey(Inscription.id, ondelete="CASCADE"), primary_key=True
    )
    image_digest: Mapped[bytes] = mapped_column(
        ForeignKey(Image.digest, ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str]
    position: Mapped[int]
    from_folder: Mapped[bool] = mapped_column(server_default="false")


class QueueEntry(Base):
    __tablename__ = "queue"
    __table_args__ = (Index("queue_order_idx", "priority", "available_at", "inscription_id"),)

    inscription_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    available_at: Mapped[datetime] = mapped_column(server_default=func.now())
    priority: Mapped[int] = mapped_column(SmallInteger)
    attempts: Mapped[int] = mapped_column(SmallInteger, server_default="0")
    claim: Mapped[UUID | None]
    cause: Mapped[str | None]


class Model(Base):
    __tablename__ = "model"

    id: Mapped[int] = mapped_column(Identity(always=True), primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str | None] = mapped_column(unique=True)
    description: Mapped[dict[str, Any]]
    dimensions: Mapped[int]
    embedding_mean: Mapped[list[float] | None]
    embedding_deviation: Mapped[list[float] | None]
    indexed_through: Mapped[int] = mapped_column(BigInteger)
    digest: Mapped[bytes]
    content: Mapped[bytes] = mapped_column(deferred=True)


class Corpus(Base):
    __tablename__ = "corpus"

    only_row: Mapped[bool] = mapped_column(primary_key=True, server_default="true")
    version: Mapped[int] = mapped_column(BigInteger, server_default="0")
    refreshed: Mapped[int] = mapped_column(BigInteger, server_default="0")


class Annotation(Base):
    __tablename__ = "annotation"
    __table_args__ = (
        Index("annotation_failed_idx", "model_id", postgresql_where="state = 'failed'"),
    )

    inscription_id: Mapped[int] = mapped_column(
        ForeignKey(Inscription.id, ondelete="CASCADE"), primary_key=True
    )
    model_id: Mapped[int] = mapped_column(
        ForeignKey(Model.id, ondelete="CASCADE"), primary_key=True
    )
    revision: Mapped[int]
    annotated_at: Mapped[datetime] = mapped_column(server_default=func.now())
    state: Mapped[str]
    reason: Mapped[str | None]
    in_training: Mapped[bool] = mapped_column(server_default="false")
    corpus_version: Mapped[int | None] = mapped_column(BigInteger)


class Result(Base):
    """A row that an annotation owns."""

    __abstract__ = True

    inscription_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, sort_order=-1)
    model_id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)

    @declared_attr.directive
    @classmethod
    def __table_args__(cls) -> tuple[ForeignKeyConstraint]:
        owner = [Annotation.inscription_id, Annotation.model_id]
        return (ForeignKeyConstraint(["inscription_id", "model_id"], owner, ondelete="CASCADE"),)


class DateResult(Result):
    __tablename__ = "date_result"

    mean: Mapped[int]
    median: Mapped[int]
    low: Mapped[int]
    high: Mapped[int]
    decades: Mapped[list[float]]


class ProvinceName(Base):
    __tablename__ = "province_name"

    id: Mapped[int] = mapped_column(SmallInteger, Identity(always=True), primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)


class ProvinceResult(Result):
    __tablename__ = "province_result"

    province_ids: Mapped[list[int]] = mapped_column(ARRAY(SmallInteger))
    probabilities: Mapped[list[float]]


class GapResult(Result):
    __tablename__ = "gap_result"

    gap: Mapped[int] = mapped_column(primary_key=True)
    line: Mapped[int]
    length: Mapped[int | None]
    edition_start: Mapped[int]
    edition_length: Mapped[int]
    text_start: Mapped[int]
    text_length: Mapped[int]
    kind: Mapped[str]
    state: Mapped[str]
    reason: Mapped[str | None]
    hypotheses: Mapped[list[str]]
    probabilities: Mapped[list[float]]
    attested_ranks: Mapped[list[int]] = mapped_column(ARRAY(SmallInteger))
    attesting_ids: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))


class CheckResult(Result):
    __tablename__ = "check_result"

    number: Mapped[int] = mapped_column(primary_key=True)
    score: Mapped[float] = mapped_column(REAL)
    line: Mapped[int | None]
    edition_start: Mapped[int | None]
    edition_length: Mapped[int | None]
    text_start: Mapped[int | None]
    text_length: Mapped[int | None]
    kind: Mapped[str]
    editor_reading: Mapped[str]
    suggestion: Mapped[str | None]
    reason: Mapped[str | None]
    attesting_ids: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))


Index("check_result_score_idx", CheckResult.model_id, CheckResult.score)


class SaliencyResult(Result):
    __tablename__ = "saliency_result"

    task: Mapped[str] = mapped_column(primary_key=True)
    weights: Mapped[list[float]]


class Embedding(Result):
    __tablename__ = "embedding"

    number: Mapped[int] = mapped_column(BigInteger)
    embedding: Mapped[list[float]] = mapped_column(HALFVEC)


Index("embedding_number_idx", Embedding.model_id, Embedding.number)


unlinked = Table(
    "unlinked",
    Base.metadata,
    Column("inscription_id", BigInteger, nullable=False),
    Index("unlinked_inscription_id_idx", "inscription_id"),
)


class Fingerprint(Base):
    __tablename__ = "fingerprint"
    __table_args__ = (
        Index(
            "fingerprint_keys_idx",
            "keys",
            postgresql_using="gin",
            postgresql_with={"fastupdate": "off"},
        ),
    )

    inscription_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    source: Mapped[str]
    keys: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))


class LikePair(Base):
    __tablename__ = "like_pair"

    inscription_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    other_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    other_source: Mapped[str]
    evidence: Mapped[str]
    similarity: Mapped[float] = mapped_column(REAL)
    merit: Mapped[float] = mapped_column(REAL)


class Attachment(Base):
    __tablename__ = "attachment"

    id: Mapped[int] = mapped_column(Identity(always=True), primary_key=True)
    source: Mapped[str] = mapped_column(unique=True)
    relation: Mapped[str] = mapped_column(REGCLASS)
    schema_name: Mapped[str]
    table_name: Mapped[str]


class InboxEntry(Base):
    __tablename__ = "inbox"
    __table_args__ = (Index("inbox_row_key_idx", "row_key"),)

    id: Mapped[int] = mapped_column(BigInteger, Identity(always=True), primary_key=True)
    attachment_id: Mapped[int]
    change: Mapped[str]
    fields: Mapped[dict[str, Any]]
    row_key: Mapped[int] = mapped_column(
        BigInteger,
        Computed(
            "hashtextextended(COALESCE(NULLIF(btrim(fields ->> 'identifier'::text), ''::text), "
            "fields::text), attachment_id::bigint)"
        ),
    )


class UnreadRow(Base):
    __tablename__ = "unread_row"

    row_key: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    attachment_id: Mapped[int] = mapped_column(ForeignKey(Attachment.id, ondelete="CASCADE"))
    identifier: Mapped[str | None]
    cause: Mapped[str]


class Decision(Base):
    __tablename__ = "decision"
    __table_args__ = (
        UniqueConstraint("question", "turn"),
        Index("decision_record_idx", "identifier", "source"),
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(always=True), primary_key=True)
    question: Mapped[str]
    turn: Mapped[int]
    source: Mapped[str]
    identifier: Mapped[str]
    leiden: Mapped[str]
    kind: Mapped[str]
    edition_start: Mapped[int | None]
    edition_length: Mapped[int | None]
    editor_reading: Mapped[str]
    model: Mapped[str]
    suggestion: Mapped[str | None]
    decision: Mapped[str]
    reading: Mapped[str | None]
    editor: Mapped[str]
    comment: Mapped[str | None]
    decided_at: Mapped[datetime] = mapped_column(server_default=func.now())


class Threshold(Base):
    __tablename__ = "threshold"

    kind: Mapped[str] = mapped_column(primary_key=True)
    score: Mapped[float] = mapped_column(REAL, server_default="0.5")


class Account(Base):
    __tablename__ = "account"

    name: Mapped[str] = mapped_column(primary_key=True)
    password_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class Session(Base):
    __tablename__ = "session"

    token_digest: Mapped[bytes] = mapped_column(primary_key=True)
    account: Mapped[str] = mapped_column(ForeignKey(Account.name, ondelete="CASCADE"))
    expires_at: Mapped[datetime]


class Worker(Base):
    __tablename__ = "worker"

    id: Mapped[UUID] = mapped_column(primary_key=True)
    host: Mapped[str]
    pid: Mapped[int]
    processes: Mapped[int]
    started_at: Mapped[datetime] = mapped_column(server_default=func.now())
    seen_at: Mapped[datetime] = mapped_column(server_default=func.now())


class Grantee(Base):
    __tablename__ = "grantee"

    name: Mapped[str] = mapped_column(primary_key=True)
    duty: Mapped[str]
