# All of tabsearch on one host. docs/deployment.md is the guide.
name: tabsearch

x-tabsearch: &tabsearch
  build: { context: .., dockerfile: deploy/Dockerfile, target: cpu }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, servers] # The default one reaches the model hub.
  depends_on:
    elasticsearch: { condition: service_healthy }
    qdrant: { condition: service_healthy }
    redis: { condition: service_healthy }

x-settings: &settings
  TABSEARCH_ELASTICSEARCH_URL: http://elasticsearch:9200
  TABSEARCH_ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD:?Set it in deploy/.env}
  TABSEARCH_QDRANT_URL: http://qdrant:6333
  TABSEARCH_QDRANT_API_KEY: ${QDRANT_API_KEY:?Set it in deploy/.env}
  TABSEARCH_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env}@redis:6379/0

x-worker: &worker
  <<: *tabsearch
  environment: *settings
  volumes: ["cache:/cache"]
  stop_grace_period: 2m # For the parcel in hand.
  healthcheck:
    # A worker announces itself in Redis for as long as its loop runs.
    test:
      - CMD
      - python
      - -c
      - |
        import os, redis, socket
        queue = redis.from_url(os.environ["TABSEARCH_REDIS_URL"])
        assert queue.keys(f"*:worker:{socket.gethostname()}-*")
    interval: 30s
    start_period: 1m

x-server: &server
  restart: unless-stopped
  networks: [servers]

services:
  api:
    <<: *tabsearch
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      TABSEARCH_API_KEY: ${TABSEARCH_API_KEY:?Set it in deploy/.env}
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]
    volumes: ["cache:/cache", "uploads:/data"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      interval: 30s
      start_period: 2m

  worker:
    <<: *worker
    command: [worker, --device, cpu]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: { context: .., dockerfile: deploy/Dockerfile, target: cuda }
    command: [worker, --device, cuda]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  elasticsearch:
    <<: *server
    image: docker.elastic.co/elasticsearch/elasticsearch:9.6.0
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?Set it in deploy/.env}
      ES_JAVA_OPTS: -Xms${ELASTIC_HEAP:-2g} -Xmx${ELASTIC_HEAP:-2g}
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      xpack.ml.enabled: "false"
      ingest.geoip.downloader.enabled: "false"
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      start_period: 3m

  qdrant:
    <<: *server
    image: qdrant/qdrant:v1.19.2
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?Set it in deploy/.env}
      QDRANT__SERVICE__ENABLE_CORS: "false"
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      # The image has no curl.
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/6333 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && head -1 <&3 | grep -q 200
      interval: 10s
      start_period: 3m

  redis:
    <<: *server
    image: redis:8.4.4-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?Set it in deploy/.env}
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in deploy/.env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 10s
      start_period: 1m

networks:
  servers:
    internal: true # The three servers can neither be reached from outside nor call out.

volumes:
  cache:
  uploads:
  elasticsearch:
  qdrant:
  redis:
