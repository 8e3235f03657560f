"""The same network and loss in PyTorch, with fused AdamW, on one thread: SHAPES_AS_JSON"""

import json
import sys
import timeit
from types import SimpleNamespace

import torch

torch.set_num_threads(1)
given = SimpleNamespace(**json.loads(sys.argv[1]))
inputs = torch.randn(given.steps, given.batch, given.inputs)
targets = torch.empty(given.scored, given.batch, given.outputs).exponential_()
lstm = torch.nn.LSTM(given.inputs, given.hidden)
head = torch.nn.Linear(given.hidden + given.inputs, given.outputs)
weights = [*lstm.parameters(), *head.parameters()]
optimiser = torch.optim.AdamW(weights, given.rate, weight_decay=given.decay, fused=True)


def step():
    log_volatility = head(torch.cat([lstm(inputs)[0][-given.scored :], inputs[-given.scored :]], 2))
    ratio = targets.nan_to_num() * torch.exp(-log_volatility)
    loss = (ratio + log_volatility * ~targets.isnan()).mean()
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(weights, given.clip)
    optimiser.step()
    return loss.item()


def best_time(call):
    return min(timeit.repeat(call, number=given.calls, repeat=given.rounds)) / given.calls


def layer_time(units):
    layer, d_hidden = (
        torch.nn.LSTM(given.inputs, units),
        torch.ones(given.steps, given.batch, units),
    )
    return best_time(lambda: (layer.zero_grad(), layer(inputs)[0].backward(d_hidden)))


print(json.dumps({"step": best_time(step), "layers": list(map(layer_time, given.units))}))
