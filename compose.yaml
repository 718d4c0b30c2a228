# Two replicas and PostgreSQL. Add POSTGRES_PASSWORD, of letters and digits, to .env.
#
# To back up, and to take a copy out of Docker, since `docker compose down --volumes` deletes the backups too:
#   docker compose exec signoff signoff backup backups/NAME
#   docker compose cp signoff:/home/signoff/backups/NAME .
#
# To restore, which replaces the database, read docs/how-to/back-up-and-restore.md, and then:
#   docker compose stop signoff
#   docker compose run --rm --entrypoint pg_restore signoff --file /dev/null backups/NAME/signoff.dump
#   docker compose exec postgres sh -c 'dropdb -U signoff signoff && createdb -U signoff signoff'
#   docker compose run --rm --entrypoint sh signoff -c 'pg_restore --dbname "$DATABASE_URL" backups/NAME/signoff.dump'
#   docker compose start signoff
# The second command only reads the backup. If it fails, don't go on.
services:
  signoff:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgresql://signoff:${POSTGRES_PASSWORD:?set it in .env}@postgres/signoff
    volumes:
      - ./signoff.toml:/home/signoff/signoff.toml:ro
      - backups:/home/signoff/backups
    deploy:
      replicas: 2
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15 # the version of the client in the Dockerfile
    environment:
      POSTGRES_USER: signoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "signoff"]
      interval: 2s
      retries: 30

volumes:
  backups:
  postgres:
