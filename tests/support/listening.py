"""Our listener in a thread of its own, so that tests can talk to it with blocking clients."""

import asyncio
import queue
import threading

from pbem.mail.listener import start_listener
from pbem.settings import Listen

OURS = ("risk@", "risk+", "postmaster@")


class Listening:
    """Takes mail for risk@, its plus-addresses and postmaster@ into the queue `arrivals`."""

    def __init__(self, keep=None, accepts=None, **settings):
        self.arrivals = queue.Queue()
        self.keep = keep
        self.turned_away = []
        self._accepts = accepts or (lambda to: to.lower().startswith(OURS))
        self._settings = Listen(**{"port": 0} | settings)
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)

    def __enter__(self):
        start = start_listener(
            self._settings, "example.org", self._accepts, self._keep, self.turned_away.append
        )
        self._listener = self.loop.run_until_complete(start)
        self.port = self._listener.port
        self._thread.start()
        return self

    def __exit__(self, *error):
        self.close().result(10)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.run_until_complete(asyncio.sleep(0))
        self.loop.close()

    def close(self):
        return asyncio.run_coroutine_threadsafe(self._listener.close(), self.loop)

    async def _keep(self, arrival):
        if self.keep:
            await self.keep(arrival)
        self.arrivals.put(arrival)
