import asyncio
import socket

import pytest

from seekers_gui.net import dns


@pytest.mark.parametrize(
    ("answer", "lifetime"),
    [
        (("127.0.0.5",), dns.KEEP_ADDRESSES),
        (socket.gaierror(socket.EAI_NONAME, "unknown"), dns.KEEP_UNKNOWN),
        (socket.gaierror(socket.EAI_AGAIN, "later"), dns.KEEP_NO_ANSWER),
        (UnicodeError("label too long"), dns.KEEP_UNKNOWN),
    ],
)
def test_answers_and_failures_are_shared_until_they_expire(answer, lifetime):
    asked, now = [], [0.0]

    def lookup(host):
        asked.append(host)
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def main():
        resolver = dns.Resolver(lookup, lambda: now[0])
        resolver.prefetch("a.test")
        resolver.prefetch("a.localhost")
        found = await asyncio.gather(*[resolver.addresses("a.test") for _ in range(3)])
        assert found == [() if isinstance(answer, Exception) else answer] * 3
        for now[0], count in ((lifetime - 1, 1), (lifetime + 1, 2)):
            await resolver.addresses("a.test")
            assert asked == ["a.test"] * count
        resolver.close()

    asyncio.run(main())


def test_the_systems_resolver_reads_a_literal():
    assert dns.system_lookup("127.0.0.1") == ("127.0.0.1",)
