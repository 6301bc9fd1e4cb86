"""The estimator that we recommend."""

from .learner import LEARNER

__all__ = ["LEARNER"]
