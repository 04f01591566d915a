version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, misspell, revive, unconvert, unparam]
  settings:
    forbidigo:
      forbid:
        - { pattern: ^rapid\.Check$, msg: "use property.Check, which is seeded" }
    depguard:
      rules:
        front-ends:
          files: ["**/internal/front/{acp,chat,render}/**", "**/internal/eval/**", "!$test"]
          deny:
            - { pkg: github.com/helixcoder/helix/internal/engine, desc: front ends know the engine only through the client }
            - { pkg: github.com/helixcoder/helix/internal/agent, desc: front ends know the engine only through the client }
        models: # an eval is exempt: it scripts a model, and prices and equips other agents
          files: ["**/internal/front/{acp,chat,render}/**", "!$test"]
          deny:
            - { pkg: github.com/helixcoder/helix/internal/model, desc: front ends know the engine only through the client }
        helm:
          files: ["${base-path}/helm/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/helixcoder/helix/helm
            - github.com/helixcoder/helix/internal/base/disk
            - github.com/helixcoder/helix/internal/base/shell
            - github.com/helixcoder/helix/internal/base/text
            - github.com/helixcoder/helix/internal/base/walk
          deny:
            - { pkg: github.com/helixcoder/helix/, desc: helm stands without the agent }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
