"""What can be checked without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from pbem.settings import load_settings

TOP = Path(__file__).parents[2]
FOLDER = TOP / "deploy" / "docker"


def test_the_image_gets_all_that_the_wheel_needs_and_nothing_else():
    lines = re.findall(r"^COPY (?!--from)(.*)", (FOLDER / "Dockerfile").read_text(), re.M)
    copied = {name for line in lines for name in line.split()[:-1]}
    assert copied == set(re.findall(r"^!(.*)", (TOP / ".dockerignore").read_text(), re.M))
    assert all((TOP / name).exists() for name in copied)
    project = tomllib.loads((TOP / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {*wheel["packages"], *wheel["force-include"], project["project"]["readme"]} <= copied


def test_compose_accepts_the_file_and_pbem_its_variables(tmp_path):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"]).returncode:
        pytest.skip("Docker Compose is not installed")

    def config(**variables):
        command = [*compose, "--env-file", os.devnull, "config", "--format", "json"]
        environment = {"PATH": os.environ["PATH"]} | variables
        return subprocess.run(command, cwd=FOLDER, env=environment, capture_output=True, text=True)

    assert "put POSTGRES_PASSWORD in .env" in config().stderr
    services = json.loads(config(POSTGRES_PASSWORD="sesame").stdout)["services"]
    assert "ports" not in services["database"]
    (tmp_path / "pbem.toml").write_text('address = "risk@example.org"\nrelay.host = "relay.test"')
    settings = load_settings(tmp_path / "pbem.toml", services["pbem"]["environment"])
    assert settings.database == "postgresql://pbem@database/pbem"
