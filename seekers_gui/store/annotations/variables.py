"""The variables, and the lists of values that they take. The tags are the values of the variable `tag`."""

from collections.abc import Iterable

from seekers_gui.core.corpus.annotations import Variable
from seekers_gui.store.database import Database

_LISTED = "variable = :variable AND removed_by IS NULL"


def every(db: Database) -> dict[str, Variable]:
    rows = db.rows("SELECT name, several, pooled, instructions FROM variables")
    return {name: Variable(name, bool(several), bool(pooled), told) for name, several, pooled, told in rows}


def add(db: Database, variable: Variable, values: Iterable[str]) -> None:
    """Defines a variable. Without values, it takes any text. Call it within `log.writing`."""
    db.execute(
        "INSERT INTO variables VALUES (?, ?, ?, ?)",
        (variable.name, variable.several, variable.pooled, variable.instructions),
    )
    for value in values:
        add_value(db, variable.name, value)


def values(db: Database, variable: str) -> dict[str, str]:
    """Returns each value with its key in the window, or an empty text. Those with keys come first."""
    query = f"SELECT value, coalesce(key, '') FROM variable_values WHERE {_LISTED} ORDER BY key IS NULL, key, value"
    return dict(db.rows(f"{query} COLLATE NOCASE", {"variable": variable}))


def add_value(db: Database, variable: str, value: str, key: str = "", step_id: int | None = None) -> None:
    """Lists a value, until the step is undone."""
    query = "INSERT INTO variable_values (variable, value, key, added_by) VALUES (?, ?, nullif(?, ''), ?)"
    db.execute(query, (variable, value, key, step_id))


def remove_value(db: Database, variable: str, value: str, step_id: int) -> None:
    """Takes a value off the list, until the step is undone."""
    query = f"UPDATE variable_values SET removed_by = :step WHERE {_LISTED} AND value = :value"
    db.execute(query, {"variable": variable, "value": value, "step": step_id})


def set_key(db: Database, variable: str, value: str, key: str) -> None:
    """Gives a value a key, or none. The value that had the key gets this one's in exchange."""
    keys = values(db, variable)
    names = {"variable": variable, "value": value, "key": key or None, "former": keys[value] or None}
    # An undo may list a removed value again, and must not find its key taken.
    db.execute(
        """UPDATE variable_values SET key = NULL
        WHERE variable = :variable AND removed_by NOT NULL AND key IN (:key, :former)""",
        names,
    )
    db.execute(
        f"""UPDATE variable_values SET key = iif(value = :value, :key, :former)
        WHERE {_LISTED} AND (value = :value OR key = :key)""",
        names,
    )


def undo(db: Database, step_id: int) -> None:
    """Puts the lists back as they were before the step."""
    db.execute("DELETE FROM variable_values WHERE added_by = ?", (step_id,))
    db.execute("UPDATE variable_values SET removed_by = NULL WHERE removed_by = ?", (step_id,))
