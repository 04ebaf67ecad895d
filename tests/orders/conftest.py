from pathlib import Path

import pytest
from jinja2 import Environment, FileSystemLoader, StrictUndefined


@pytest.fixture(scope="session")
def explain():
    folder = Path(__file__).parents[2] / "templates"
    templates = Environment(loader=FileSystemLoader(folder), undefined=StrictUndefined)
    return lambda name, *args: " ".join(templates.get_template(name).module.explain(*args).split())
