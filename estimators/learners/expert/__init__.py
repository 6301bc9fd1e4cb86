"""The team's own estimate: as it stands, and corrected by how it has erred."""

from .as_given import LEARNER

__all__ = ["LEARNER"]
