"""A backtest's table of scores: each forecaster at each horizon, beside each baseline."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tickcone.evaluation.accuracy import pooled_accuracy
from tickcone.evaluation.backtest import Walk
from tickcone.evaluation.odds import EVENTS, ODDS
from tickcone.evaluation.scoring import Losses, compare
from tickcone.evaluation.situations import shares_of
from tickcone.models.table import BASELINES

Score = dict[str, Any]


def summarise(walks: Mapping[str, Walk]) -> tuple[list[Score], list[Score]]:
    """The scores of all tickers together, and those of each, from one plan's walks by symbol.

    `vs_NAME` compares on the origins that both forecasters have. One with nothing graded has no
    score.
    """
    each = [score for symbol, walk in walks.items() for score in _scores(symbol, [walk])]
    return _scores(None, list(walks.values())), each


def odds_record(walks: Iterable[Walk]) -> list[Score]:
    """For all tickers together, how often the events that the model gave some odds happened."""
    tested = [(walk.horizons, walk.events) for walk in walks if walk.events is not None]
    counts = np.sum([events for _, events in tested], axis=0).tolist()
    return [
        {
            "horizon": horizon,
            "event": event,
            "odds": odds,
            "happened": count / windows,
            "windows": windows,
        }
        for column, horizon in enumerate(tested[0][0])
        for event, by_horizon in zip(EVENTS, counts, strict=True)
        for windows, *happened in [by_horizon[column]]
        for odds, count in zip(ODDS, happened, strict=True)
        if windows
    ]


def _scores(ticker: str | None, walks: Sequence[Walk]) -> list[Score]:
    scores = []
    for column, horizon in enumerate(walks[0].horizons):
        graded = {
            name: parts
            for name in walks[0].losses
            if (
                parts := [w.accuracy[name, horizon] for w in walks if (name, horizon) in w.accuracy]
            )
        }
        for name, parts in graded.items():
            score: Score = {"ticker": ticker, "horizon": horizon, "forecaster": name}
            score |= vars(pooled_accuracy(parts))
            for rival in BASELINES:
                result = None
                if rival in graded and rival != name:
                    result = compare(
                        [_paired(walk, name, rival, column) for walk in walks], horizon
                    )
                score[f"vs_{rival}"] = result and result.ratio
                score[f"vs_{rival}_verdict"] = result and result.verdict
            counts = [w.situations[name, horizon] for w in walks if (name, horizon) in w.accuracy]
            scores.append(score | shares_of(counts))
    return scores


def _paired(walk: Walk, name: str, rival: str, column: int) -> Losses:
    ours, theirs = walk.losses[name][:, column], walk.losses[rival][:, column]
    both = np.isfinite(ours + theirs)
    return Losses(walk.days[both], ours[both], theirs[both])
