"""Amazon's pretrained Chronos-2 on each ticker's log closes, without further training."""

import numpy as np
import pandas as pd
import torch
from chronos import Chronos2Pipeline
from job import DAYS, HORIZON, LEVELS, closes_of, ranges, run

BATCH = 16  # as fast on a CPU as its default of 256, in less memory


def loaded():
    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def fetch():
    """Downloads the weights, outside the timed jobs. Its one row says why not, if it can't."""
    try:
        loaded()
    except OSError as error:
        return pd.DataFrame({"refusal": [str(error).splitlines()[0]]})
    return pd.DataFrame({"refusal": []})


def quantiles(pipeline, histories, context):
    """Log returns by (history, day, level)."""
    paths = [np.log(close.to_numpy()[-context:] / close.iloc[-1]) for close in histories]
    ahead, _ = pipeline.predict_quantiles(paths, HORIZON, LEVELS.tolist(), batch_size=BATCH)
    return np.sort(torch.cat(ahead).numpy())


def latest(prices, context):
    closes = closes_of(prices)
    ahead = quantiles(loaded(), closes.values(), context)
    return pd.concat(
        ranges(ticker, close[-1:], own, DAYS)
        for (ticker, close), own in zip(closes.items(), ahead, strict=True)
    )


def walk(prices, origins, context):
    closes, pipeline, rows = closes_of(prices), loaded(), []
    for ticker, days in origins.groupby("ticker").origin:
        ahead = quantiles(pipeline, [closes[ticker][:day] for day in days], context)
        rows.append(ranges(ticker, closes[ticker][days], ahead[:, -1]))
    return pd.concat(rows)


torch.set_num_threads(1)
run(fetch, latest, walk)
