# Helm and Kustomize render a repository's manifests. Go verifies each release against its checksum database.
FROM --platform=$BUILDPLATFORM golang:1.26 AS renderers
ARG TARGETARCH
ENV CGO_ENABLED=0 GOARCH=$TARGETARCH
RUN go install -trimpath -ldflags='-s -w' helm.sh/helm/v4/cmd/helm@v4.2.0
RUN go install -trimpath -ldflags='-s -w' sigs.k8s.io/kustomize/kustomize/v5@v5.8.1
# A cross-compiled program lands in a folder of its own.
RUN mkdir /renderers && find /go/bin -type f -exec mv -t /renderers {} +

# test/live/package.test.ts runs the build stage's RUN lines as they stand, so each is one line and uses relative paths only.
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund
RUN npm pack && mkdir app data && tar -xzf lookout-sre-*.tgz -C app --strip-components=1
RUN cp package-lock.json app && npm ci --prefix app --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git && rm -rf /var/lib/apt/lists/*
COPY --from=renderers /renderers /usr/local/bin
COPY --from=build /src/app /app
# The embedded database goes in the working directory, the only place that Lookout writes to.
COPY --from=build --chown=65532:65532 /src/data /data
WORKDIR /data
VOLUME /data
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "/app/dist/cli.js"]
CMD ["serve"]
