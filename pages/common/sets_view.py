"""Valid adjustment sets, and a verdict on the user's own. No data are needed."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from equidag.answer.advice import Advice
from equidag.answer.sets import ValidSets
from equidag.effects.adjustment import MOST_SETS
from equidag.output.tables import csv_bytes
from pages.common import jobs, state
from pages.common.charts import show_downloads
from pages.common.roles_view import show_paths
from pages.common.text import md

Names = tuple[str, ...]
Estimates = Callable[[Sequence[Names]], pd.DataFrame]  # columns of text for some sets

FIRST_SETS = 128
_KINDS = {
    "minimal": "Valid sets from which no variable can be spared.",
    "optimal": "The valid set that gives the most precise estimate in a linear model.",
    "all": "Every set that is valid in all the possible graphs.",
}
_VERDICTS = {
    "valid": (st.success, "Valid."),
    "some": (st.warning, "Not certain."),
    "not approved": (st.warning, "Not approved."),
    "invalid": (st.error, "Not valid."),
}


def show_sets(
    advice: Advice, key: str, estimates: Estimates | None = None, estimate_key: object = None
) -> None:
    """The valid sets. `estimates` runs in the background, again whenever `estimate_key` changes."""
    lead = st.empty()
    which: Any = st.segmented_control(
        "Valid sets",
        _KINDS,
        format_func=str.title,
        required=True,
        **state.remember(f"{key}-which", "minimal"),
    )
    wants_all = state.extras().get(f"{key}-every") == (id(advice), which)

    def compute() -> tuple[str, pd.DataFrame, bool]:
        valid = ValidSets(advice)
        sets, is_whole = valid.listing(which, MOST_SETS if wants_all else FIRST_SETS)
        table = pd.DataFrame({"Adjust for": [advice.named(names) for names in sets]})
        return valid.summary(), table.join(estimates(sets)) if estimates and sets else table, is_whole

    result = jobs.background(key, (advice, which, wants_all, estimate_key), compute, "Listing the sets")
    if result is None:
        return
    summary, table, is_whole = result
    lead.markdown(f"**{md(summary)}**")
    if table.empty:
        reason = " It needs a causal path, and must be the same in every possible graph." * (
            which == "optimal"
        )
        st.caption(f"There is no {which.replace('all', 'valid')} set.{reason}")
        return
    withheld = " None holds a variable from after the exposure." * bool(advice.later and not advice.is_given)
    withheld += " They rest on the edges that the search dropped, which can be wrong." * (not advice.is_given)
    count = f"{len(table):,} set{'s' * (len(table) > 1)}" if is_whole else f"Only {len(table):,} of the sets"
    st.caption(f"{_KINDS[which]} {count} {'is' if len(table) == 1 else 'are'} listed.{withheld}")
    st.dataframe(table, hide_index=True, column_config={"Adjust for": st.column_config.Column(width="large")})
    with st.container(horizontal=True, vertical_alignment="center"):
        show_downloads(key, ["csv"], lambda _: csv_bytes(table))
        if not is_whole and not wants_all:
            asked = {f"{key}-every": (id(advice), which)}
            st.button(f"List all, up to {MOST_SETS:,}", on_click=state.extras().update, args=(asked,))


def show_own_set(
    advice: Advice,
    key: str,
    chosen: Sequence[str] | None,
    on_change: Callable[[Names], object],
    **graph_options: Any,
) -> Any:
    """A picker with its verdict and the path at fault. Returns a place between the two, for an estimate."""
    offered = [each.name for each in advice.covariates if each.name not in advice.unmeasured]
    names = [name for name in offered if name in (chosen or ())]
    st.multiselect(
        "Check a set of your own",
        offered,
        format_func=advice.labels.__getitem__,
        placeholder="Choose the variables to adjust for",
        **state.bind(f"{key}-own", names, lambda picked: on_change(tuple(picked))),
    )
    verdict = jobs.background(
        f"{key}-verdict", (advice, *names), lambda: ValidSets(advice).verdict(names), "Checking the set"
    )
    with st.container(key=f"{key}-verdict"):
        if verdict:
            show, word = _VERDICTS[verdict.status]
            if names:
                show(f"**{word}** {md(verdict.text)}")
            else:
                st.info(f"**With no adjustment: {word.lower()}** {md(verdict.text)}")
    place = st.container()
    show_paths(
        advice, f"{key}-graph", verdict.paths if verdict else (), marked=names, roles=False, **graph_options
    )
    return place
