apiVersion: v2
name: bundle
description: Not for installing. scripts/bundle.sh renders it to turn the operator's chart into an OLM bundle
version: 0.0.0
