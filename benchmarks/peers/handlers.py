"""A FastAPI handler that only returns the bytes of a folder's JSON files: PORT FOLDER"""

import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Response

app = FastAPI()
bodies = {path.stem: path.read_bytes() for path in Path(sys.argv[2]).glob("*.json")}


@app.get("/bare/{name}")
async def bare(name: str):
    return Response(bodies[name], media_type="application/json")


uvicorn.run(app, port=int(sys.argv[1]), access_log=False, log_level="warning")
