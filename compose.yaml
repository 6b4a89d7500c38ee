# remessa on several processes that share one journal: one takes batches in and
# two settle them, with RabbitMQ and PostgreSQL.
#
#   REMESSA_RAIL=sandbox REMESSA_TOKEN=$(openssl rand -hex 16) docker compose up --build
#
# Every setting comes from the shell or from .env, but REMESSA_ROLES, which each
# service has its own of. REMESSA_INBOX, REMESSA_OUTBOX, REMESSA_DATA,
# REMESSA_CUSTOMER_FOLDERS, REMESSA_BANK_FOLDERS and REMESSA_HTTP_ADDR are the host's side of a volume or
# a port. A file that a setting names goes in ./secrets, and is /run/secrets/NAME to the daemon.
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
    test: [CMD-SHELL, 'wget -q --no-check-certificate -O /dev/null "http$${REMESSA_TLS_CERT:+s}://127.0.0.1:8080/health/live"']
    interval: 10s

# A name with no value is passed on from the shell or from .env, if it is set there.
x-settings: &settings
  GOGC: ${GOGC:-400}
  GOMEMLIMIT: ${GOMEMLIMIT:-96MiB}
  REMESSA_AMQP_URL: ${REMESSA_AMQP_URL-amqp://remessa:${SERVICE_PASSWORD:-remessa}@rabbitmq:5672/}
  REMESSA_DATABASE_URL: ${REMESSA_DATABASE_URL-postgres://remessa:${SERVICE_PASSWORD:-remessa}@postgres:5432/remessa}
  REMESSA_RAIL:
  REMESSA_RAIL_URL:
  REMESSA_RAIL_URL_FILE:
  REMESSA_RAIL_LOOKUP_URL:
  REMESSA_RAIL_LOOKUP_URL_FILE:
  REMESSA_RAIL_TOKEN:
  REMESSA_RAIL_TOKEN_FILE:
  REMESSA_RAIL_FORMERLY:
  REMESSA_RAIL_RATE:
  REMESSA_RAIL_TIMEOUT:
  REMESSA_RAIL_POLL:
  REMESSA_PAYERS:
  REMESSA_STARKBANK_ENVIRONMENT:
  REMESSA_STARKBANK_ACCESS_ID:
  REMESSA_STARKBANK_KEY:
  REMESSA_STARKBANK_KEY_FILE:
  REMESSA_DATABASE_URL_FILE:
  REMESSA_AMQP_URL_FILE:
  REMESSA_AMQP_PREFIX:
  REMESSA_TLS_CERT:
  REMESSA_TLS_KEY:
  REMESSA_TOKEN:
  REMESSA_TOKEN_FILE:
  REMESSA_TOKENS:
  REMESSA_TOKENS_FILE:
  REMESSA_TRUSTED_PROXIES:
  REMESSA_OIDC_ISSUER:
  REMESSA_OIDC_CLIENT_ID:
  REMESSA_OIDC_CLIENT_SECRET:
  REMESSA_OIDC_CLIENT_SECRET_FILE:
  REMESSA_MAIL_FROM:
  REMESSA_SMTP_URL_FILE:
  REMESSA_SMTP_URL:
  REMESSA_PUBLIC_URL:
  REMESSA_APPROVAL_ABOVE_CENTS:
  REMESSA_APPROVAL_DAILY_ABOVE_CENTS:
  REMESSA_APPROVAL_CHANGED_ABOVE_CENTS:
  REMESSA_APPROVAL_SIGNATURES:
  REMESSA_WEBHOOK_URL:
  REMESSA_WEBHOOK_URL_FILE:
  REMESSA_WEBHOOK_SECRET:
  REMESSA_WEBHOOK_SECRET_FILE:
  REMESSA_WEBHOOK_PRIVATE:
  REMESSA_WORKERS:
  REMESSA_CONFIRM_WINDOW:
  REMESSA_SEND_FROM:
  REMESSA_BANK_OPENS:
  REMESSA_BANK_CUTOFF:
  REMESSA_BOLETO_CUTOFF:
  REMESSA_BILL_CUTOFF:
  REMESSA_TAX_CUTOFF:
  REMESSA_CLOSED_DAYS:
  REMESSA_HOLD_REPEATS:
  REMESSA_REPEAT_DAYS:
  REMESSA_RETORNO_RECEIPTS:
  REMESSA_INSTITUTION_NAME:
  REMESSA_CUSTOMER_QUOTA_MB:
  REMESSA_RETENTION_DAYS:
  REMESSA_LANG:
  REMESSA_LOG_LEVEL:

services:
  ingest:
    <<: *remessa
    environment:
      <<: *settings
      REMESSA_ROLES: ingest
    ports: ["${REMESSA_HTTP_ADDR:-127.0.0.1:8080}:8080"]
    volumes:
      - ./secrets:/run/secrets:ro
      - ${REMESSA_INBOX:-inbox}:/var/lib/remessa/inbox
      - ${REMESSA_OUTBOX:-outbox}:/var/lib/remessa/outbox
      - ${REMESSA_CUSTOMER_FOLDERS:-customers}:/var/lib/remessa/customers
      - ${REMESSA_BANK_FOLDERS:-banks}:/var/lib/remessa/banks
      - ${REMESSA_DATA:-data}:/var/lib/remessa/data

  worker:
    <<: *remessa
    environment:
      <<: *settings
      REMESSA_ROLES: worker
    volumes:
      - ./secrets:/run/secrets:ro
      - ${REMESSA_BANK_FOLDERS:-banks}:/var/lib/remessa/banks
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

volumes: { inbox: {}, outbox: {}, customers: {}, banks: {}, data: {}, rabbitmq: {}, postgres: {} }
