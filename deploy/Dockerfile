# From the repository's root:
#   docker build -f deploy/Dockerfile -t tabsearch .
#   docker build -f deploy/Dockerfile --target cuda -t tabsearch-cuda .

FROM python:3.11.15-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 \
    PIP_ROOT_USER_ACTION=ignore \
    PYTHONUNBUFFERED=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    HF_HOME=/cache/huggingface \
    TABSEARCH_CACHE=/cache/tabsearch \
    TABSEARCH_INDEX=/data/index
RUN useradd --uid 10001 --create-home tabsearch \
    && install --directory --owner tabsearch /cache /data
WORKDIR /data
ENTRYPOINT ["tabsearch"]

# torch's wheel brings the CUDA libraries, and NVIDIA's container toolkit brings the driver.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install torch==2.13.0
RUN --mount=target=/source pip install "/source[cluster,llm,pdf]"
USER 10001

FROM base AS cpu
RUN --mount=target=/source pip install "/source[cluster,llm,pdf]"
USER 10001
