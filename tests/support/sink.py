"""A real SMTP relay on loopback that keeps what it is given, and can be made to misbehave."""

import asyncio
import base64
import threading
from typing import NamedTuple

from aiosmtpd.smtp import SMTP, AuthResult

from pbem.settings import Relay

DROP = "drop"  # cut the line without a reply
STALL = "stall"  # give no reply until `release()`, then carry on
KEEP_AND_DROP = "keep and drop"  # at DATA: keep the message, then cut the line before the 250


class Message(NamedTuple):
    sender: str
    recipient: str
    raw: bytes


class Sink:
    """Use it in a `with`. `messages` is a list of (sender, recipient, raw).

    `hook`, if set, is called in the sink's thread as `hook(stage, address)`: at "MAIL" with the
    sender, at "RCPT" and after "DATA" with the recipient. It returns None to accept, a reply such
    as "550 5.1.1 No such user" to refuse, or DROP, STALL or KEEP_AND_DROP.

    `security` other than "none" needs `certificates`. With `login=(username, secret)` the sink
    demands that password, or that XOAUTH2 token.
    """

    def __init__(self, *, port=0, security="none", certificates=None, login=None, hook=None):
        self.port = port
        self.security = security
        self.certificates = certificates
        self.login = login
        self.hook = hook
        self.smtputf8 = False
        self.messages = []
        self.connections = 0
        self.logins = []
        self._changed = threading.Condition()
        self._thread = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def settings(self, **changes):
        """The [relay] settings that reach this sink."""
        values = {"host": "127.0.0.1", "port": self.port, "security": self.security}
        if self.certificates:
            values["ca_file"] = self.certificates.ca_file
        if self.login:
            values |= {"username": self.login[0], "password": self.login[1]}
        return Relay(**values | changes)

    def start(self):
        """Listen; after a `stop()`, on the same port as before."""
        self._loop = asyncio.new_event_loop()
        self._open = set()
        self._released = asyncio.Event()
        self._tls = self.certificates.server_context() if self.certificates else None
        self._thread = threading.Thread(target=self._loop.run_forever, name="sink", daemon=True)
        self._thread.start()
        tls = self._tls if self.security == "tls" else None
        listen = self._loop.create_server(self._connect, "127.0.0.1", self.port, ssl=tls)
        self._server = asyncio.run_coroutine_threadsafe(listen, self._loop).result(10)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    def stop(self):
        """Stop listening and cut every connection. `messages` stays."""
        if self._thread:
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result(10)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._thread = None

    def restart(self):
        self.stop()
        self.start()

    def release(self):
        """Let every command that is stalled now go on."""

        def release():
            self._released.set()
            self._released = asyncio.Event()

        self._loop.call_soon_threadsafe(release)

    def wait_for(self, predicate, timeout=10):
        """Wait until `predicate(messages)` is true, and return its value."""
        with self._changed:
            found = self._changed.wait_for(lambda: predicate(self.messages), timeout)
        assert found, f"gave up after {timeout} s, with {len(self.messages)} messages in the sink"
        return found

    async def _shut_down(self):
        self._server.close()
        await asyncio.sleep(0)
        for connection in list(self._open):
            # Python 3.11.2 cannot abort a TLS transport that was closed twice.
            if connection.transport and not connection.transport.is_closing():
                connection.transport.abort()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.sleep(0)

    def _connect(self):
        self.connections += 1
        connection = _Connection(
            self,
            hostname="sink.test",
            enable_SMTPUTF8=self.smtputf8,
            loop=self._loop,
            tls_context=self._tls if self.security == "starttls" else None,
            auth_require_tls=self.security == "starttls",
            authenticator=self._check_password,
        )
        self._open.add(connection)
        return connection

    def _check_password(self, server, session, envelope, mechanism, given):
        return self._admit(mechanism, (given.login.decode(), given.password.decode()) == self.login)

    async def auth_XOAUTH2(self, server, arguments):
        expected = "user={}\1auth=Bearer {}\1\1".format(*self.login)
        right = base64.b64decode(arguments[1]).decode() == expected
        if not right:  # as Google and Microsoft do: a challenge that explains, then the 535
            await server.challenge_auth('{"status":"401"}')
        return self._admit("XOAUTH2", right)

    def _admit(self, mechanism, right):
        if right:
            self.logins.append(mechanism)
        return AuthResult(success=right, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.login and not session.authenticated:
            return "530 5.7.0 Authentication required"
        if refusal := await self._misbehave(server, "MAIL", address):
            return refusal
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := await self._misbehave(server, "RCPT", address):
            return refusal
        if not (address.isascii() or envelope.smtp_utf8):
            return "553 5.6.7 This address needs SMTPUTF8"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        refusal = await self._misbehave(server, "DATA", envelope.rcpt_tos[0])
        if refusal in (None, KEEP_AND_DROP):
            sender = "" if envelope.mail_from == "<>" else envelope.mail_from
            with self._changed:
                self.messages += [Message(sender, to, envelope.content) for to in envelope.rcpt_tos]
                self._changed.notify_all()
        return refusal or "250 2.0.0 Queued"

    async def _misbehave(self, server, stage, address):
        action = self.hook(stage, address) if self.hook else None
        if action == STALL:
            await self._released.wait()
            return None
        if action in (DROP, KEEP_AND_DROP):
            server.transport.abort()
        return action


class _Connection(SMTP):
    def connection_lost(self, error):
        self.event_handler._open.discard(self)
        super().connection_lost(error)
