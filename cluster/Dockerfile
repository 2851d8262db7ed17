# From the root of the checkout:  docker build --file cluster/Dockerfile --tag hemicycle:0.1.0 .
FROM python:3.11-slim

# k8s/base/rayjob.yaml names the same version.
ARG RAY_VERSION=2.61.0
# With false, the head of each new cluster downloads the models.
ARG BAKE_MODELS=true
# For --transcribe and --captions. The captions' models come in their wheel.
ARG EXTRAS=ray,transcribe,captions
# Leave it empty if EXTRAS has no transcribe.
ARG WHISPER_MODEL=openai/whisper-small

# No virtual environment: KubeRay starts Ray from a login shell, which resets PATH.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir "/source[${EXTRAS}]" "ray[default]==${RAY_VERSION}" \
    && useradd --uid 1000 --create-home hemicycle

USER 1000:1000
WORKDIR /home/hemicycle

# A Ray head posts one report even when reports are off, and asks the clouds' metadata addresses where it is unless
# it finds this file.
ENV HOME=/home/hemicycle RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/
RUN echo "{}" > ray_bootstrap_config.yaml

RUN if [ "${BAKE_MODELS}" = true ]; then hemicycle models fetch ${WHISPER_MODEL:+--whisper-model "${WHISPER_MODEL}"}; fi

CMD ["hemicycle", "--help"]
