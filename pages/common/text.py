"""Users' text in Streamlit's Markdown."""

import re

from equidag.output.labels import in_labels

__all__ = ["in_labels", "md"]

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji, icons, arrows and links are made after escapes are read, so an invisible joiner must break them up.
_REPLACED_LATER = re.compile(r":(?=[\w+/-])|[-<>~](?=[-=>])|www(?=\.)|@", re.IGNORECASE)


def md(text: object) -> str:
    """Text that Markdown shows as it is, on one line: for labels, options and messages too."""
    unlinked = _REPLACED_LATER.sub("\\g<0>\u2060", re.sub(r"(?a)\s+", " ", str(text)))
    return _PUNCTUATION.sub(r"\\\g<0>", unlinked)
