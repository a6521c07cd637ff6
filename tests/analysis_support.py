"""Small tables of runs."""

import numpy as np
import pandas as pd


def runs(seed=0, seeds=8, shifts=(0, 0.5, 1.5)):
    random = np.random.default_rng(seed)
    rows = [
        {"seed": s, "method": method, "rate": rate, "loss": shift + s + abs(rate - 2) + random.normal(0, 0.4)}
        for s in range(seeds)
        for method, shift in zip("bac", shifts, strict=True)
        for rate in (1, 2, 3)
    ]
    return pd.DataFrame(rows).sample(frac=1, random_state=seed)


def losses(rows, method, rate=2):
    return rows[(rows.method == method) & (rows.rate == rate)].sort_values("seed").loss.to_numpy()


def by_seed(**methods):
    """Each method's values, one for each seed from 0."""
    return pd.DataFrame(
        {"method": method, "seed": seed, "loss": value}
        for method, values in methods.items()
        for seed, value in enumerate(values)
    )


def traces(*values, method="a"):
    """Each seed's losses, one for each step from 1."""
    return pd.DataFrame(
        {"method": method, "seed": seed, "step": step, "loss": loss}
        for seed, losses in enumerate(values)
        for step, loss in enumerate(losses, 1)
    )


def with_failure(rows, outcome="error", **labels):
    """As an experiment that allows failures writes it: one row, with nothing but its labels."""
    return pd.concat([rows.assign(outcome="ok"), pd.DataFrame([labels | {"outcome": outcome}])])
