# For machines that cannot confine student code themselves. See docs/sandbox.md.
FROM python:3.12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE requirements-dev.txt /src/
COPY autograder /src/autograder
RUN pip install --no-cache-dir --constraint /src/requirements-dev.txt "/src[course]" \
    && rm -rf /src \
    && python -c "import matplotlib.pyplot"
WORKDIR /course
ENTRYPOINT ["autograder"]
