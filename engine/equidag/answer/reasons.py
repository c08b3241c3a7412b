"""Why a covariate has a role: a sentence, and the paths that show it."""

from dataclasses import dataclass

from equidag.answer.advice import Advice, Path
from equidag.effects.roles import ROLE_NAMES
from equidag.graph.graph import ARROW, CIRCLE, TAIL
from equidag.graph.reach import shortest_path

MEANINGS = {
    "confounder": "affects the exposure, and reaches the outcome by another way",
    "mediator": "carries part of the effect from the exposure to the outcome",
    "instrument": "affects the outcome only through the exposure, if at all",
    "predictor": "affects the outcome, and neither affects the exposure nor follows from it",
    "consequence": "follows from the exposure, and does not affect the outcome",
    "unrelated": "affects neither the exposure nor the outcome, and does not follow from the exposure",
    "collider": "can open a biasing path when it is added to a valid set",
}


@dataclass(frozen=True)
class Reason:
    """A sentence, and the paths in the graph that it is about."""

    text: str
    paths: tuple[Path, ...] = ()


def reasons_for(advice: Advice, name: str) -> list[Reason]:
    """Why a covariate has each of its possible roles."""
    node, label = advice.graph.node(name), advice.labels[name]
    each = next(each for each in advice.covariates if each.name == name)
    if len(each.roles) > 1:
        lead = f"In some of the possible graphs, {label}"
    elif advice.is_given:
        lead = f"In this graph, {label}"
    else:
        lead = f"The data suggest that {label}"
        if each.role_is_known:
            lead = f"By your knowledge, {label} comes {each.timing} the exposure. In every possible graph it"
    reasons = [_reason(advice, role, node, lead) for role in each.roles]
    if node in advice.colliders:
        share, path = advice.colliders[node]
        text = f"In {share} of the possible graphs, {label} {MEANINGS['collider']}"
        if share is None:
            text = f"The graph is too large to rule out that {label} {MEANINGS['collider']}"
        along = " – ".join(advice.labels[name] for name in advice.path(path))
        reasons.append(
            Reason(f"{text}: {along}." if path else f"{text}.", (advice.path(path),) if path else ())
        )
    return reasons


def _reason(advice: Advice, role: str, node: int, lead: str) -> Reason:
    x, y = advice.x, advice.y
    if advice.graph.is_pag:
        children = advice.graph.joined([TAIL, CIRCLE], [CIRCLE, ARROW])
    else:
        dag = advice.roles.example(role, node)
        children = dag.children if dag else [0] * len(advice.graph.names)
    to_exposure, from_exposure = (
        shortest_path(node, 1 << x, children),
        shortest_path(x, 1 << node, children),
    )
    to_outcome = shortest_path(node, 1 << y, children, 1 << x)
    paths = {
        "confounder": [to_exposure, to_outcome],
        "mediator": [from_exposure + to_outcome[1:]],
        "instrument": [to_exposure],
        "predictor": [to_outcome],
        "consequence": [from_exposure],
    }.get(role, [])
    paths = list(filter(None, paths))
    shown = ", and ".join(advice.written(path, children) for path in paths)
    text = f"{lead} {MEANINGS[role]} ({ROLE_NAMES[role]})"
    return Reason(f"{text}: {shown}." if shown else f"{text}.", tuple(map(advice.path, paths)))
