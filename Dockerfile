FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir /source && rm -rf /source \
    && useradd --create-home webgloss && install -d -o webgloss /data

USER webgloss
WORKDIR /data
ENV WEBGLOSS_WORKSPACE=/data/workspace
ENTRYPOINT ["webgloss"]
