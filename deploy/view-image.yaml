# The operands' sidecar is the operator's image. This makes `images`, here or in an overlay, change both.
images:
  - {kind: Deployment, path: spec/template/metadata/annotations/view-image}
