FROM python:3.11-slim
WORKDIR /src
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/scrubgym UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1

# The libraries first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY scrubgym scrubgym
COPY scrubgym_verifiers scrubgym_verifiers
RUN uv sync --frozen --no-dev --no-editable

RUN useradd --create-home --uid 1000 scrubgym
USER 1000
WORKDIR /home/scrubgym
ENV PATH=/opt/scrubgym/bin:$PATH
EXPOSE 7860
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
CMD ["scrubgym", "serve", "--host", "0.0.0.0"]
