"""Changes to the preparation, as the page's widgets make them."""

from collections.abc import Callable
from typing import Any

from equidag.data.recipe import Preparation
from pages.common import state


def change(edit: Callable[[Preparation], Preparation]) -> None:
    """Applies to the study as it is when the click arrives, which may be newer than the page."""
    state.update(preparation=edit(state.analysis().study.preparation))


def on_click(edit: Callable[[Preparation], Preparation]) -> dict[str, Any]:
    return {"on_click": change, "args": (edit,)}
