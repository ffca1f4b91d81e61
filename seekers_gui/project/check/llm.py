"""What a user does with a language model."""

import asyncio
import contextlib
from typing import TypeVar

from seekers_gui.engine.teacher.connection import Connection
from seekers_gui.project.project import OpenProject

Shape = TypeVar("Shape")


def ask_llm(project: OpenProject, instructions: str, data: object, shape: type[Shape], most_tokens: int = 500) -> Shape:
    """Asks the connected model once, within the budget, and returns its reply as the dataclass `shape`.

    `data` is sent as JSON. The instructions must describe the reply too, since some servers ignore its schema. Every
    failure is an `LlmError`, which is a `UserError`.
    """

    async def ask() -> Shape:
        async with contextlib.aclosing(Connection(project.db, project.settings())) as connection:
            return await connection.ask(instructions, data, shape, most_tokens)

    return asyncio.run(ask())
