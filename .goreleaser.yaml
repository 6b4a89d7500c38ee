version: 2
project_name: remessa

builds:
  - main: ./cmd/remessa
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/remessa/remessa/internal/daemon.release={{ .Version }}"]

archives:
  - files: [README.md, CHANGELOG.md, docs, samples/*.rem, samples/*.json, samples/*.csv, samples/client, packaging/alerts.yaml, packaging/remessa.service]

nfpms:
  - formats: [deb]
    maintainer: The remessa maintainers
    description: Settles batches of PIX, TED and boleto payments, one payment at a time
    section: misc
    dependencies: [adduser, ca-certificates]
    scripts: { postinstall: packaging/postinstall, preremove: packaging/preremove }
    contents:
      - { src: packaging/remessa.service, dst: /lib/systemd/system/remessa.service }
      # The sender's account is in the daemon's group, so only root reads the settings.
      - { src: packaging/remessa.env, dst: /etc/remessa/remessa.env, type: config|noreplace, file_info: { mode: 0600 } }
      - { src: README.md, dst: /usr/share/doc/remessa/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/remessa/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/remessa/docs, type: tree }
      - { src: samples/*.rem, dst: /usr/share/doc/remessa/samples/ }
      - { src: samples/*.json, dst: /usr/share/doc/remessa/samples/ }
      - { src: samples/*.csv, dst: /usr/share/doc/remessa/samples/ }
      - { src: samples/client, dst: /usr/share/doc/remessa/samples/client, type: tree }
      - { src: packaging/alerts.yaml, dst: /usr/share/doc/remessa/packaging/alerts.yaml }

changelog:
  disable: true
