"""Support vector regression."""

from .learner import LEARNER

__all__ = ["LEARNER"]
