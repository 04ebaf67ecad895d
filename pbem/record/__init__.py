"""A game's record as a file. Reading and checking one needs no settings and no database."""

from typing import TYPE_CHECKING

from pbem.lazy import on_first_use

__all__ = ["Record", "SeenRecord", "check_record", "read_record", "record_bytes"]

_MODULES = {
    "Record": "format",
    "SeenRecord": "format",
    "check_record": "checking",
    "read_record": "file",
    "record_bytes": "file",
}

if TYPE_CHECKING:
    from pbem.record.checking import check_record
    from pbem.record.file import read_record, record_bytes
    from pbem.record.format import Record, SeenRecord
else:
    __getattr__ = on_first_use(__name__, _MODULES)
