"""A FastAPI handler on the ORM and pandas, and one that only returns bytes: URL PORT FOLDER"""

import datetime
import sys
from pathlib import Path

import pandas as pd
import uvicorn
from fastapi import FastAPI, Response
from pandas_io import quarterly_slopes
from sqlalchemy import create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Stock(Base):
    __tablename__ = "stocks"
    ticker: Mapped[str] = mapped_column(primary_key=True)
    date: Mapped[datetime.date] = mapped_column(primary_key=True)
    close_price: Mapped[float]


app, engine = FastAPI(), create_engine(sys.argv[1])
bodies = {path.stem: path.read_bytes() for path in Path(sys.argv[3]).glob("*.json")}


@app.get("/orm/{symbol}")
def trend(symbol: str):
    with Session(engine) as session:
        bars = session.scalars(select(Stock).filter_by(ticker=symbol).order_by(Stock.date))
        frame = pd.DataFrame(
            [(bar.date, bar.close_price) for bar in bars], columns=["Date", "Close"]
        )
    return quarterly_slopes(frame)


@app.get("/bare/{name}")
async def bare(name: str):
    return Response(bodies[name], media_type="application/json")


uvicorn.run(app, port=int(sys.argv[2]), access_log=False, log_level="warning")
