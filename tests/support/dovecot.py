"""A real Dovecot 2.3 on loopback, with one account."""

import base64
import contextlib
import hmac
import json
import os
import shutil
import signal
import subprocess
import time

from imapclient import IMAPClient

from pbem.settings import Imap
from tests.support.certificates import Certificates
from tests.support.programs import free_port, is_listening, open_folder, require_program, wait_until

TOKEN_KEY = b"signs the tokens of this test server"
CONFIG = """\
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{folder}/mail/Maildir
mail_fsync = never
mail_max_userip_connections = 100
mailbox_idle_check_interval = 1s
first_valid_uid = 1
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
passdb {{
  driver = passwd-file
  mechanisms = plain
  args = {folder}/passwords
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={folder}/mail
}}
namespace inbox {{
  inbox = yes
  mailbox "{junk}" {{
    auto = create
    {junk_flag}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
{extra}
"""
OAUTH2 = """\
introspection_mode = local
local_validation_key_dict = fs:posix:prefix={folder}/keys/
username_attribute = sub
"""


class Dovecot:
    """Use it in a `with`. IMAP over TLS is on `port`, and with STARTTLS on `starttls_port`."""

    def __init__(
        self, username="risk@example.org", password="secret", junk="Junk", flagged=True, idle=True
    ):
        self._program = require_program("dovecot")
        self.username, self.password, self.junk = username, password, junk
        self.port, self.starttls_port = free_port(), free_port()
        self._junk_flag = r"special_use = \Junk" if flagged else ""
        self._extra = "" if idle else "imap_capability = IMAP4rev1"
        self._process = None

    def __enter__(self):
        folder = self.folder = open_folder("dovecot")
        self.certificates = Certificates(folder)
        (folder / "mail").mkdir()
        shutil.chown(folder / "mail", "nobody", "nogroup")
        (folder / "keys/default/HS256").mkdir(parents=True)
        (folder / "keys/default/HS256/default").write_bytes(base64.b64encode(TOKEN_KEY))
        (folder / "oauth2.conf").write_text(OAUTH2.format(folder=folder))
        (folder / "passwords").write_text(f"{self.username}:{{PLAIN}}{self.password}\n", "utf-8")
        config = CONFIG.format(**vars(self), junk_flag=self._junk_flag, extra=self._extra)
        (folder / "dovecot.conf").write_text(config, "utf-8")
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        command = [self._program, "-F", "-c", self.folder / "dovecot.conf"]
        self._process = subprocess.Popen(command, start_new_session=True)
        wait_until(lambda: self._process.poll() is not None or is_listening(self.port))
        assert self._process.poll() is None, self.log()

    def stop(self):
        """Stop, and so cut every connection. The mail stays."""
        if self._process:
            # The whole group, since the master would leave open sessions running.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait(20)
            self._process = None
            wait_until(lambda: not is_listening(self.port), explain=self.log)

    def restart(self):
        self.stop()
        self.start()

    def settings(self, **changes):
        """The [imap] settings that reach this server."""
        values = {
            "host": "127.0.0.1",
            "port": self.starttls_port if changes.get("security", "tls") != "tls" else self.port,
            "username": self.username,
            "password": self.password,
            "ca_file": self.certificates.ca_file,
        }
        return Imap(**values | changes)

    @contextlib.contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.starttls_port, ssl=False, timeout=30) as client:
            client.plain_login(self.username, self.password)
            yield client

    def deliver(self, raw, folder="INBOX", sender=None, recipient=None):
        """Add a mail, with the headers that a delivering server makes of the envelope, if given."""
        if recipient is not None:
            raw = f"Delivered-To: {recipient}\r\n".encode() + raw
        if sender is not None:
            raw = f"Return-Path: <{sender}>\r\n".encode() + raw
        with self.client() as client:
            client.append(folder, raw)

    def seen(self, folder="INBOX"):
        """For each mail in the folder, oldest first, whether it is marked as read."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            return [b"\\Seen" in flags for flags in client.get_flags(client.search()).values()]

    def change_uidvalidity(self):
        """Restart without the inbox's UID list, as after a restore: its mail is numbered anew."""
        self.stop()
        maildir = self.folder / "mail/Maildir"
        for file in [*maildir.glob("dovecot*index*"), maildir / "dovecot-uidlist"]:
            file.unlink(missing_ok=True)
        self.start()

    def token(self, lifetime=3600):
        """An access token for XOAUTH2: a JWT whose signature and expiry Dovecot checks itself."""

        def encode(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=")

        now = int(time.time())
        claims = {"sub": self.username, "iat": now - 600, "nbf": now - 600, "exp": now + lifetime}
        parts = ({"alg": "HS256", "typ": "JWT"}, claims)
        signed = b".".join(encode(json.dumps(part).encode()) for part in parts)
        return (signed + b"." + encode(hmac.digest(TOKEN_KEY, signed, "sha256"))).decode()

    def log(self):
        file = self.folder / "log"
        return file.read_text() if file.exists() else ""
