"""DAGitty's language for graphs, as dagitty.net and the R package write it and as people type it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from urllib.parse import unquote

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from equidag.errors import InputError
from equidag.graph.graph import Edge

MOST_CHARACTERS, MOST_EDGES, MOST_NESTING = 2_000_000, 200_000, 50

EDGE_SYMBOLS = {"-->": "->", "---": "--", "<->": "<->", "o->": "@->", "o-o": "@-@", "--o": "--@"}
_FORWARDS = {written: symbol for symbol, written in EDGE_SYMBOLS.items()} | {"-->": "-->", "→": "-->"}
_BACKWARDS = {"<-": "-->", "<--": "-->", "←": "-->", "<-@": "o->", "@--": "--o"}
_FLAGS = {
    "exposure": ("exposure", "source", "e"),
    "outcome": ("outcome", "target", "o"),
    "latent": ("latent", "unobserved", "l", "u"),
    "adjusted": ("adjusted", "a"),
    "selected": ("selected", "s"),
}
_GRAMMAR = r"""
start: HEADER _statements "}" | _statements
_statements: (chain | setting | ";" | ",")*
setting: NAME "=" _value
chain: _end (EDGE _end)* options?
_end: NAME | group
group: "{" _statements "}"
options: "[" (option | ";" | ",")* "]"
option: NAME ("=" _value)?
_value: NAME | SIGNED

HEADER.2: /(strict\s+)?(dag|pdag|mag|pag|digraph|graph)(\s+([\w.]+|"[^"\n]*"))?\s*\{/i
NAME: /[\w.%]+/ | /"([\\]["]|[\\](?!")|[^"\n\\])*"/
SIGNED: /-[\d.]+(e-?\d+)?/
EDGE: /<->|<-@|<--|<-|@->|@-@|@--|--@|-->|--|->|→|←/
%ignore /[\s\ufeff]+/
%ignore /(#|\/\/)[^\n]*/
"""
_EXAMPLE = 'Write arrows as A -> B, and put names with spaces or symbols in straight quotes: "body mass".'


@dataclass
class Dagitty:
    """What a text says, before any check that it is a DAG. Its y axis runs downwards."""

    kind: str = "dag"
    names: dict[str, None] = field(default_factory=dict)  # in order of appearance
    edges: dict[Edge, None] = field(default_factory=dict)
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    flags: dict[str, list[str]] = field(default_factory=lambda: {flag: [] for flag in _FLAGS})


def written_name(name: str) -> str:
    """A name as DAGitty reads it. What its quotes cannot hold is percent-encoded, as are its keywords."""
    if name in ("graph", "node", "edge"):
        return f'"{name[:-1]}%{ord(name[-1]):02X}"'
    if re.fullmatch(r"[0-9a-zA-Z_.]+", name):
        return name
    unsafe = r'[\x00-\x1f\x7f]|\\(?="|\Z)'
    if _decoded(name) != name or re.search(unsafe, name):  # otherwise "%fat" can stay as DAGitty will show it
        name = re.sub(unsafe + "|%", lambda match: f"%{ord(match[0]):02X}", name)
    return '"' + name.replace('"', '\\"') + '"'


def parse_dagitty(text: str) -> Dagitty:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text has more than {MOST_CHARACTERS:,} characters. Paste one graph only.")
    # R users copy the call that holds the text.
    if call := re.match(r"""[^{]*?dagitty\s*\(\s*(['"])(.*\})\s*\1""", text, re.DOTALL):
        text = "\n" * text.count("\n", 0, call.start(2)) + call[2]
    try:
        tree = _parser().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise InputError(_fault(text, error)) from error
    parsed, statements = Dagitty(), tree.children
    if statements and isinstance(statements[0], Token):
        parsed.kind = re.findall(r"(?:strict\s+)?([a-z]+)", str(statements.pop(0)).casefold())[0]
    _read(statements, parsed, 0)
    if not parsed.names:
        raise InputError(f"The text names no variable. {_EXAMPLE}")
    return parsed


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _fault(text: str, error: UnexpectedCharacters | UnexpectedToken) -> str:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return "The text ends too early. Finish the last arrow, and close every { and [."
    met = error.char if isinstance(error, UnexpectedCharacters) else error.token
    line = text.split("\n")[error.line - 1]
    nearby = line[max(0, error.column - 40) : error.column + 40].strip()
    fault = "a quote that is never closed" if met == '"' else f"“{met[:40]}” where it cannot stand"
    return f"Line {error.line} has {fault}: “{nearby}”. {_EXAMPLE}"


def _text(token: Token) -> str:
    return _decoded(token[1:-1].replace('\\"', '"') if token.startswith('"') else str(token))


def _decoded(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:  # such as "%fat", where the % is meant as it stands
        return text


def _read(statements: list, parsed: Dagitty, depth: int) -> list[str]:
    """Add statements to the graph, and return the nodes that they name."""
    if depth > MOST_NESTING:
        raise InputError(f"Braces are nested more than {MOST_NESTING} deep. Write the arrows one by one.")
    named: list[str] = []
    for statement in statements:
        if statement.data == "setting":  # such as the bounding box
            continue
        parts = statement.children
        options = parts.pop().children if isinstance(parts[-1], Tree) and parts[-1].data == "options" else []
        if options and _sets_defaults(parts, options):
            continue
        ends = [_nodes(part, parsed, depth) for part in parts[::2]]
        for left, written, right in zip(ends, parts[1::2], ends[1:], strict=False):
            if len(parsed.edges) + len(left) * len(right) > MOST_EDGES:
                raise InputError(f"The text has more than {MOST_EDGES:,} edges. Paste a smaller graph.")
            for a, b in product(left, right):
                edge = (a, _FORWARDS[written], b) if written in _FORWARDS else (b, _BACKWARDS[written], a)
                parsed.edges[edge] = None
        if len(ends) == 1:  # an edge's options only bend or label it
            for name, option in product(ends[0], options):
                _apply(option.children, name, parsed)
        named += (name for end in ends for name in end)
    return list(dict.fromkeys(named))


def _sets_defaults(parts: list, options: list[Tree]) -> bool:
    """Such as `graph [bb="0,0,1,1"]`, which names no variable."""
    about_node = any(len(option.children) == 1 or option.children[0] == "pos" for option in options)
    return parts in (["graph"], ["node"], ["edge"]) and not about_node


def _nodes(end: Token | Tree, parsed: Dagitty, depth: int) -> list[str]:
    if isinstance(end, Tree):
        return _read(end.children, parsed, depth + 1)
    if not (name := _text(end)).strip():
        raise InputError(f"Line {end.line} has an empty name. Give every variable a name.")
    parsed.names[name] = None
    return [name]


def _apply(option: list[Token], name: str, parsed: Dagitty) -> None:
    key = _text(option[0]).lower()
    if key == "pos":
        numbers = re.findall(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", _text(option[-1]))
        if len(numbers) != 2 or any(abs(float(number)) > 1e12 for number in numbers):
            raise InputError(
                f'Line {option[0].line}: the position of “{name}” must be two numbers, as in pos="0.5,1".'
            )
        parsed.positions[name] = float(numbers[0]), float(numbers[1])
    for flag, spellings in _FLAGS.items():
        if key in spellings and name not in parsed.flags[flag]:
            parsed.flags[flag].append(name)
