"""The two ways in which work ends early."""

from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """A refusal. The message names the cause and the fix, in words meant for the user."""


class Cancelled(Exception):
    """The user stopped the work."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: “a”, “b” and “c”."""
    shown = [f"“{name}”" for name in names]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return joined(shown)


def joined(items: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def refuse_other(argument: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{argument} is “{value}”. Choose one of {quoted(choices)}.")
