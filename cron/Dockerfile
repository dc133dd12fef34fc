# From the repository's root: docker build -f cron/Dockerfile -t pool:0.1.0 .
FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin pool

FROM debian:bookworm-slim
# TLS to Redis and S3 needs CA certificates. Time zones are built into the binary.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/target/release/pool /usr/local/bin/pool
# This user has no home to write to, so no default archive can appear and die with the container.
USER 65532:65532
ENTRYPOINT ["pool"]
CMD ["--help"]
