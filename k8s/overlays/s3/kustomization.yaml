# Recordings and the archive on S3. The Secret `hemicycle-s3` holds the AWS_* variables; see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hemicycle

resources:
  - ../../base

images:
  - name: hemicycle
    newName: registry.example.org/hemicycle
    newTag: 0.1.0

patches:
  - target:
      kind: RayJob
    patch: |-
      - op: replace
        path: /spec/entrypoint
        value: >-
          hemicycle run s3://parliament/recordings --out s3://parliament/archive
          --config /etc/hemicycle/settings.toml --engine ray --address auto --ignore-known-failures
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/containers/0/envFrom
        value: [{secretRef: {name: hemicycle-s3}}]
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/envFrom
        value: [{secretRef: {name: hemicycle-s3}}]
      # Each of a worker's four processes keeps up to 2 GiB of fetched blocks.
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/resources/requests/ephemeral-storage
        value: 9Gi
