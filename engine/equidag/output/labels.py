"""Labels as the user sees them: in the engine's messages, and on a chart's axis."""

import re
from collections.abc import Iterable, Mapping
from itertools import count

_EDGE = re.compile(r"( o?[–→↔]o? )")


def in_labels(message: str, labels: Mapping[str, str]) -> str:
    def labelled(name: re.Match[str]) -> str:
        label = labels.get(name[1], name[1])
        return name[0] if label == name[1] else f"“{label}” ({name[1]})"

    return re.sub("“(.*?)”", labelled, message)


def brief(texts: Iterable[str]) -> list[str]:
    """Names or edges for an axis. A long name loses its middle, as far as it stays unlike the others."""
    split = [_EDGE.split(text) for text in texts]
    names = {part for parts in split for part in parts}

    def cut(name: str, most: int) -> str:
        return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"

    most = next(most for most in count(30, 2) if len({cut(name, most) for name in names}) == len(names))
    return ["".join(cut(part, most) for part in parts) for parts in split]
