"""How much an import will read. Each limit is far above what the public corpora hold."""

from aeneas_db.errors import AeneasError

MB = 1024 * 1024

MAX_XML_BYTES = 64 * MB  # a document is parsed whole
MAX_TABLE_BYTES = 4096 * MB
MAX_ROW_LENGTH = 4_000_000  # characters; room for a long edition in EpiDoc markup
MAX_JSON_DEPTH = 50
MAX_IDENTIFIER_LENGTH = 200  # it is part of an index key
MAX_IMAGE_BYTES = 128 * MB
MAX_IMAGE_PIXELS = 80_000_000
MAX_RECORD_IMAGE_BYTES = 256 * MB

MAX_EXPANSION = 200  # EDH's export, in a .tar.xz, expands about 35 times
FREE_EXPANSION_BYTES = 256 * MB  # a small archive may reach this, whatever its ratio
MAX_TAR_HEADER_BYTES = MB  # a long name or extended attributes, which are read whole


def check_size(size: int, limit: int) -> None:
    if size == 0:
        raise AeneasError("the file is empty")
    if size > limit:
        raise AeneasError(f"the file is larger than the limit of {limit // MB} MB for its kind")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise AeneasError(
            f"it expands to more than {MAX_EXPANSION} times its size, which is the limit"
        )
