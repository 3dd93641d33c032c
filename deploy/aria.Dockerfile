FROM python:3.12.11-slim
WORKDIR /app
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir . openai
COPY examples examples
USER nobody
