# Workers on an NVIDIA GPU: docker compose --file compose.yaml --file compose.gpu.yaml up --detach
services:
  worker:
    image: aeneas-db:cuda13
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: {ACCELERATOR: cuda13}
    environment:
      JAX_PLATFORMS: cuda  # fail, and do not fall back on the CPU
    deploy:
      replicas: 1
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
