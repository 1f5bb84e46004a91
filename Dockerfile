# The same image serves as the Ray head, the workers and the command line:
#   docker build -t corpus .
#   docker run --rm --shm-size 1g -v "$PWD:/data" corpus corpus run /data/in -o /data/out
FROM python:3.11-bookworm AS build
COPY . /source
RUN python -m venv /opt/corpus && /opt/corpus/bin/pip install --constraint /source/constraints.txt /source

FROM python:3.11-slim-bookworm
# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/corpus /opt/corpus
RUN ln -s /opt/corpus/bin/corpus /opt/corpus/bin/ray /usr/local/bin/ && useradd --create-home --uid 1000 corpus
ENV PATH=/opt/corpus/bin:$PATH RAY_USAGE_STATS_ENABLED=0
USER corpus
WORKDIR /home/corpus
# The models have separate licences (docs/models.md). Check them before you publish this image.
ARG LANGUAGES="en es it ocr"
RUN corpus models add $LANGUAGES
CMD ["corpus", "--help"]
