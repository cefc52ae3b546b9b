# PostgreSQL, a server and workers, in place of compose.yaml. See docs/deploying.md.
name: drover-workers

x-database: &database
  DROVER_DATABASE_URL: postgres://drover:${DROVER_DATABASE_PASSWORD:?Set it to a long random text of letters and digits}@postgres/drover

x-migrations: &migrations
  type: bind
  source: ${DROVER_MIGRATIONS_DIR:?Set it to the absolute path of the folder with your migration files}
  target: /migrations
  read_only: true

x-member: &member # The image, the limits and the hardening.
  extends: { file: compose.yaml, service: drover }
  working_dir: /migrations
  networks: [default, database]
  depends_on:
    postgres: { condition: service_healthy }

services:
  drover:
    <<: *member
    command: serve ${DROVER_MIGRATIONS:-} --workers --host 0.0.0.0 --no-link --sandbox bubblewrap ${DROVER_RUN_FLAGS:-}
    environment: *database
    volumes:
      - *migrations

  worker:
    <<: *member
    # The server's service builds the image.
    build: !reset null
    pull_policy: never
    command: worker ${DROVER_MIGRATIONS:-} --drain-seconds 600 --concurrency 2 --sandbox bubblewrap
    # Longer than the drain, so that a worker hands its rows back before it is killed.
    stop_grace_period: 660s
    deploy:
      replicas: ${DROVER_WORKERS:-2}
    ports: !reset []
    healthcheck: !reset null
    environment:
      <<: *database
      # Only the server has a use for these.
      DROVER_TOKEN: ""
      DROVER_CALLBACK_SECRET: ""
    volumes: !override
      - *migrations
      # With no name, so that each worker has its own.
      - /var/cache/drover

  postgres:
    image: postgres:15
    # A worker opens up to 11.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    user: postgres
    environment:
      POSTGRES_USER: drover
      POSTGRES_PASSWORD: ${DROVER_DATABASE_PASSWORD}
    networks: [database]
    volumes:
      - database:/var/lib/postgresql/data
    read_only: true
    tmpfs: [/tmp, /var/run/postgresql]
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
    healthcheck:
      # Over TCP, as the image first starts a server that has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, drover]
      interval: 5s
      start_period: 30s

networks:
  database:
    internal: true

volumes:
  board:
  cache:
  database:
