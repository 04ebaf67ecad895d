"""Reads map files: our own format, Domination's and Conquest's."""

from typing import TYPE_CHECKING

from pbem.lazy import on_first_use

__all__ = ["LoadedMap", "MapReport", "check_map", "load_map", "shipped_maps"]

if TYPE_CHECKING:
    from pbem.maps.loading import LoadedMap, MapReport, check_map, load_map, shipped_maps
else:
    __getattr__ = on_first_use(__name__, dict.fromkeys(__all__, "loading"))
