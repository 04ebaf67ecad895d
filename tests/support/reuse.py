"""Lets the tests in one process share work that a real server does only once.

Each test opens a new database and creates a game, so it would otherwise spend a third of its time
on compiling the same SQL and templates and reading the same map. Child processes share nothing.
"""

import functools
import gc

from jinja2 import BytecodeCache
from sqlalchemy import Engine, event

from pbem.letters import templates
from pbem.maps import loading, shipped_maps


class _Statements(dict):
    """SQLAlchemy keys a compiled statement by its engine's own dialect object, and this by name."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def share_compiled_sql():
    statements = _Statements()

    @event.listens_for(Engine, "engine_connect")
    def use_shared_statements(connection):
        connection.execution_options(compiled_cache=statements)


class _CompiledTemplates(BytecodeCache):
    """Keyed by the source too, since tests write different templates to one path."""

    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code


def share_compiled_templates():
    """A host's folder of templates otherwise has all the shipped ones compiled again."""
    templates.Environment = functools.partial(
        templates.Environment, bytecode_cache=_CompiledTemplates()
    )


def share_shipped_maps():
    check, names = loading.check_map, shipped_maps()
    check_once = functools.cache(check)

    def check_map(name, *others, **named):
        return check_once(name) if name in names else check(name, *others, **named)

    loading.check_map = check_map


def collect_garbage_less():
    """What has been imported stays for good, so the collector need not keep going over it."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
