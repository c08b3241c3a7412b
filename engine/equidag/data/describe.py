"""The way from the file to the analysed rows, as a paper reports it."""

import pandas as pd

from equidag.data.bounds import stand_ins
from equidag.data.covariance import Covariance
from equidag.data.prepare import Prepared, filter_text
from equidag.data.recipe import Preparation, Variable
from equidag.errors import joined


def row_flow(prepared: Prepared) -> pd.DataFrame:
    """The rows left after each filter, and how many of those have no gap."""
    rows = [(step.text, step.rows, step.removed) for step in prepared.flow]
    if isinstance(prepared.searched, pd.DataFrame):
        complete = int(prepared.searched.notna().all(axis=1).sum())
        rows.append(("Of these, with no missing value", complete, rows[-1][1] - complete))
    return pd.DataFrame(rows, columns=["Step", "Rows", "Fewer by"])


def preparation_text(preparation: Preparation, prepared: Prepared) -> str:
    """Sentences for a methods section."""
    first, last, settings = prepared.flow[0].rows, prepared.flow[-1].rows, preparation.settings
    size = f"{len(preparation.variables)} variables"
    if isinstance(prepared.table, Covariance):
        return f"The data were a covariance or correlation matrix of {size}, computed from {first:,} rows."
    said = [f"The data held {first:,} rows, and {size} were used."]
    if preparation.filters:
        rules = [
            filter_text(rule, settings.get(rule.column, Variable(rule.column)))
            for rule in preparation.filters
        ]
        said.append(f"Rows were kept if {joined(rules)}, which left {last:,}.")
    done = {
        "log-transformed": lambda variable: variable.transform == "log",
        "standardised": lambda variable: variable.transform == "standardise",
        "replaced by rank-based normal scores": lambda variable: variable.transform == "rank",
        "treated as ordinal, with equally spaced scores": lambda variable: (
            prepared.kinds[variable.name] == "ordered"
        ),
        "treated as categorical, with no order": lambda variable: (
            prepared.kinds[variable.name] == "unordered"
        ),
    }
    for what, applies in done.items():
        if names := [
            variable.label or variable.name for variable in preparation.variables if applies(variable)
        ]:
            said.append(f"{joined(names)} {'was' if len(names) == 1 else 'were'} {what}.")
    replaced = [
        f"“{text}” in {variable.label or variable.name} was taken as {number}"
        for variable in preparation.variables
        for text, number in stand_ins(variable).items()
    ]
    said += [f"The entry {joined(replaced)}."] * bool(replaced)
    coded = [
        f"{' or '.join(variable.missing)} in {variable.label or variable.name}"
        for variable in preparation.variables
        if variable.missing
    ]
    return " ".join(said + [f"Values of {joined(coded)} were treated as missing."] * bool(coded))
