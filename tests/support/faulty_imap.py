"""A proxy before a real Dovecot, which fails on chosen mails as providers are reported to."""

import contextlib
import re
import select
import socket
import socketserver
import threading

_COMMAND = re.compile(rb"(\S+) UID (FETCH|STORE) ([\d,]+) (.*)", re.S)
_NOTE = (
    b"From: Microsoft Exchange Server\r\nSubject: Retrieval using the IMAP4 protocol failed for"
    b" the following\r\n message: %d\r\n\r\nThe message could not be retrieved.\r\n"
)
FAULTS = (
    "no data",
    "unavailable",
    "drop",
    "cut off",
    "nil",
    "empty",
    "size only",
    "garbled",
    "note",
)


class FaultyImap(socketserver.ThreadingTCPServer):
    """`faults` maps (folder, UID) to a step ("header", "body" or "store") and one of FAULTS."""

    daemon_threads = True

    def __init__(self, dovecot):
        super().__init__(("127.0.0.1", 0), _Session)
        self.dovecot, self.faults = dovecot, {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def settings(self, **changes):
        return self.dovecot.settings(security="none", port=self.server_address[1], **changes)


class _Session(socketserver.StreamRequestHandler):
    rbufsize = 0
    disable_nagle_algorithm = True
    folder = None

    def handle(self):
        address = ("127.0.0.1", self.server.dovecot.starttls_port)
        with contextlib.suppress(OSError), socket.create_connection(address) as dovecot:
            while True:
                if dovecot in select.select([dovecot, self.request], [], [])[0]:
                    self.request.sendall(data := dovecot.recv(65536))
                elif data := self.rfile.readline():
                    dovecot.sendall(self._pass_on(data))
                if not data:
                    return

    def _pass_on(self, line):
        """What Dovecot gets of a command, after any answer of our own."""
        if opened := re.match(rb'\S+ SELECT "?([^"\r]+)', line):
            self.folder = opened[1].decode()
        if not (command := _COMMAND.match(line)):
            return line
        tag, verb, uids, items = command.groups()
        step = "store" if verb == b"STORE" else "header" if b"HEADER" in items else "body"
        good = []
        for uid in map(int, uids.split(b",")):
            when, fault = self.server.faults.get((self.folder, uid), (None, None))
            if when != step:
                good.append(b"%d" % uid)
            elif fault == "unavailable":
                self.request.sendall(tag + b" NO [UNAVAILABLE] UID FETCH Server error\r\n")
                return b""
            else:
                self._misbehave(
                    fault, uid, b"BODY[HEADER]<0>" if step == "header" else b"BODY[]<0>"
                )
        if good:
            return b"%s UID %s %s %s" % (tag, verb, b",".join(good), items)
        return tag + b" NOOP\r\n"

    def _misbehave(self, fault, uid, section):
        start, note = b"* %d FETCH (UID %d " % (uid, uid), _NOTE % uid
        answers = {
            "cut off": start + section + b" {900}\r\nFrom: ",
            "nil": start + b"RFC822.SIZE 0 " + section + b" NIL)\r\n",
            "empty": start + section + b' "")\r\n',
            "size only": start + b"RFC822.SIZE 900)\r\n",
            "garbled": start + section + b")\r\n",
            "note": start + section + b" {%d}\r\n%s)\r\n" % (len(note), note),
        }
        self.request.sendall(answers.get(fault, b""))
        if fault in ("drop", "cut off"):
            raise ConnectionAbortedError
