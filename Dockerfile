FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
RUN npm ci --ignore-scripts
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY migrations migrations
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/decilog
RUN install -d -o node -g node -m 700 /data

# Without DECILOG_REQUIRE_DATABASE, a forgotten DATABASE_URL would quietly fill a database inside the container.
ENV NODE_ENV=production \
    DECILOG_REQUIRE_DATABASE=1 \
    DECILOG_DATA_DIR=/data \
    DECILOG_CONFIG=/etc/decilog/decilog.yaml \
    DECILOG_LISTEN=0.0.0.0:8800 \
    DECILOG_ADMIN_LISTEN=0.0.0.0:8801

# The node user, by number so that Kubernetes can tell it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 8800 8801
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.DECILOG_ADMIN_LISTEN.split(':').pop()}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["decilog"]
CMD ["serve"]
