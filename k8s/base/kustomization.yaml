apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hemicycle

resources:
  - namespace.yaml
  - rayjob.yaml
  - network-policy.yaml
  - nightly.yaml
  - resume.yaml

configMapGenerator:
  - name: hemicycle-settings
    files: [settings.toml]
    options:
      disableNameSuffixHash: true # Kustomize would not find the name inside a RayJob
  - name: hemicycle-nightly
    files: [nightly.py]
