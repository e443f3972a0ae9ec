version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam

  settings:
    # The hourglass: sources and faces meet only in the graph and the engine.
    # Tests may cross it, to run the real thing.
    depguard:
      rules:
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          deny:
            - pkg: github.com/skein-mcp/skein
              desc: the model imports nothing of ours
        sources:
          files: ["${base-path}/source/**", "!$test"]
          deny:
            - pkg: github.com/modelcontextprotocol
              desc: a source knows no MCP
            - pkg: github.com/skein-mcp/skein$
              desc: a source knows only the graph
            - pkg: github.com/skein-mcp/skein/internal/engine
              desc: a source knows only the graph
            - pkg: github.com/skein-mcp/skein/internal/schema
              desc: a source knows only the graph
            - pkg: github.com/skein-mcp/skein/internal/discover
              desc: a source knows only the graph
            - pkg: github.com/skein-mcp/skein/internal/mcpserver
              desc: a source knows no face
            - pkg: github.com/skein-mcp/skein/internal/web
              desc: a source knows no face
        openapi:
          files: ["${base-path}/source/openapi/**", "!$test"]
          list-mode: lax
          allow: [github.com/skein-mcp/skein/source/openapi]
          deny:
            - pkg: github.com/skein-mcp/skein/source
              desc: a source knows no other source
        core:
          files:
            - ${base-path}/internal/schema/**
            - ${base-path}/internal/engine/**
            - ${base-path}/internal/discover/**
            - "!$test"
          deny:
            - pkg: github.com/modelcontextprotocol
              desc: only internal/mcpserver knows MCP
            - pkg: github.com/skein-mcp/skein/source
              desc: the engine knows no particular source
            - pkg: github.com/skein-mcp/skein/internal/mcpserver
              desc: faces call the engine, never the reverse
            - pkg: github.com/skein-mcp/skein/internal/web
              desc: faces call the engine, never the reverse
        faces:
          files: ["${base-path}/internal/mcpserver/**", "${base-path}/internal/web/**", "!$test"]
          deny:
            - pkg: github.com/skein-mcp/skein/source
              desc: a face reaches sources only through the engine
        library:
          files: ["${base-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/skein-mcp/skein/source
              desc: a user links only the sources that they import
        outside:
          files: ["${base-path}/examples/**", "${base-path}/e2e/**"]
          deny:
            - pkg: github.com/skein-mcp/skein/internal
              desc: examples and end-to-end tests use only what a user can

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
