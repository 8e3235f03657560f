"""Our LSTM beside PyTorch's on one CPU thread: a whole training step, and the layer alone.

    python -m benchmarks.lstm_speed PEER_PYTHON

PEER_PYTHON is the interpreter of a separate environment with torch, numpy and threadpoolctl.
Times are CPU seconds per call, the best of several rounds.
"""

import argparse
import json
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from app.quant.forecast.bands import KNOTS
from app.quant.forecast.examples import BATCH, SCORED, WARM_UP, volatility_loss
from app.quant.forecast.pooled import HIDDEN, PEAK_RATE, WEIGHT_DECAY
from app.quant.neural.lstm import Unrolled
from app.quant.neural.network import Network
from app.quant.neural.training import MAX_GRADIENT_NORM, Schedule, train

INPUTS = 38
STEPS = WARM_UP + SCORED
UNITS = (16, 32, 64, 128)
ROUNDS, CALLS = 5, 100
SCHEDULE = Schedule(CALLS, PEAK_RATE, WEIGHT_DECAY)


def best_time(run_calls):
    def timed():
        start = time.process_time()
        run_calls()
        return (time.process_time() - start) / CALLS

    return min(timed() for _ in range(ROUNDS))


def repeated(call):
    return lambda: [call() for _ in range(CALLS)]


def sample_batch():
    """Inputs and targets, shaped (time, batch, feature) as they come out of the examples."""
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((STEPS, BATCH, INPUTS), np.float32)
    return inputs, rng.standard_exponential((SCORED, BATCH, len(KNOTS)), np.float32)


def measure_ours():
    inputs, targets = (array.swapaxes(1, 2) for array in sample_batch())
    rng = np.random.default_rng(0)
    network, loss = (
        Network.initial(INPUTS, HIDDEN, len(KNOTS), rng),
        partial(volatility_loss, targets),
    )

    def layer_time(units):
        layer = Unrolled(Network.initial(INPUTS, units, 1, rng).gates, STEPS, BATCH)
        d_hidden = np.ones((STEPS, units, BATCH), np.float32)
        return best_time(repeated(lambda: (layer.forward(inputs), layer.backward(d_hidden))))

    with threadpool_limits(1):
        step = best_time(lambda: train(network, lambda: (inputs, loss), SCORED, SCHEDULE))
        return {"step": step, **{f"layer {units}": layer_time(units) for units in UNITS}}


def measure_torch():
    import torch

    torch.set_num_threads(1)
    inputs, targets = map(torch.from_numpy, sample_batch())
    lstm, head = torch.nn.LSTM(INPUTS, HIDDEN), torch.nn.Linear(HIDDEN + INPUTS, len(KNOTS))
    weights = [*lstm.parameters(), *head.parameters()]
    optimiser = torch.optim.AdamW(weights, PEAK_RATE, weight_decay=WEIGHT_DECAY, fused=True)

    def step():
        log_volatility = head(torch.cat([lstm(inputs)[0][WARM_UP:], inputs[WARM_UP:]], dim=2))
        ratio = targets.nan_to_num() * torch.exp(-log_volatility)
        loss = (ratio + log_volatility * ~targets.isnan()).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM)
        optimiser.step()
        return loss.item()

    def layer_time(units):
        layer, d_hidden = torch.nn.LSTM(INPUTS, units), torch.ones(STEPS, BATCH, units)
        return best_time(repeated(lambda: (layer.zero_grad(), layer(inputs)[0].backward(d_hidden))))

    times = {f"layer {units}": layer_time(units) for units in UNITS}
    return {"step": best_time(repeated(step)), **times}


def measure_torch_in(peer_python):
    code = "import json, benchmarks.lstm_speed as b; print(json.dumps(b.measure_torch()))"
    root = Path(__file__).parents[1]
    return json.loads(subprocess.check_output([peer_python, "-c", code], cwd=root))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer_python")
    theirs, ours = measure_torch_in(parser.parse_args().peer_python), measure_ours()
    print("BLAS kernel:", *{pool.get("architecture") for pool in threadpool_info()})
    speed = {name: theirs[name] / ours[name] for name in ours}
    for name, ratio in speed.items():
        print(
            f"{name:10} {ours[name] * 1e3:6.2f} ms, torch {theirs[name] * 1e3:6.2f}: {ratio:.2f}×"
        )
    layers = statistics.geometric_mean(speed[f"layer {units}"] for units in UNITS)
    print(f"layers, geometric mean: {layers:.2f}× as fast")


if __name__ == "__main__":
    main()
