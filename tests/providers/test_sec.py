import asyncio
import json
from datetime import date

import httpx
import pytest

from app.providers.filings import revenue_growth, trailing_earnings
from app.providers.sec import Sec, read_company
from tests.standins.macro import CONTACT, company_facts, facts_path, macro_server
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.errors import ProviderError

FISCAL_2017, FISCAL_2018 = ("2016-09-25", "2017-09-30"), ("2017-10-01", "2018-09-29")


def earnings(facts, splits=()):
    company = read_company(company_facts(EarningsPerShareDiluted=facts))
    return trailing_earnings(company.earnings, dict(splits))


def recorded(symbol):
    (file,) = (DATA / "macro").glob(f"companyfacts_*_{symbol}.json")
    return read_company(file.read_bytes())


def ask(server, question):
    async def run():
        async with httpx.AsyncClient() as client:
            return await question(Sec(client, server.url, CONTACT))

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("recorded_splits", "restated"),
    [(True, False), (False, True), (True, True)],
    ids=["recorded", "restated", "both"],
)
def test_earnings_filed_before_a_split_are_divided_by_it_once(recorded_splits, restated):
    facts = [(*FISCAL_2017, "2017-11-03", 9.21), (*FISCAL_2018, "2018-11-05", 2.98)]
    facts += [(*FISCAL_2017, "2018-11-05", 2.30)] * restated
    before, after = earnings(facts, [(date(2018, 8, 31), 4)] * recorded_splits).values()
    assert after / before - 1 == pytest.approx(0.294, abs=0.0005)


@pytest.mark.parametrize(("restated", "expected"), [(62.9, 62.9), (9.08, 6.29)])
def test_a_reverse_split_changes_the_past_and_a_correction_does_not(restated, expected):
    facts = [(*FISCAL_2017, "2017-11-03", 6.29), (*FISCAL_2017, "2018-01-25", restated)]
    assert list(earnings(facts).values()) == pytest.approx([expected, restated])


def test_twelve_months_are_known_from_the_day_after_filing():
    facts = [
        ("2022-01-01", "2022-09-30", "2022-10-20", 3),
        ("2022-01-01", "2022-12-31", "2023-02-01", 5),
        ("2023-07-01", "2023-09-30", "2023-10-20", 1),
        ("2023-01-01", "2023-09-30", "2023-10-20", 4),
    ]
    assert earnings(facts) == {date(2023, 2, 2): 5, date(2023, 10, 21): 6}


def test_revenue_growth_spans_a_change_of_tag():
    body = company_facts(
        SalesRevenueNet=[(*FISCAL_2017, "2017-11-03", 200), (*FISCAL_2018, "2018-11-05", 9)],
        Revenues=[(*FISCAL_2018, "2018-11-05", 250)],
    )
    assert revenue_growth(read_company(body).revenue) == {date(2018, 11, 6): 25}


@needs_vendor_data
def test_apples_figures_are_the_same_with_or_without_a_record_of_its_splits():
    apple = recorded("AAPL")
    figures = trailing_earnings(apple.earnings, {date(2014, 6, 9): 7, date(2020, 8, 31): 4})
    assert figures[date(2017, 11, 4)] == pytest.approx(9.21 / 4)
    assert figures[date(2018, 11, 6)] / figures[date(2017, 11, 4)] == pytest.approx(1.294, abs=1e-3)
    assert trailing_earnings(apple.earnings, {}) == pytest.approx(figures)
    assert revenue_growth(apple.revenue)[date(2018, 11, 6)] == pytest.approx(15.86, abs=0.01)


@needs_vendor_data
def test_teslas_figures_are_the_same_with_or_without_a_record_of_its_splits():
    filings = recorded("TSLA").earnings
    figures = trailing_earnings(filings, {date(2020, 8, 31): 5, date(2022, 8, 25): 3})
    assert trailing_earnings(filings, {}) == pytest.approx(figures)


def test_a_foreign_filers_figures_are_in_its_own_currency_and_its_present_rules():
    years = [(f"{year}-01-01", f"{year}-12-31", f"{year + 1}-04-01") for year in (2020, 2021, 2022)]
    own = [(*year, value) for year, value in zip(years[1:], (600, 660), strict=True)]
    facts = company_facts("ifrs-full", "TWD", Revenue=own, BasicEarningsLossPerShare=own)
    facts = json.loads(facts)["facts"]
    translated = json.loads(company_facts(Revenues=[(*years[2], 21)]))["facts"]["us-gaap"]
    facts["ifrs-full"]["Revenue"]["units"] |= translated["Revenues"]["units"]
    facts |= json.loads(company_facts(currency="TWD", Revenues=[(*years[0], 5)]))["facts"]
    company = read_company(json.dumps({"facts": facts}).encode())
    assert revenue_growth(company.revenue) == {date(2023, 4, 2): pytest.approx(10)}
    assert list(trailing_earnings(company.earnings, {}).values()) == [600, 660]


@needs_vendor_data
def test_a_recorded_ifrs_filer_has_figures():
    company = read_company((DATA / "recorded/sec_companyfacts_LPA_ifrs.json").read_bytes())
    # The later filing restates 2023's 0.019 a share as 0.11, on fewer shares.
    earnings = trailing_earnings(company.earnings, {})
    assert list(earnings.values()) == pytest.approx([0.11, -0.94], abs=0.005)
    assert list(revenue_growth(company.revenue).values()) == pytest.approx([23.3, 11.2], abs=0.05)


def test_requests_carry_the_contact_and_a_fund_has_no_accounts():
    with macro_server() as server:
        server.serve_generated("ACME")
        assert ask(server, Sec.company_numbers) == {"ACME": 1}
        assert ask(server, lambda sec: sec.company(1)).earnings
        assert ask(server, lambda sec: sec.company(2)) is None
    assert {agent for _, agent in server.requests} == {CONTACT}


@pytest.mark.parametrize("answer", [403, b"<html></html>", b'{"facts": {"us-ga', b"[]"])
def test_an_unusable_answer_is_a_provider_error(answer):
    with macro_server() as server:
        server.answers[facts_path(1)] = answer
        with pytest.raises(ProviderError, match="SEC"):
            ask(server, lambda sec: sec.company(1))
