"""E-values (VanderWeele and Ding 2017): how strong an unmeasured confounder must be to explain an effect."""

import numpy as np
from numpy.typing import ArrayLike

RARE = 0.15  # below this share of events, a hazard ratio is read as a risk ratio


def e_value(risk_ratio: ArrayLike) -> np.ndarray:
    ratio = np.exp(abs(np.log(risk_ratio)))
    return ratio + np.sqrt(ratio * (ratio - 1))


def e_values(estimate: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """For risk ratios, and for the limit of each interval that is nearer to 1."""
    return e_value(estimate), e_value(np.clip(1.0, low, high))


def ratio_from_difference(standardised: ArrayLike) -> np.ndarray:
    return np.exp(0.91 * np.asarray(standardised))


def ratio_from_hazard(hazard_ratio: ArrayLike, event_share: float) -> np.ndarray:
    ratio = np.asarray(hazard_ratio)
    return ratio if event_share < RARE else (1 - 0.5 ** np.sqrt(ratio)) / (1 - 0.5 ** np.sqrt(1 / ratio))
