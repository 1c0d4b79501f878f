# One Kafka broker and every role. See docs/kafka.md.
name: webgloss

x-webgloss: &webgloss
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 60s # SIGTERM waits for the record in hand
  environment:
    WEBGLOSS_BROKER: kafka:19092
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck: &healthcheck
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9100/metrics')"]
    interval: 15s
    timeout: 10s
    start_period: 30s

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    # The image gives every cluster the same id, and workspaces tell clusters apart by it. A volume keeps the one it has.
    command:
      - sh
      - -c
      - >-
        CLUSTER_ID=$$(grep -s ^cluster.id= /var/lib/kafka/data/meta.properties | cut -d= -f2 | grep .
        || /opt/kafka/bin/kafka-storage.sh random-uuid) exec /etc/kafka/docker/run
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 20s
      retries: 12

  crawler:
    <<: *webgloss
    command: [worker, crawler, --metrics-host, 0.0.0.0, --metrics-port, "9100"]

  filter:
    <<: *webgloss
    command: [worker, filter, --metrics-host, 0.0.0.0, --metrics-port, "9100"]

  spot:
    <<: *webgloss
    command: [worker, spot, --metrics-host, 0.0.0.0, --metrics-port, "9100"]

  annotate:
    <<: *webgloss
    command: [worker, annotate, --metrics-host, 0.0.0.0, --metrics-port, "9100"]

  view:
    <<: *webgloss
    command: [worker, view, --metrics-host, 0.0.0.0, --metrics-port, "9100"]
    # Each copy gets a volume of its own. One that starts empty is restored from Kafka.
    volumes: ["/data"]

  sinks:
    <<: *webgloss
    command: [worker, sinks, --metrics-host, 0.0.0.0, --metrics-port, "9100"]
    volumes: ["workspace:/data"]

  bureau:
    <<: *webgloss
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["workspace:/data"]
    environment:
      WEBGLOSS_BROKER: kafka:19092
      # Inside its container the bureau listens beyond loopback, so it will not start without a token.
      WEBGLOSS_TOKEN: ${WEBGLOSS_TOKEN:-}
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

  # With `--profile postgres`: a database, and a worker that keeps it equal to the current view.
  postgres:
    profiles: [postgres]
    image: postgres:17
    restart: unless-stopped
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: webgloss
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # the server will not start without one
    healthcheck:
      test: [CMD, pg_isready, -U, webgloss]
      interval: 10s

  sync:
    <<: *webgloss
    profiles: [postgres]
    command: [sync, "postgresql://webgloss@postgres/webgloss", --follow]
    environment:
      WEBGLOSS_BROKER: kafka:19092
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      disable: true

volumes:
  kafka:
  postgres:
  workspace:
