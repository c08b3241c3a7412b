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
    """Names or edges for an axis. A long name loses its last words, or its middle if others begin alike."""
    split = [_EDGE.split(text) for text in texts]
    names = {part for parts in split for part in parts}

    def cut(name: str, most: int) -> str:
        if len(name) <= most:
            return name
        head = _first_words(name, most - 1)
        if sum(other.startswith(head) for other in names) == 1:
            return f"{head}…"
        return f"{_first_words(name, most - 13)}…{_first_words(name[::-1], 12)[::-1]}"

    for most in count(30, 2):
        short = {name: cut(name, most) for name in names}
        if len(set(short.values())) == len(names):
            break
    return ["".join(map(short.__getitem__, parts)) for parts in split]


def _first_words(text: str, most: int) -> str:
    """As many as fit, unless that would waste over half of the room."""
    words = re.match(rf"(?s).{{{most // 2},{most}}}(?<![ _,])(?=[ _,])", text)
    return words[0] if words else text[:most]
