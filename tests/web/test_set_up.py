"""init and doctor with a [web] table, and the shipped proxy example under a real nginx."""

import http.client
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from pbem.cli import main
from pbem.daemon.doctor.web import check_web
from pbem.settings import Web, load_settings
from tests.support.certificates import Certificates
from tests.support.programs import free_port, is_listening, require_program, wait_until
from tests.support.sink import Sink
from tests.support.site import serving

EXAMPLE = Path(__file__).parents[2] / "deploy" / "proxy" / "nginx.conf"


def faults(**settings):
    return [found.detail for found in check_web(Web(**settings)) if found.status != "ok"]


def test_init_writes_the_table(tmp_path, capsys):
    path = tmp_path / "pbem.toml"
    init = ["--config", str(path), "init", "--address", "risk@example.org", "--web-url"]
    for url, words in [("risk.example.org", "Write the"), ("https://example.org/risk", "the path")]:
        assert main([*init, url]) == 1 and words in capsys.readouterr().err
    assert main([*init, "https://risk.example.org/"]) == 0
    web = load_settings(path).web
    assert (web.url, web.port, str(web.proxies[0])) == (
        "https://risk.example.org",
        8080,
        "127.0.0.1/32",
    )


def test_the_doctor_warns_of_plain_text_and_finds_a_taken_port():
    port = free_port()
    assert faults(url=f"http://127.0.0.1:{port}", port=port) == []
    assert "unencrypted" in faults(url="http://risk.example.org", port=port)[0]
    assert "share one limit" in faults(url="https://risk.example.org", port=port)[0]
    with Sink() as sink:
        assert "cannot be used" in faults(url="http://127.0.0.1", port=sink.port)[0]


def test_the_doctor_tries_the_players_address(site):
    assert faults(url=site.url, port=site.port) == []
    assert "refused" in faults(url=f"http://127.0.0.1:{free_port()}", port=site.port)[0]


@contextmanager
def nginx(folder, certificates, port, pbem_port):
    text = EXAMPLE.read_text()
    for shipped, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        ":8080": f":{pbem_port}",
        "/etc/letsencrypt/live/risk.example.org/fullchain.pem": str(certificates.certificate),
        "/etc/letsencrypt/live/risk.example.org/privkey.pem": str(certificates.key),
    }.items():
        assert shipped in text
        text = text.replace(shipped, ours)
    main_part = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main_part} http {{ {text} }}")
    command = [require_program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield
        finally:
            process.terminate()


@pytest.mark.slow
def test_the_proxy_example_serves_the_page_over_tls(world, tmp_path):
    certificates, port = Certificates(tmp_path), free_port()
    url = f"https://127.0.0.1:{port}"
    with serving(world, url=url) as site, nginx(tmp_path, certificates, port, site.port):
        context = ssl.create_default_context(cafile=certificates.ca_file)
        connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
        connection.request("POST", "/sign-in", "", {"Origin": url})
        response = connection.getresponse()
        assert b"Look in your mail" in response.read()
        assert response.headers["Strict-Transport-Security"]
        connection.close()
