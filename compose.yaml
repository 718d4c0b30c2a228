# Two replicas and PostgreSQL. Add POSTGRES_PASSWORD, of letters and digits, to .env.
services:
  signoff:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgresql://signoff:${POSTGRES_PASSWORD:?set it in .env}@postgres/signoff
    volumes:
      - ./signoff.toml:/home/signoff/signoff.toml:ro
    deploy:
      replicas: 2
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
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
  postgres:
