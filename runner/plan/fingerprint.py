"""Digests of the facts that predictions rest on."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*facts: Any) -> str:
    state = hashlib.sha256()
    for fact in facts:
        if isinstance(fact, np.ndarray):
            # One spelling for zero and for NaN, whatever the numbers were read from.
            plain = np.where(np.isnan(fact), np.nan, fact + 0.0).astype("<f8")
            state.update(repr(fact.shape).encode() + plain.tobytes())
        else:
            state.update(json.dumps(fact, sort_keys=True).encode() + b"\n")
    return state.hexdigest()[:32]
