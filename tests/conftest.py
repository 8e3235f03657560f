import os

from hypothesis import settings

os.environ["TICKCONE_OFFLINE"] = "true"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
