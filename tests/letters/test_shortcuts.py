from types import SimpleNamespace

import pytest
from jinja2 import Environment, StrictUndefined, UndefinedError
from markupsafe import Markup

from pbem.letters.shortcuts import quicken

VALUES = {
    "texts": ["plain", "a&b", "<", ">", '"', "'", Markup("<b>"), 7, True, None, 1.5, ["<"]],
    "row": {"name": "<Ada>", "next": SimpleNamespace(name="Bob", nothing=None)},
    "rows": [{"seat": 1}, {"seat": None}, {"seat": 2}],
}


def rendered(source, quick):
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    if quick:
        quicken(environment)
    try:
        return environment.from_string(source).render(VALUES)
    except UndefinedError as error:
        return error.message


@pytest.mark.parametrize(
    "source",
    [
        "{% for text in texts %}{{ text }} {{ text ~ '<' }} {{ text|e|e }}{% endfor %}",
        "{% set kept %}{{ row.name }}{% endset %}{{ kept }} {{ kept is escaped }}",
        "{% filter upper %}{{ row.name }}{% endfilter %}",
        "{{ row.next.name.replace(row.next.name, row.name) }} {{ row.next.nothing }}",
        "{{ row.missing is defined }} {{ row.next.missing|default('none') }}",
        "{{ row.next.missing }}",
        "{{ row.missing.deeper }}",
        "{% macro m(a, b=row.name) %}<i>{{ a }}{{ b }}</i>{% endmacro %}"
        "{% for r in rows if r.seat %}{{ m(r.seat) }}{{ m('<', b=loop.index) }}{% endfor %}",
        "{% macro m() %}{{ caller() }}{% endmacro %}{% call m() %}{{ row.name }}{% endcall %}",
        "{{ rows|selectattr('seat', 'number')|rejectattr('seat', 'in', [2])|list }}",
        "{{ texts|select('string')|select('in', seq='<>')|list }}",
    ],
)
def test_a_template_gives_what_plain_jinja_gives(source):
    assert rendered(source, quick=True) == rendered(source, quick=False) != ""
