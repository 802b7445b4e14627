# Vetka and PostgreSQL, for a proxy on the same host. Beside this file, write a .env with
# POSTGRES_PASSWORD (letters and digits), VETKA_PUBLIC_URL, VETKA_SITES and any other VETKA_* variable.

services:
  vetka:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --workers, "2"]
    env_file: .env
    environment:
      VETKA_DATABASE_URL: postgresql://vetka:${POSTGRES_PASSWORD:?set it in .env}@postgres/vetka
      VETKA_PUBLIC_URL: ${VETKA_PUBLIC_URL:?set it in .env}
      # The host's proxy arrives from the gateway of the network below.
      VETKA_TRUSTED_PROXIES: ${VETKA_TRUSTED_PROXIES:-172.29.86.0/24}
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: vetka
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, vetka]
      interval: 5s
      retries: 12
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.86.0/24

volumes:
  postgres:
