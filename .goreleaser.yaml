# goreleaser release --snapshot --clean
version: 2
project_name: helix
before:
  hooks:
    - sh -c 'mkdir -p completions && for shell in bash zsh fish; do go run ./cmd/helix completion $shell > completions/helix.$shell; done'
builds:
  - &build
    id: helix
    binary: helix
    main: ./cmd/helix
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/helixcoder/helix/internal/front/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: helix-fleet
    binary: helix-fleet
    main: ./cmd/helix-fleet
archives:
  - files: [LICENSE, README.md, helm/README.md, docs/*, completions/*]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
