"""NeuralForecast's default LSTM with a quantile loss, on one thread: FOLDER"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from neuralforecast import NeuralForecast
from neuralforecast.losses.pytorch import MQLoss
from neuralforecast.models import LSTM


def long_frame(series):
    parts = [
        pd.DataFrame({"unique_id": n, "ds": range(len(y)), "y": y}) for n, y in enumerate(series)
    ]
    return pd.concat(parts, ignore_index=True)


torch.set_num_threads(1)
folder = sys.argv[1]
quiet = {"enable_progress_bar": False, "logger": False, "enable_checkpointing": False}
model = NeuralForecast([LSTM(h=10, loss=MQLoss(level=[50, 80, 90, 95]), **quiet)], freq=1)
training = long_frame(np.load(f"{folder}/training.npz").values())
began = time.process_time()
model.fit(training)
seconds = time.process_time() - began
peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

windows = np.load(f"{folder}/windows.npy")
tenth_day = model.predict(long_frame(windows)).groupby("unique_id").tail(1).sort_values("unique_id")
prices = np.sort(tenth_day.filter(like="LSTM").to_numpy(), axis=1)
np.save(f"{folder}/peer.npy", np.log((prices / windows[:, -1:]).clip(min=0.01)))
print(json.dumps({"seconds": seconds, "mib": peak / 1024}))
