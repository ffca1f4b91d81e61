"""What a request costs the fetcher, and how many sockets it holds, with many hosts at once.

Run: python benchmarks/fetching.py
The server is a second process on loopback that answers each request with 20 KB after a pause.
"""

import argparse
import asyncio
import contextlib
import multiprocessing
import socket
import ssl
import time
from collections import Counter

import trustme

from seekers_gui.core.fetching import Response
from seekers_gui.core.settings import Settings
from seekers_gui.net.fetcher import Fetcher
from seekers_gui.net.http.tls import client_context

REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 20000\r\n\r\n" + b"x" * 20_000


def serve(listener, latency, authority, open_now, open_most):
    context = None
    if authority:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA.from_pem(*authority).issue_cert("*.web.localhost").configure_cert(context)

    async def answer(reader, writer):
        open_now.value += 1
        open_most.value = max(open_most.value, open_now.value)
        with contextlib.suppress(EOFError, ConnectionError), contextlib.closing(writer):
            while await reader.readuntil(b"\r\n\r\n"):
                await asyncio.sleep(latency)
                writer.write(REPLY)
        open_now.value -= 1

    async def main():
        await (await asyncio.start_server(answer, sock=listener, backlog=2048, ssl=context)).serve_forever()

    asyncio.run(main())


async def fetch_all(urls, connections):
    outcomes = Counter()

    async def work(fetcher):
        for url in urls:
            result = await fetcher.fetch(url)
            outcomes[result.status if isinstance(result, Response) else result.detail] += 1

    async with Fetcher(Settings(allow_private=True, proxy="none")) as fetcher:
        await asyncio.gather(*(work(fetcher) for _ in range(connections)))
    return outcomes


def measure(hosts, connections, latency, requests, scheme="http"):
    authority = None
    if scheme == "https":
        made = trustme.CA()
        authority = made.cert_pem.bytes(), made.private_key_pem.bytes()
        client_context().load_verify_locations(cadata=authority[0].decode())
    open_now, open_most = multiprocessing.RawValue("i"), multiprocessing.RawValue("i")
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        port = listener.getsockname()[1]
        server = multiprocessing.Process(
            target=serve, args=(listener, latency, authority, open_now, open_most), daemon=True
        )
        server.start()
        urls = (f"{scheme}://host{number % hosts}.web.localhost:{port}/{number}" for number in range(requests))
        cpu, wall = time.process_time(), time.monotonic()
        outcomes = asyncio.run(fetch_all(urls, connections))
        cpu, wall = time.process_time() - cpu, time.monotonic() - wall
    time.sleep(0.5)
    print(
        f"{scheme}, {hosts} hosts, {connections} at once, {latency * 1000:.0f} ms latency: "
        f"{cpu / requests * 1000:.2f} ms CPU a request, {requests / wall:.0f} a second, "
        f"most sockets {open_most.value}, left open {open_now.value}, outcomes {dict(outcomes)}"
    )
    server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    requests = parser.parse_args().requests
    measure(hosts=32, connections=32, latency=0, requests=requests)
    measure(hosts=5000, connections=300, latency=0.3, requests=requests)
    measure(hosts=5000, connections=300, latency=0.3, requests=requests, scheme="https")
