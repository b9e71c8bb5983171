version: "2"
run:
  build-tags: [e2e, hadoop, yunikorn, tools, power, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        core:
          files: ["**/core/**", "!$test", "!**/core/internal/clustertest/**"]
          deny:
            - {pkg: github.com/snag/snag/props, desc: core is below props}
            - {pkg: github.com/snag/snag/flakehunt, desc: the two products never import each other}
            - {pkg: github.com/snag/snag/internal/cli, desc: core does no I/O}
            - {pkg: os, desc: core does no I/O}
            - {pkg: time, desc: core has no clock}
            - {pkg: math/rand, desc: core has no randomness}
            - {pkg: sync, desc: core has no goroutines}
        props:
          files: ["**/props/**", "**/fuzz/**"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt, desc: the two products never import each other}
        below-snag-command:
          files: ["**/props/internal/**", "**/props/scenario/**", "**/props/books/**", "**/props/target/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/props/command, desc: only cmd/snag imports the command}
            - {pkg: github.com/snag/snag/props$, desc: package props is above these}
        # Exception: scenario and target read and copy values with props/internal/schema, which imports nothing of ours.
        scenario-and-target:
          files: ["**/props/scenario/**", "**/props/books/**", "**/props/target/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/props/internal/check, desc: these are below the checker}
            - {pkg: github.com/snag/snag/props/internal/world, desc: these are below the worlds}
            - {pkg: github.com/snag/snag/props/internal/rule, desc: these are below the rules}
            - {pkg: github.com/snag/snag/props/internal/targets, desc: these are below the targets}
        schema:
          files: ["**/props/internal/schema/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/core, desc: scenario imports schema}
            - {pkg: github.com/snag/snag/props, desc: scenario imports schema}
        checker:
          files: ["**/props/internal/check/**", "**/props/internal/rule/**", "**/props/internal/world/**", "**/props/internal/shrink/**", "**/props/internal/gen/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/props/internal/worlds, desc: the checker is handed its worlds}
            - {pkg: github.com/snag/snag/props/internal/targets, desc: the checker is handed its target}
        scheduler-rules:
          files: ["**/schedworld/rules/**", "**/schedworld/history/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/core/capacity, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/core/fair, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/core/preempt, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/internal/sched/scale, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/internal/sched/share, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/props/internal/worlds/schedworld/play, desc: the rules share no code with the reference}
            - {pkg: github.com/snag/snag/props/internal/worlds/schedworld/schedfault, desc: the rules know no fault}
        quota-rules:
          files: ["**/quotaworld/rules/**", "**/quotaworld/workload/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/props/internal/worlds/quotaworld/reference, desc: rules and generators know no scheduler}
        # Exception: internal/plantest prints a failing case as a scenario, for the tests of core, props and fuzz.
        shared:
          files: ["**/internal/cli/**", "**/internal/page/**", "**/internal/process/**", "**/internal/textfile/**", "**/internal/units/**", "**/internal/sched/**", "**/internal/oracle/**", "!**/flakehunt/internal/**"]
          deny:
            - {pkg: github.com/snag/snag/props, desc: both products import these}
            - {pkg: github.com/snag/snag/flakehunt, desc: both products import these}
        flakehunt:
          files: ["**/flakehunt/**"]
          deny:
            - {pkg: github.com/snag/snag/core, desc: the two products never import each other}
            - {pkg: github.com/snag/snag/props, desc: the two products never import each other}
        # command → hunt → diagnose → runner → overlay → vary
        flakehunt-hunt:
          files: ["**/flakehunt/internal/hunt/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt/command, desc: it is above this package}
        flakehunt-diagnose:
          files: ["**/flakehunt/internal/diagnose/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt/command, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/hunt, desc: it is above this package}
        flakehunt-runner:
          files: ["**/flakehunt/internal/runner/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt/command, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/hunt, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/diagnose, desc: it is above this package}
        flakehunt-overlay:
          files: ["**/flakehunt/internal/overlay/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt/command, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/hunt, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/diagnose, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/runner, desc: it is above this package}
        flakehunt-vary:
          files: ["**/flakehunt/internal/vary/**", "!$test"]
          deny:
            - {pkg: github.com/snag/snag/flakehunt/command, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/hunt, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/diagnose, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/runner, desc: it is above this package}
            - {pkg: github.com/snag/snag/flakehunt/internal/overlay, desc: it is above this package}
    errcheck:
      # A failed write to the terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
