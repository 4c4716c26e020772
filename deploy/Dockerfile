# From the repository's root: docker build -f deploy/Dockerfile -t croupier:0.3.0 .
# This image has the C compiler for the hot loops, which the next one does without.
FROM python:3.11-bookworm AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source && cp /source/constraints.txt /wheel

FROM python:3.11-slim-bookworm

# Add what your bots need, such as --build-arg RUNTIMES="g++ default-jdk-headless nodejs".
ARG RUNTIMES=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap tini $RUNTIMES \
    && rm -rf /var/lib/apt/lists/*

# Croupier's extras, such as --build-arg EXTRAS=openspiel,pettingzoo.
ARG EXTRAS=""
RUN --mount=from=wheel,source=/wheel,target=/tmp/wheel \
    pip install --no-cache-dir --constraint /tmp/wheel/constraints.txt \
    "$(echo /tmp/wheel/*.whl)${EXTRAS:+[$EXTRAS]}"

# What `croupier install` takes, such as --build-arg LIBRARIES="kaggle pettingzoo:classic".
ARG LIBRARIES=""
RUN for library in $LIBRARIES; do PIP_NO_CACHE_DIR=1 croupier install "$library" || exit; done

# The empty file and the variables keep Ray quiet where `croupier node` is not what starts it.
RUN useradd --create-home --uid 1000 croupier \
    && echo '{}' > /home/croupier/ray_bootstrap_config.yaml \
    && install -d -o croupier -g croupier /data
ENV HOME=/home/croupier \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=disabled: \
    RAY_ENABLE_UV_RUN_RUNTIME_ENV=0 \
    RAY_worker_niceness=0 \
    RAY_DISABLE_FAILURE_SIGNAL_HANDLER=1 \
    RAY_worker_register_timeout_seconds=30 \
    GRPC_ENABLE_FORK_SUPPORT=0

USER 1000:1000
WORKDIR /data
ENTRYPOINT ["tini", "--", "croupier"]
CMD ["--help"]
