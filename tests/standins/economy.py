"""BEA's, BLS's and the Treasury's replies, in the shapes that they publish."""

import csv
import json
import re
from datetime import date

import numpy as np

_PATHS = {
    "bea": r"/national/Release/TXT/NipaDataQ\.txt",
    "bls": r"/publicAPI/v1/timeseries/data/",
    "treasury": r"/resource-center/data-chart-center/interest-rates/daily-treasury-rates\.csv"
    r"/(\d{4})/all\?type=daily_treasury_yield_curve&field_tdr_date_value=\1&page&_format=csv",
}
OVER_QUOTA = json.dumps(
    {
        "status": "REQUEST_NOT_PROCESSED",
        "message": ["The daily threshold for total number of requests has been reached."],
        "Results": {},
    }
).encode()


def agency_at(path):
    return next((name for name, pattern in _PATHS.items() if re.fullmatch(pattern, path)), None)


class Economy:
    """Levels by the first day of their period, None where there is none. GDP is in billions.

    `faults` maps an agency, or a year of the Treasury's, to a body or a status. `asked` lists
    each request's agency and years. What is not out by `today` is withheld.
    """

    def __init__(self):
        self.gdp, self.cpi, self.rates = {}, {}, {}
        self.faults, self.asked, self.today = {}, [], date.max

    def generate(self, rng):
        def walk(days, start, spread):
            levels = start * np.exp(rng.normal(0, spread, len(days)).cumsum())
            return dict(zip(days.tolist(), levels.round(2).tolist(), strict=True))

        months = np.arange("1980-01", "2040-01", dtype="datetime64[M]").astype("datetime64[D]")
        days = np.arange("1990-01-02", "2040-01-01", dtype="datetime64[D]")
        self.gdp, self.cpi = walk(months[::3], 9000, 0.01), walk(months, 200, 0.01)
        self.rates = walk(days[np.is_busday(days)], 3, 0.005)

    def read_recorded(self, folder):
        """The same three series, as FRED republished them."""

        def levels(code):
            _, *rows = csv.reader((folder / f"{code}.csv").read_text().splitlines())
            return {date.fromisoformat(day): float(text) if text else None for day, text in rows}

        self.gdp, self.cpi, self.rates = map(levels, ("GDPC1", "CPIAUCSL", "DGS3MO"))

    def reply(self, agency, path, query):
        years = ()
        if agency == "bls":
            years = int(query["startyear"]), int(query["endyear"])
        elif agency == "treasury":
            years = (int(re.fullmatch(_PATHS[agency], path)[1]),)
        self.asked.append((agency, *years))
        for key in (agency, *years):
            if key in self.faults:
                return self.faults[key]
        return getattr(self, agency)(*years).encode()

    def _out(self, levels, after_days):
        return [one for one in levels.items() if (self.today - one[0]).days >= after_days]

    def bea(self):
        rows = [
            f'{code},{day.year}Q{(day.month + 2) // 3},"{level * factor:,.0f}"'
            for code, factor in (("A191RC", 1300), ("A191RX", 1000), ("A191RX1", 1))
            for day, level in self._out(self.gdp, 120)
        ]
        return "\r\n".join(["%SeriesCode,Period,Value", *rows, ""])

    def bls(self, first, last):
        data = [
            {"year": str(day.year), "period": f"M{day.month:02}", "periodName": f"{day:%B}"}
            | {"value": "-" if level is None else f"{level:.3f}", "footnotes": [{}]}
            for day, level in reversed(self._out(self.cpi, 44))
            if first <= day.year <= min(last, first + 9)
        ]
        results = {"series": [{"seriesID": "CUSR0000SA0", "data": data}]}
        return json.dumps({"status": "REQUEST_SUCCEEDED", "message": [], "Results": results})

    def treasury(self, year):
        shorter = ['"1 Mo"'] * (year >= 2001) + ['"1.5 Month"'] * (year >= 2025)
        rows = [
            f"{day:%m/%d/%Y},{'9.99,' * len(shorter)}{'' if rate is None else rate},9.99"
            for day, rate in reversed(self._out(self.rates, 1))
            if day.year == year
        ]
        return "\n".join([",".join(["Date", *shorter, '"3 Mo"', '"6 Mo"']), *rows]) if rows else ""
