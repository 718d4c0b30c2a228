# Each release of Debian has one version of PostgreSQL, and bookworm's is 15.
FROM python:3.11-slim-bookworm

# For backing up and restoring. It must be the version of the server in compose.yaml: an older client can't
# back that up, and a newer one's restore fails.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client-15 && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY bot /source/bot
COPY graphs /source/graphs
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[anthropic,bedrock,google,local,ollama,postgres,stripe]'

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home signoff && install -d -o signoff -m 700 /home/signoff/data /home/signoff/backups
USER signoff
WORKDIR /home/signoff

HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/readyz')"]
ENTRYPOINT ["signoff"]
CMD ["run", "--host", "0.0.0.0", "--health", "9090"]
