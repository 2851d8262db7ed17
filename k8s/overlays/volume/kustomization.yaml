# Recordings and the archive on shared volumes, which user 1000 must be able to read and to write, respectively.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hemicycle

resources:
  - ../../base
  - claims.yaml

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
          hemicycle run /data/recordings --out /data/results/archive
          --config /etc/hemicycle/settings.toml --engine ray --address auto --ignore-known-failures
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/volumes/-
        value: &recordings {name: recordings, persistentVolumeClaim: {claimName: hemicycle-recordings, readOnly: true}}
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/volumes/-
        value: &archive {name: archive, persistentVolumeClaim: {claimName: hemicycle-archive}}
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/containers/0/volumeMounts/-
        value: &recordings-mount {name: recordings, mountPath: /data/recordings, readOnly: true}
      - op: add
        path: /spec/rayClusterSpec/headGroupSpec/template/spec/containers/0/volumeMounts/-
        value: &archive-mount {name: archive, mountPath: /data/results}
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/volumes
        value: [*recordings, *archive]
      - op: add
        path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/volumeMounts
        value: [*recordings-mount, *archive-mount]
