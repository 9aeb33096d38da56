# The passwords come from .env beside this file: see docs/deploy.md.
name: aeneas-db

x-command: &command
  image: aeneas-db
  pull_policy: never  # it is built here, by migrate
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-logging: &logging
  driver: local  # which rotates

x-service: &service
  <<: *command
  restart: unless-stopped
  logging: *logging
  volumes: ["cache:/var/cache/aeneas-db"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    valkey: {condition: service_healthy}

x-as-owner: &as-owner
  AENEAS_DATABASE_URL: postgresql://aeneas_owner@postgres:5432/aeneas
  PGPASSWORD: ${OWNER_PASSWORD:?set it in .env}

x-as-worker: &as-worker
  AENEAS_DATABASE_URL: postgresql://aeneas_worker@postgres:5432/aeneas
  PGPASSWORD: ${WORKER_PASSWORD:?set it in .env}
  AENEAS_BROKER_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@valkey:6379/0

services:
  postgres:
    image: pgvector/pgvector:pg18-trixie
    restart: unless-stopped
    logging: *logging
    command: [postgres, -c, shared_buffers=1GB, -c, maintenance_work_mem=1GB, -c, max_wal_size=4GB]
    shm_size: 1g
    stop_grace_period: 1m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
      - ./init.sql:/docker-entrypoint-initdb.d/aeneas.sql:ro
    healthcheck:
      # Over TCP, because the socket answers while init.sql is still running.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 5m

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    logging: *logging
    command: [valkey-server, /etc/valkey.conf]
    configs:
      - {source: valkey, target: /etc/valkey.conf}
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD, valkey-cli, -e, ping]
      interval: 5s

  migrate:
    <<: *command
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    entrypoint: [sh, -ec]
    command:
      - |
        aeneas-db migrate
        printenv WORKER_PASSWORD | aeneas-db role grant aeneas_worker worker --password
        printenv EDITOR_PASSWORD | aeneas-db role grant aeneas_editor editor --password
    environment:
      <<: *as-owner
      WORKER_PASSWORD: ${WORKER_PASSWORD:?set it in .env}
      EDITOR_PASSWORD: ${EDITOR_PASSWORD:?set it in .env}
    depends_on:
      postgres: {condition: service_healthy}

  dispatcher:
    <<: *service
    command: [dispatcher]
    environment: *as-worker

  worker:
    <<: *service
    command: [worker, --no-dispatcher, --processes=1]
    deploy:
      replicas: ${WORKERS:-1}
    stop_grace_period: 30s  # for the batch in hand
    environment:
      <<: *as-worker
      PJRT_NPROC: "1"  # one core each

  site:
    <<: *service
    command: [serve, --host=0.0.0.0, --port=8000, --accounts]
    ports: ["127.0.0.1:${SITE_PORT:-8000}:8000"]
    environment:
      AENEAS_DATABASE_URL: postgresql://aeneas_editor@postgres:5432/aeneas
      PGPASSWORD: ${EDITOR_PASSWORD:?set it in .env}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/health")

  # For `docker compose run`: any command, as the schema's owner, in the folder mounted at /files.
  admin:
    <<: *command
    profiles: [admin]
    working_dir: /files
    environment:
      <<: *as-owner
      AENEAS_HOME: /files/.aeneas
      AENEAS_CACHE: /files/.aeneas/cache
    depends_on:
      postgres: {condition: service_healthy}

configs:
  valkey:
    # A file, since --requirepass would show in the process list. The queue is in PostgreSQL.
    content: |
      requirepass ${VALKEY_PASSWORD:?set it in .env}
      save ""

volumes:
  cache:
  database:
