"""Column names in the engine's messages, turned into the labels that the user sees."""

import re
from collections.abc import Mapping


def in_labels(message: str, labels: Mapping[str, str]) -> str:
    def labelled(name: re.Match[str]) -> str:
        label = labels.get(name[1], name[1])
        return name[0] if label == name[1] else f"“{label}” ({name[1]})"

    return re.sub("“(.*?)”", labelled, message)
