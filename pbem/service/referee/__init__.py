"""The host's rulings, and the evidence for them."""

from pbem.service.referee.keys import replace_keys
from pbem.service.referee.record import record_ruling

__all__ = ["record_ruling", "replace_keys"]
