# A coordinator, workers, Prometheus and Grafana on one machine. See docs/reference/clusters.md.
# Needs Compose 2.15 or later, for systempaths=unconfined.
x-node: &node
  image: croupier:0.3.0
  environment:
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?make one with openssl rand -hex 32}
  # Ray keeps its object store there.
  shm_size: 512m
  ulimits:
    nofile: 65536

services:
  coordinator:
    <<: *node
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        RUNTIMES: ${RUNTIMES:-}
        EXTRAS: ${EXTRAS:-}
        LIBRARIES: ${LIBRARIES:-}
    # Models' keys and bots' secrets. Workers, which run the bots, are given none of this file.
    env_file: ${KEYS_FILE:-./no-keys.env}
    command: >-
      node --cpus 0 --
      croupier run /league/league.yaml --data /data/league --ray coordinator:6379
      --metrics-host 0.0.0.0 --json-log
    volumes:
      - ${LEAGUE_FOLDER:-./kubernetes}:/league:ro
      - data:/data
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('coordinator', 6379))"]
      interval: 5s
      start_period: 2m
    restart: on-failure:3
    stop_grace_period: 45s

  worker:
    <<: *node
    command: node --join coordinator:6379 --cpus ${WORKER_CPUS:-2}
    depends_on:
      coordinator:
        condition: service_healthy
    # What bubblewrap needs. The coordinator runs no bots, so it keeps the defaults.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    mem_limit: ${WORKER_MEMORY:-4g}
    pids_limit: 8192
    restart: on-failure:10
    deploy:
      replicas: 2

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/croupier.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/croupier.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/croupier.json:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  data:
  metrics:
