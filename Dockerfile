FROM python:3.11-slim

COPY . /source
# Faust has no wheel for Linux on ARM, where pip compiles it.
RUN apt-get update && apt-get install -y --no-install-recommends g++ \
    && pip install --no-cache-dir "/source[parquet,postgres]" \
    && apt-get purge -y --auto-remove g++ && rm -rf /source /var/lib/apt/lists/* \
    && useradd --create-home webgloss && install -d -o webgloss /data

USER webgloss
WORKDIR /data
ENV WEBGLOSS_WORKSPACE=/data/workspace
ENTRYPOINT ["webgloss"]
