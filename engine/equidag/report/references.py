"""The works that a methods paragraph may cite."""

REFERENCES = {
    "Andrews et al. 2021": "Andrews RM, Foraita R, Didelez V, Witte J. A practical guide to causal discovery "
    "with cohort data. arXiv:2108.13395, 2021.",
    "Andrews et al. 2023": "Andrews B, Ramsey J, Sánchez-Romero R, Camchong J, Kummerfeld E. Fast scalable "
    "and accurate discovery of DAGs using the best order score search and grow-shrink trees. Advances in "
    "Neural Information Processing Systems 2023;36:63945–63956.",
    "Colombo and Maathuis 2014": "Colombo D, Maathuis MH. Order-independent constraint-based causal "
    "structure learning. Journal of Machine Learning Research 2014;15(116):3921–3962.",
    "Henckel et al. 2022": "Henckel L, Perković E, Maathuis MH. Graphical criteria for efficient total "
    "effect estimation via adjustment in causal linear models. Journal of the Royal Statistical Society B "
    "2022;84(2):579–599.",
    "Maathuis et al. 2009": "Maathuis MH, Kalisch M, Bühlmann P. Estimating high-dimensional intervention "
    "effects from observational data. Annals of Statistics 2009;37(6A):3133–3164.",
    "Malinsky 2024": "Malinsky D. A cautious approach to constraint-based causal model selection. "
    "arXiv:2404.18232, 2024.",
    "Malinsky and Spirtes 2017": "Malinsky D, Spirtes P. Estimating bounds on causal effects in "
    "high-dimensional and possibly confounded systems. International Journal of Approximate Reasoning "
    "2017;88:371–384.",
    "Meek 1995": "Meek C. Causal inference and causal explanation with background knowledge. Proceedings of "
    "the 11th Conference on Uncertainty in Artificial Intelligence 1995:403–410.",
    "Pearl 2001": "Pearl J. Direct and indirect effects. Proceedings of the 17th Conference on Uncertainty "
    "in Artificial Intelligence 2001:411–420.",
    "Perković et al. 2017": "Perković E, Kalisch M, Maathuis MH. Interpreting and using CPDAGs with "
    "background knowledge. Proceedings of the 33rd Conference on Uncertainty in Artificial Intelligence "
    "2017.",
    "Perković et al. 2018": "Perković E, Textor J, Kalisch M, Maathuis MH. Complete graphical "
    "characterization and construction of adjustment sets in Markov equivalence classes of ancestral graphs. "
    "Journal of Machine Learning Research 2018;18(220):1–62.",
    "Ramsey et al. 2006": "Ramsey J, Zhang J, Spirtes P. Adjacency-faithfulness and conservative causal "
    "inference. Proceedings of the 22nd Conference on Uncertainty in Artificial Intelligence 2006:401–408.",
    "Shah and Peters 2020": "Shah RD, Peters J. The hardness of conditional independence testing and the "
    "generalised covariance measure. Annals of Statistics 2020;48(3):1514–1538.",
    "Spirtes et al. 2000": "Spirtes P, Glymour C, Scheines R. Causation, Prediction, and Search. 2nd ed. "
    "MIT Press, 2000.",
    "Tchetgen Tchetgen et al. 2010": "Tchetgen Tchetgen EJ, Robins JM, Rotnitzky A. On doubly robust "
    "estimation in a semiparametric odds ratio model. Biometrika 2010;97(1):171–180.",
    "Textor et al. 2016": "Textor J, van der Zander B, Gilthorpe MS, Liśkiewicz M, Ellison GTH. Robust "
    "causal inference using directed acyclic graphs: the R package ‘dagitty’. International Journal of "
    "Epidemiology 2016;45(6):1887–1894.",
    "VanderWeele and Ding 2017": "VanderWeele TJ, Ding P. Sensitivity analysis in observational research: "
    "introducing the E-value. Annals of Internal Medicine 2017;167(4):268–274.",
    "Witte et al. 2022": "Witte J, Foraita R, Didelez V. Multiple imputation and test-wise deletion for "
    "causal discovery with incomplete cohort data. Statistics in Medicine 2022;41(23):4716–4743.",
    "Zhang 2008": "Zhang J. On the completeness of orientation rules for causal discovery in the presence of "
    "latent confounders and selection bias. Artificial Intelligence 2008;172(16–17):1873–1896.",
}


def cited_in(text: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in text]
