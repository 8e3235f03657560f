FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY migrations migrations
COPY tickcone tickcone
COPY app app
RUN python -m venv /opt/tickcone \
    && /opt/tickcone/bin/pip install --no-cache-dir --constraint constraints.txt ".[dask]"

FROM python:3.12-slim
COPY --from=build /opt/tickcone /opt/tickcone
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home tickcone && install -d -o tickcone /data /secrets
USER tickcone
WORKDIR /data
ENV PATH=/opt/tickcone/bin:$PATH XDG_DATA_HOME=/data
EXPOSE 8000
CMD ["tickcone", "serve", "--host", "0.0.0.0"]
