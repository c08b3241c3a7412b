"""What the checks found, each with its fixes."""

from collections.abc import Sequence

import streamlit as st

from equidag.data.findings import Finding
from pages.common.text import md
from pages.data_parts.editing import on_click

MOST_OPEN = 4
MOST_SHOWN = 40
_BADGES = {"stop": ":red-badge[Must fix]", "warning": ":orange-badge[Check]", "hint": ":blue-badge[Tip]"}


def show_findings(findings: Sequence[Finding]) -> None:
    grave = min(MOST_OPEN, sum(finding.weight != "hint" for finding in findings))
    for at, finding in enumerate(findings[:grave]):
        _show(finding, at)
    if rest := findings[grave:]:
        what = "Tips on these data" if rest[0].weight == "hint" else "More findings"
        with st.expander(f"{what} ({len(rest)})"):
            for at, finding in enumerate(findings[grave:MOST_SHOWN], grave):
                _show(finding, at)


def _show(finding: Finding, at: int) -> None:
    with st.container(border=True, gap="xsmall", key=f"finding-{at}"):
        st.markdown(f"{_BADGES[finding.weight]} {md(finding.text)}")
        if finding.fixes:
            with st.container(horizontal=True, gap="xsmall"):
                for number, fix in enumerate(finding.fixes):
                    st.button(md(fix.label), key=f"fix-{at}-{number}", **on_click(fix.applied))
