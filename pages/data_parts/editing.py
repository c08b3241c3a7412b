"""Changes to the preparation, as the page's widgets make them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from equidag.data.recipe import Preparation
from pages.common import state


def change(edit: Callable[[Preparation], Preparation]) -> None:
    """Applies to the study as it is when the click arrives, which may be newer than the page."""
    state.update(preparation=edit(state.analysis().study.preparation))


def edit_variable(name: str, **fields: Any) -> None:
    change(lambda preparation: preparation.edited(replace(preparation.settings[name], **fields)))


def spoken(name: str) -> str:
    """For a hidden label, which a screen reader would read with Markdown's escapes."""
    return re.sub(r"[^\w.]+", " ", name)


def on_click(edit: Callable[[Preparation], Preparation]) -> dict[str, Any]:
    return {"on_click": change, "args": (edit,)}
