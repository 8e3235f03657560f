"""pandas importing a file and finding its quarterly trends, in-process: URL FILE..."""

import json
import sys
import time

import numpy as np
import pandas as pd
from sqlalchemy import create_engine


def quarterly_slopes(frame):
    dates = pd.to_datetime(frame["Date"])
    return {
        str(quarter): np.polyfit((part.index - part.index[0]).days, part.to_numpy(), 1)[0]
        for quarter, part in frame["Close"].set_axis(dates).groupby(dates.dt.to_period("Q").array)
        if len(part) > 1
    }


if __name__ == "__main__":
    engine, imports, trends = create_engine(sys.argv[1]), [], []
    for number, file in enumerate(sys.argv[2:]):
        began = time.perf_counter()
        pd.read_csv(file).to_sql(f"peer{number}", engine, index=False)
        imported = time.perf_counter()
        quarterly_slopes(pd.read_sql(f"SELECT Date, Close FROM peer{number}", engine))
        imports.append(imported - began)
        trends.append(time.perf_counter() - imported)
    print(json.dumps({"import": np.median(imports[1:]), "trend": np.median(trends[1:])}))
