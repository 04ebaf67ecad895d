"""A real Postfix on loopback, set up by the script in deploy/postfix."""

import os
import shutil
import smtplib
import subprocess
from pathlib import Path

from tests.support.programs import free_port, is_listening, open_folder, require_program, wait_until

CONFIGURE = Path(__file__).parents[2] / "deploy" / "postfix" / "configure.sh"
MAIN = """\
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = postfix.test
mydestination =
mynetworks = 127.0.0.0/8
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
alias_maps =
alias_database =
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
smtpd_peername_lookup = no
in_flow_delay = 0
default_transport = error:nothing leaves this machine
relay_transport = error:nothing leaves this machine
local_transport = error:nothing leaves this machine
"""
MASTER = """\
127.0.0.1:{port} inet n - n - - smtpd
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
lmtp unix - - n - - lmtp
showq unix n - n - - showq
error unix - - n - - error
retry unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


def configure(folder, *arguments):
    """Run the script on the Postfix settings in this folder."""
    path = f"{Path(require_program('postfix')).parent}:{os.environ['PATH']}"
    os.utime(folder / "main.cf", (0, 0))  # or postconf waits for it to settle
    environment = {"MAIL_CONFIG": str(folder), "PATH": path}
    done = subprocess.run([CONFIGURE, *arguments], env=environment, capture_output=True, text=True)
    os.utime(folder / "main.cf", (0, 0))
    return done


class Postfix:
    """Use it in a `with`. It takes SMTP on `port`, from players and from pbem alike.

    Mail for `address` and its plus-addresses goes by LMTP to `lmtp_port`, and mail for
    `players_domain` by SMTP to `sink_port`. `settings` are what the host had in main.cf before.
    """

    def __init__(
        self,
        lmtp_port,
        sink_port,
        address="risk@example.org",
        players_domain="players.test",
        settings="",
    ):
        self._program = require_program("postfix")
        self.port = free_port()
        self._arguments = address, str(lmtp_port)
        route = f"{players_domain}=smtp:[127.0.0.1]:{sink_port}"
        self._settings = f"transport_maps = inline:{{ {route} }}\n{settings}\n"

    def __enter__(self):
        self.folder = open_folder("postfix")
        for name in ("etc", "queue", "data"):
            (self.folder / name).mkdir()
        shutil.chown(self.folder / "data", "postfix")
        (self.folder / "etc/main.cf").write_text(MAIN.format(folder=self.folder) + self._settings)
        (self.folder / "etc/master.cf").write_text(MASTER.format(port=self.port))
        try:
            done = configure(self.folder / "etc", *self._arguments)
            assert done.returncode == 0, done.stderr
            assert self._run("start") == 0, self.log()
            wait_until(lambda: is_listening(self.port), explain=self.log)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self._run("abort")
        wait_until(lambda: not is_listening(self.port), explain=self.log)
        shutil.rmtree(self.folder, ignore_errors=True)

    def send(self, sender, recipient, raw):
        with smtplib.SMTP("127.0.0.1", self.port, "players.test", timeout=30) as client:
            client.sendmail(sender, [recipient], raw)

    def flush(self):
        """Try deferred mail again now."""
        assert self._run("flush") == 0, self.log()

    def log(self):
        file = self.folder / "log"
        return file.read_text() if file.exists() else ""

    def _run(self, command):
        return subprocess.run([self._program, "-c", self.folder / "etc", command]).returncode
