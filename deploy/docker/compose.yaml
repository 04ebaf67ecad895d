# pbem with PostgreSQL. The password comes from a file called .env beside this one;
# docs/operations.md has the commands.

name: pbem

services:
  pbem:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    environment:
      PBEM_DATABASE: postgresql://pbem@database/pbem
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    ports:
      # For a mail server on this machine. Write "25:8025" to take mail directly, and remove
      # this if pbem reads a mailbox.
      - "127.0.0.1:8025:8025"
    networks: [default, private]
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pbem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    networks: [private]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the server that runs only for the first set-up does not offer.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=pbem]
      interval: 5s
      retries: 20

networks:
  private:
    internal: true

volumes:
  data:
  database:
