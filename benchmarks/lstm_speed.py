"""Our LSTM beside PyTorch's on one thread: a whole training step, and the layer alone."""

import json
import timeit
from functools import partial
from statistics import geometric_mean

import numpy as np

from benchmarks.bench import Row
from tickcone.models.bands import KNOTS
from tickcone.models.lstm.examples import BATCH, SCORED, WARM_UP, volatility_loss
from tickcone.models.lstm.model import HIDDEN, PEAK_RATE, WEIGHT_DECAY
from tickcone.models.neural.lstm import Unrolled
from tickcone.models.neural.network import Network
from tickcone.models.neural.optimisers import Muon
from tickcone.models.neural.training import MAX_GRADIENT_NORM, Schedule, train

INPUTS, STEPS, UNITS = 44, WARM_UP + SCORED, (16, 32, 64, 128)
ROUNDS, CALLS = 9, 100


def measure_ours():
    rng = np.random.default_rng(0)
    # Laid out as batches come out of the examples.
    inputs = rng.standard_normal((STEPS, BATCH, INPUTS), np.float32).swapaxes(1, 2)
    loss = partial(
        volatility_loss, rng.standard_exponential((SCORED, len(KNOTS), BATCH), np.float32)
    )
    network = Network.initial(INPUTS, HIDDEN, len(KNOTS), rng)
    schedule = Schedule(CALLS, PEAK_RATE, WEIGHT_DECAY, Muon)
    steps = partial(train, network, lambda: (inputs, loss), SCORED, schedule)

    def layer_time(units):
        layer = Unrolled(Network.initial(INPUTS, units, 1, rng).gates, STEPS, BATCH)
        d_hidden = np.ones((STEPS, units, BATCH), np.float32)
        times = timeit.repeat(
            lambda: (layer.forward(inputs), layer.backward(d_hidden)), number=CALLS, repeat=ROUNDS
        )
        return min(times) / CALLS

    step = min(timeit.repeat(steps, number=1, repeat=ROUNDS)) / CALLS
    return {"step": step, "layers": list(map(layer_time, UNITS))}


def measure(bench):
    shapes = {"inputs": INPUTS, "hidden": HIDDEN, "outputs": len(KNOTS), "units": UNITS}
    shapes |= {"steps": STEPS, "scored": SCORED, "batch": BATCH, "rounds": ROUNDS, "calls": CALLS}
    shapes |= {"rate": PEAK_RATE, "decay": WEIGHT_DECAY, "clip": MAX_GRADIENT_NORM}
    peer, ours = bench.peer("torch_lstm.py", json.dumps(shapes)), measure_ours()
    for what, mine, theirs, least in (
        ("A training step, beside PyTorch", [ours["step"]], [peer["step"]], 2),
        (
            "The layer at 16, 32, 64 and 128 units, beside torch.nn.LSTM",
            ours["layers"],
            peer["layers"],
            1,
        ),
    ):
        ratio = geometric_mean(theirs) / geometric_mean(mine)
        both = (
            ", ".join(f"{1000 * time:.2f}" for time in times) + " ms" for times in (mine, theirs)
        )
        yield Row(what, *both, f"{ratio:.2f}× as fast", f"{least}×", ratio >= least)
