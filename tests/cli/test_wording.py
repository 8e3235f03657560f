import pytest

from app.cli.wording import in_command_terms


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("GET /backtests lists them.", "`tickcone backtests` lists them."),
        ("Use POST /simulations.", "Use `tickcone simulate`."),
        ("Use replace=true or screen=false.", "Use --replace or --no-screen."),
        ("Say date_order=dmy.", "Say --date-order dmy."),
        ("Name one with ticker=.", "Name one with --ticker."),
        ("Write ticker=A&date_order=dmy.", "Write --ticker A --date-order dmy."),
        ("EURUSD=X has charset=utf8; see GET /metrics.", None),
    ],
)
def test_remedies_are_in_the_command_lines_terms(message, shown):
    fields = ["replace", "screen", "date_order", "ticker"]
    assert in_command_terms(message, fields) == (shown or message)
