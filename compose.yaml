# remessa on several processes that share one journal: one takes batches in and
# two settle them, with RabbitMQ and PostgreSQL.
#
#   REMESSA_RAIL=sandbox REMESSA_TOKEN=$(openssl rand -hex 16) docker compose up --build
#
# RabbitMQ and PostgreSQL publish no port. Set SERVICE_PASSWORD, before the
# first start, wherever other containers can reach them.
name: remessa

x-remessa: &remessa
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    rabbitmq: { condition: service_healthy }
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/health/live"]
    interval: 10s

x-settings: &settings
  REMESSA_RAIL: ${REMESSA_RAIL:?set it to sandbox, http or starkbank}
  REMESSA_TOKEN: ${REMESSA_TOKEN:?set it to a secret of your own}
  REMESSA_PAYERS: ${REMESSA_PAYERS:-}
  REMESSA_RAIL_URL: ${REMESSA_RAIL_URL:-}
  REMESSA_STARKBANK_ENVIRONMENT: ${REMESSA_STARKBANK_ENVIRONMENT:-}
  REMESSA_STARKBANK_ACCESS_ID: ${REMESSA_STARKBANK_ACCESS_ID:-}
  REMESSA_STARKBANK_KEY: ${REMESSA_STARKBANK_KEY:-}
  REMESSA_AMQP_URL: amqp://remessa:${SERVICE_PASSWORD:-remessa}@rabbitmq:5672/
  REMESSA_DATABASE_URL: postgres://remessa:${SERVICE_PASSWORD:-remessa}@postgres:5432/remessa

services:
  ingest:
    <<: *remessa
    environment:
      <<: *settings
      REMESSA_ROLES: ingest
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - inbox:/var/lib/remessa/inbox
      - outbox:/var/lib/remessa/outbox
      - data:/var/lib/remessa/data

  worker:
    <<: *remessa
    environment:
      <<: *settings
      REMESSA_ROLES: worker
    deploy: { replicas: 2 }

  rabbitmq:
    image: rabbitmq:4.2-alpine
    # RabbitMQ finds its data by host name.
    hostname: rabbitmq
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: remessa
      RABBITMQ_DEFAULT_PASS: ${SERVICE_PASSWORD:-remessa}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "5672"]
      interval: 3s
      retries: 40

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: remessa
      POSTGRES_PASSWORD: ${SERVICE_PASSWORD:-remessa}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, remessa]
      interval: 3s
      retries: 40

volumes: { inbox: {}, outbox: {}, data: {}, rabbitmq: {}, postgres: {} }
