import json

from hypothesis import given, settings
from hypothesis import strategies as st

from app.assistants.sizing import Keep, Rows, as_text, sized


@settings(max_examples=25)
@given(
    st.integers(0, 5000),
    st.integers(0, 40),
    st.sampled_from(["a", 'é"' * 900]),
    st.sampled_from(Keep),
)
def test_any_answer_fits_and_says_what_was_cut(count, nested, text, keep):
    row = {"value": 1 / 3, "notes": [text] * nested}
    answer = {"rows": [row] * count, "excluded": [text] * nested}
    short = sized(answer, Rows("rows", keep, 20, 0, count), str)
    assert len(json.dumps([as_text(short), short])) < 49_000
    said = " ".join(short.get("cut", ()))
    assert bool(short["rows"]) == bool(count)
    for name in ("rows", "excluded"):
        assert (len(short[name]) < len(answer[name])) == (f"`{name}`" in said)


def test_small_prices_and_large_amounts_keep_their_digits():
    short = sized({"coin": 0.0000123456789, "value": 123456789.126, "volume": 123456789}, None, str)
    assert short == {"coin": 0.00001234568, "value": 123456789.13, "volume": 123456789}
