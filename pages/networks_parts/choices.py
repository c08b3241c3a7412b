"""The settings of the Networks page, which the study keeps."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from equidag.networks.settings import NetworkSettings
from pages.common import jobs, state

Result = TypeVar("Result")


def settings() -> NetworkSettings:
    return state.analysis().study.network


def change(**fields: Any) -> None:
    state.update(network=replace(settings(), **fields))


def bind(name: str, shown: Any, convert: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """Arguments for the widget of one setting."""
    return state.bind(f"network-{name}", shown, lambda value: change(**{name: convert(value)}))


def background(kind: str, key: Hashable, compute: Callable[[], Result], title: str) -> Result | None:
    """Only the latest result is kept, since a correlation matrix can take gigabytes."""
    return jobs.background(f"network-{kind}", key, compute, title, keep=1, limit_depth=None)
