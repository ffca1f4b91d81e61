"""How often a search service may be asked. All of the user's windows and commands share one count."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

# A turn further ahead than this was noted before the system's clock was set back.
_FURTHEST_TURN = 600.0


@dataclass(frozen=True, slots=True)
class RequestLimit:
    """The most requests that an operator allows in any stretch of so many seconds."""

    operator: str
    requests: int
    seconds: float

    def take_turn(self) -> float:
        """Books the next request, and returns the seconds to wait before it."""
        folder = Path(platformdirs.user_state_dir("seekers")) / "searches"
        path = folder / f"{self.operator}.json"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                now = time.time()
                turns = [turn for turn in _read(path) if now - self.seconds < turn < now + _FURTHEST_TURN]
                turn = self.next_turn(turns, now)
                path.write_text(json.dumps([*turns, turn]))
        except OSError:
            # Even spacing keeps the limit without a count.
            return self.seconds / self.requests
        return turn - now

    def next_turn(self, turns: list[float], now: float) -> float:
        """The earliest time for a request after those at `turns`, which are in order."""
        if len(turns) < self.requests:
            return max([now, *turns])
        return max(now, turns[-1], turns[-self.requests] + self.seconds)


def _read(path: Path) -> list[float]:
    try:
        return [float(turn) for turn in json.loads(path.read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []
