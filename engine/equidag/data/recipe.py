"""What a study records about its data: where the rows come from and how they are prepared."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str


@dataclass(frozen=True)
class Source:
    files: tuple[DataFile, ...] = ()
    example: str | None = None


@dataclass(frozen=True)
class Variable:
    """One column in use."""

    name: str
    label: str = ""


@dataclass(frozen=True)
class Preparation:
    variables: tuple[Variable, ...] = ()
