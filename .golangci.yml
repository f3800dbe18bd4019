# Exceptions stand here, never in the source. Checkouts share the linter's cache, and
# it looks for a cached finding's nolint comment in the checkout that was linted first.
version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocognit
    - misspell
    - nilnesserr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # A deferred rollback follows a commit, or an error that is the one to report.
        - (*database/sql.Tx).Rollback
        # A failed write to a terminal or to a departed HTTP client has nobody to report to.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
