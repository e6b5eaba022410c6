# The four passwords come from .env, which docs/docker.md shows how to write.
name: decilog

services:
  decilog:
    build: .
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://decilog@postgres:5432/decilog
      # Kept out of the URL, where some characters would need escaping.
      PGPASSWORD: ${DECILOG_DB_PASSWORD:?set DECILOG_DB_PASSWORD in .env}
    volumes:
      - ./docker/config:/etc/decilog:ro
      - decilog:/data
    ports:
      - 127.0.0.1:8800:8800
      - 127.0.0.1:8801:8801
    extra_hosts:
      - host.docker.internal:host-gateway
    # Time to finish the calls in flight and to empty the spool.
    stop_grace_period: 60s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_DB: decilog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      DECILOG_DB_PASSWORD: ${DECILOG_DB_PASSWORD:?set DECILOG_DB_PASSWORD in .env}
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:?set GRAFANA_DB_PASSWORD in .env}
    volumes:
      - ./docker/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5433}:5432
    healthcheck:
      # Over TCP, because the server that runs roles.sql answers on its Unix socket before the roles exist.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=decilog]
      interval: 3s
      retries: 20

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./monitoring/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?set GRAFANA_ADMIN_PASSWORD in .env}
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:?set GRAFANA_DB_PASSWORD in .env}
    volumes:
      - ./monitoring/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./monitoring/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports:
      - 127.0.0.1:3000:3000
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
      prometheus:
        condition: service_healthy

volumes:
  decilog:
  postgres:
  prometheus:
  grafana:
