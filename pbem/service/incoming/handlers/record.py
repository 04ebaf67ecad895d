"""record."""

import gzip
from functools import partial

from pbem.files import MEGABYTE
from pbem.orders.requests import Show
from pbem.record import record_bytes
from pbem.service.incoming.handlers.conditions import seated, started
from pbem.service.incoming.handlers.registry import handles
from pbem.service.incoming.reply import Reply
from pbem.service.records.exporting import record_of
from pbem.service.sitting import Draft, Sitting

LARGEST_UNPACKED = 2 * MEGABYTE


@handles("record", seated, started)
def record(reply: Reply, _: Show) -> None:
    # It must reach the head that its own letter shows, so it waits for all that this mail causes.
    reply.draft.once_saved["record"] = partial(_attach, reply.sitting, reply.draft)


def _attach(sitting: Sitting, draft: Draft) -> None:
    game, data = sitting.game, record_bytes(record_of(sitting, public=True))
    name, content_type = f"{game.name}-record.json", "application/json"
    if len(data) > LARGEST_UNPACKED:
        name, content_type, data = f"{name}.gz", "application/gzip", gzip.compress(data, 6, mtime=0)
    draft.files.append((name, content_type, data))
    finished = game.status == "finished"
    draft.tell("your-record", file=name, head=game.head.hex(), events=game.length, over=finished)
