"""Choose a method and a number of clusters without labels.

The steps, a module each: take a sample (``sampling``, ``ties``), cluster it in many
ways (``methods``, ``mixtures``, ``pieces``), measure each result (``borders``,
``agreement``), score it (``merit``) and keep three (``alternatives``,
``shortlisting``). ``labellers`` carries a result from the sample to every row, and to
new ones.
"""

from .labellers import Labeller
from .merit import Scored, candidate_table
from .shortlisting import Candidate, scored_candidates, shortlist

__all__ = [
    "Candidate",
    "Labeller",
    "Scored",
    "candidate_table",
    "scored_candidates",
    "shortlist",
]
