"""Reads map files: our own format, Domination's and Conquest's."""

from pbem.maps.loading import LoadedMap, MapReport, check_map, load_map, shipped_maps

__all__ = ["LoadedMap", "MapReport", "check_map", "load_map", "shipped_maps"]
