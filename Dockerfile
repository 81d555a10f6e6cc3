# test/live/package.test.ts runs the build stage's RUN lines as they stand, so each is one line and uses relative paths only.
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund
RUN npm pack && mkdir app data && tar -xzf lookout-sre-*.tgz -C app --strip-components=1
RUN cp package-lock.json app && npm ci --prefix app --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/app /app
# The embedded database goes in the working directory, the only place that Lookout writes to.
COPY --from=build --chown=65532:65532 /src/data /data
WORKDIR /data
VOLUME /data
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "/app/dist/cli.js"]
CMD ["serve"]
