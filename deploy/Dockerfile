# From the repository's root: docker build --file deploy/Dockerfile --tag aeneas-db .

FROM python:3.11-slim-trixie AS build
# cpu, cuda12, cuda13 or tpu
ARG ACCELERATOR=cpu
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/aeneas-db \
    && /opt/aeneas-db/bin/pip install --constraint constraints.txt . "jax[${ACCELERATOR}]"


FROM python:3.11-slim-trixie
# pg_dump must have the server's major version, which Debian's own may not.
ARG POSTGRESQL=18
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install --yes --no-install-recommends "postgresql-client-${POSTGRESQL}" \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/aeneas-db --create-home aeneas \
    && install --directory --owner aeneas /var/cache/aeneas-db
COPY --from=build /opt/aeneas-db /opt/aeneas-db
ENV PATH=/opt/aeneas-db/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    AENEAS_HOME=/var/lib/aeneas-db \
    AENEAS_CACHE=/var/cache/aeneas-db
USER 10001
WORKDIR /var/lib/aeneas-db
EXPOSE 8000
ENTRYPOINT ["aeneas-db"]
CMD ["--help"]
