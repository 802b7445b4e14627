# From the repository's root: docker build -f deploy/Dockerfile -t vetka .

FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml requirements-dev.txt README.md LICENSE ./
COPY src src
# The pins only choose versions: no development tool is installed.
RUN python -m venv /opt/vetka \
    && /opt/vetka/bin/pip install --no-cache-dir --constraint requirements-dev.txt .

FROM python:3.14-slim
RUN useradd --uid 10001 --no-create-home vetka \
    && install --directory --owner vetka --mode 700 /data
COPY --from=build /opt/vetka /opt/vetka
ENV PATH=/opt/vetka/bin:$PATH VETKA_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/readyz', timeout=10)"]
ENTRYPOINT ["vetka"]
CMD ["serve", "--host", "0.0.0.0"]
