"""Users' text in Streamlit's Markdown."""

import re
from collections.abc import Mapping

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji, icons, arrows and links are made after escapes are read, so an invisible joiner must break them up.
_REPLACED_LATER = re.compile(r":(?=[\w+/-])|[-<>~](?=[-=>])|www(?=\.)|@", re.IGNORECASE)


def md(text: object) -> str:
    """Text that Markdown shows as it is, on one line: for labels, options and messages too."""
    unlinked = _REPLACED_LATER.sub("\\g<0>\u2060", re.sub(r"\s+", " ", str(text)))
    return _PUNCTUATION.sub(r"\\\g<0>", unlinked)


def in_labels(message: str, labels: Mapping[str, str]) -> str:
    """The engine's messages name columns, where the pages show their labels."""

    def labelled(name: re.Match[str]) -> str:
        label = labels.get(name[1], name[1])
        return name[0] if label == name[1] else f"“{label}” ({name[1]})"

    return re.sub("“(.*?)”", labelled, message)
