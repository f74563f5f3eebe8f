version: "2"

run:
  # A second run waits for the first instead of failing.
  allow-serial-runners: true
  build-tags: [editor]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [autodev]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests may reach across layers.
      - path: _test\.go$|^sidecar/e2e/|/agenttest/|/rpctest/
        linters: [depguard]

  settings:
    staticcheck:
      checks: [
        all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, # The default.
        -S1011, -SA4017, -SA4018, -SA4023, -SA5012, # These analyse every function of every dependency.
      ]

    nolintlint:
      require-explanation: true
      require-specific: true

    # The layers of docs/architecture.md, from the top. Each rule denies the
    # whole sidecar, then allows what lies below.
    depguard:
      rules:
        main:
          list-mode: lax
          files: ["**/sidecar/cmd/**"]
          allow:
            - autodev/sidecar/internal/cli
          deny:
            - pkg: autodev/sidecar
              desc: main only calls cli
        cli:
          list-mode: lax
          files: ["**/sidecar/internal/cli/**"]
          allow:
            - autodev/sidecar/internal/cli
            - autodev/sidecar/internal/rpc
            - autodev/sidecar/internal/control
            - autodev/sidecar/internal/daemon
            - autodev/sidecar/internal/demo
            - autodev/sidecar/internal/drill
            - autodev/sidecar/internal/engine/browser
            - autodev/sidecar/internal/engine/tools
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/agent/providers
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
            - autodev/sidecar/internal/alarm
          deny:
            - pkg: autodev/sidecar
              desc: cli is the entry of every process, but reads and changes a run only through control
        rpc:
          list-mode: lax
          files: ["**/sidecar/internal/rpc/**"]
          allow:
            - autodev/sidecar/internal/control
            - autodev/sidecar/internal/rpc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: control is the one way in, so that every surface can do the same
        control:
          list-mode: lax
          files: ["**/sidecar/internal/control/**"]
          allow:
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/forge
            - autodev/sidecar/internal/control
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/demo
            - autodev/sidecar/internal/drill
            - autodev/sidecar/internal/swarm/acts
            - autodev/sidecar/internal/swarm/plan
            - autodev/sidecar/internal/ledger
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/agent
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/board
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
            - autodev/sidecar/internal/engine/check
            - autodev/sidecar/internal/engine/tools
          deny:
            - pkg: autodev/sidecar
              desc: control starts a run by executing the binary, so it works with or without a daemon
        drill:
          list-mode: lax
          files: ["**/sidecar/internal/drill/**"]
          allow:
            - autodev/sidecar/internal/demo
            - autodev/sidecar/internal/board
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/alarm
          deny:
            - pkg: autodev/sidecar
              desc: the drill's judge shares no code with what it judges
        demo:
          list-mode: lax
          files: ["**/sidecar/internal/demo/**"]
          allow:
            - autodev/sidecar/internal/text
          deny:
            - pkg: autodev/sidecar
              desc: scripted agents reach the run only as any agent does, through its tools
        daemon:
          list-mode: lax
          files: ["**/sidecar/internal/daemon/**"]
          allow:
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/forge
            - autodev/sidecar/internal/daemon
            - autodev/sidecar/internal/swarm
            - autodev/sidecar/internal/engine
            - autodev/sidecar/internal/ledger
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/agent
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/board
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: the daemon and the surfaces meet only on disk
        swarm:
          list-mode: lax
          files: ["**/sidecar/internal/swarm/**"]
          allow:
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/forge
            - autodev/sidecar/internal/swarm
            - autodev/sidecar/internal/engine
            - autodev/sidecar/internal/ledger
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/agent
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/board
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: a swarm is run by the daemon and knows no surface
        engine:
          list-mode: lax
          files: ["**/sidecar/internal/engine/**"]
          allow:
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/engine
            - autodev/sidecar/internal/ledger
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/agent
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: the engine knows nothing of swarms, the daemon or the surfaces
        ledger:
          list-mode: lax
          files: ["**/sidecar/internal/ledger/**"]
          allow:
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/ledger
            - autodev/sidecar/internal/rules
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: control reads the ledger too, and must not reach the engine through it
        agent:
          list-mode: lax
          files: ["**/sidecar/internal/agent/**"]
          allow:
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/agent
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/repo/disk
          deny:
            - pkg: autodev/sidecar
              desc: an adapter knows its vendor, not the thread or the rules
        capacity:
          list-mode: lax
          files: ["**/sidecar/internal/capacity/**"]
          allow:
            - autodev/sidecar/internal/capacity
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
          deny:
            - pkg: autodev/sidecar
              desc: capacity is handed its way to read, and knows no vendor or run
        board:
          list-mode: lax
          files: ["**/sidecar/internal/board/**"]
          allow:
            - autodev/sidecar/internal/board
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
            - autodev/sidecar/internal/alarm
          deny:
            - pkg: autodev/sidecar
              desc: the board stores a swarm's state and decides nothing
        forge:
          list-mode: lax
          files: ["**/sidecar/internal/forge/**"]
          allow:
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/secret
          deny:
            - pkg: autodev/sidecar
              desc: forge moves code to and from the remote, and knows no thread or plan
        workspace:
          list-mode: lax
          files: ["**/sidecar/internal/workspace/**"]
          allow:
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/agent/profile
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/workspace
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/alarm
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/runs
          deny:
            - pkg: autodev/sidecar
              desc: a workspace is a folder with a base commit, and knows no thread or plan
        sandbox:
          list-mode: lax
          files: ["**/sidecar/internal/sandbox/**"]
          allow:
            - autodev/sidecar/internal/sandbox
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/journal
          deny:
            - pkg: autodev/sidecar
              desc: the sandbox confines a process, and knows no run or vendor
        repo:
          list-mode: lax
          files: ["**/sidecar/internal/repo/**"]
          allow:
            - autodev/sidecar/internal/secret
            - autodev/sidecar/internal/repo
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/alarm
          deny:
            - pkg: autodev/sidecar
              desc: repo knows git, not runs or agents
        runs:
          list-mode: lax
          files: ["**/sidecar/internal/runs/**"]
          allow:
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/repo/disk
          deny:
            - pkg: autodev/sidecar
              desc: runs knows where a run's records are, not what they hold
        project:
          list-mode: lax
          files: ["**/sidecar/internal/project/**"]
          allow:
            - autodev/sidecar/internal/project
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/repo/disk
            - autodev/sidecar/internal/repo/gitcli
            - autodev/sidecar/internal/repo/ignore
            - autodev/sidecar/internal/repo/index
          deny:
            - pkg: autodev/sidecar
              desc: project knows its files, not what is done with them
        journal:
          list-mode: lax
          files: ["**/sidecar/internal/journal/**"]
          allow:
            - autodev/sidecar/internal/journal
            - autodev/sidecar/internal/proc
            - autodev/sidecar/internal/text
            - autodev/sidecar/internal/alarm
          deny:
            - pkg: autodev/sidecar
              desc: journal stores bytes, whatever they mean
        proc:
          list-mode: lax
          files: ["**/sidecar/internal/proc/**"]
          allow:
            - autodev/sidecar/internal/proc
          deny:
            - pkg: autodev/sidecar
              desc: proc is the bottom layer
        alarm:
          list-mode: lax
          files: ["**/sidecar/internal/alarm/**"]
          deny:
            - pkg: autodev/sidecar
              desc: alarm knows only the clock
        pure:
          list-mode: lax
          files: ["**/sidecar/internal/rules/**", "**/sidecar/internal/engine/gate/**", "**/sidecar/internal/words/**", "**/sidecar/internal/text/**", "**/sidecar/internal/secret/**"]
          allow:
            - autodev/sidecar/internal/words
            - autodev/sidecar/internal/text
          deny:
            - pkg: autodev/sidecar
              desc: decisions are pure, so that they can be replayed and tested with no disk, network or process
            - pkg: os
              desc: decisions are pure, with no disk or process (os/exec included)
            - pkg: net
              desc: decisions are pure, with no network
            - pkg: syscall
              desc: decisions are pure, with no system calls
            - pkg: golang.org/x/sys
              desc: decisions are pure, with no system calls
        plan:
          list-mode: strict
          files: ["**/sidecar/internal/swarm/plan/**"]
          # Decisions are pure. Of capacity and go-git it uses only the order of a pick and the matching of paths.
          allow: [cmp, encoding/json, errors, fmt, maps, reflect, regexp, slices, strings, time, autodev/shared/protocol, autodev/sidecar/internal/rules, autodev/sidecar/internal/text, autodev/sidecar/internal/words, autodev/sidecar/internal/capacity, github.com/go-git/go-git/v5/plumbing/format/gitignore]
        protocol:
          list-mode: lax
          files: ["**/shared/protocol/*.go"]
          deny:
            - pkg: autodev/sidecar
              desc: every layer shares the stored types, so they depend on none
        text:
          list-mode: lax
          files:
            - "**/sidecar/internal/control/report/**"
            - "**/sidecar/internal/control/view/**"
            - "**/sidecar/internal/swarm/brief/**"
            - "**/sidecar/internal/engine/prompt/**"
            - "**/sidecar/internal/repo/patch/**"
          deny:
            - pkg: os
              desc: it turns values into text, with no disk, network or process
            - pkg: net
              desc: it turns values into text, with no disk, network or process
        vendors:
          list-mode: lax
          files:
            - "**/sidecar/**"
            - "!**/sidecar/internal/agent/**"
          deny:
            - pkg: autodev/sidecar/internal/agent/acp
              desc: only agent/providers names an adapter
            - pkg: autodev/sidecar/internal/agent/claude
              desc: only agent/providers names an adapter
            - pkg: autodev/sidecar/internal/agent/codex
              desc: only agent/providers names an adapter
            - pkg: autodev/sidecar/internal/agent/command
              desc: only agent/providers names an adapter
        unplaced:
          list-mode: lax
          files:
            - "**/sidecar/internal/**"
            - "!**/sidecar/internal/cli/**"
            - "!**/sidecar/internal/rpc/**"
            - "!**/sidecar/internal/control/**"
            - "!**/sidecar/internal/drill/**"
            - "!**/sidecar/internal/demo/**"
            - "!**/sidecar/internal/daemon/**"
            - "!**/sidecar/internal/swarm/**"
            - "!**/sidecar/internal/engine/**"
            - "!**/sidecar/internal/ledger/**"
            - "!**/sidecar/internal/rules/**"
            - "!**/sidecar/internal/agent/**"
            - "!**/sidecar/internal/capacity/**"
            - "!**/sidecar/internal/board/**"
            - "!**/sidecar/internal/forge/**"
            - "!**/sidecar/internal/workspace/**"
            - "!**/sidecar/internal/sandbox/**"
            - "!**/sidecar/internal/repo/**"
            - "!**/sidecar/internal/runs/**"
            - "!**/sidecar/internal/project/**"
            - "!**/sidecar/internal/journal/**"
            - "!**/sidecar/internal/alarm/**"
            - "!**/sidecar/internal/proc/**"
            - "!**/sidecar/internal/words/**"
            - "!**/sidecar/internal/text/**"
            - "!**/sidecar/internal/secret/**"
          deny:
            - pkg: autodev/sidecar
              desc: give this package a layer here, and a row in docs/architecture.md
