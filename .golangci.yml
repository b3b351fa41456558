version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # of files that were only read; writers check it
        - (io.ReadCloser).Close
        - fmt.Fprintf
        - fmt.Fprintln
    misspell:
      ignore-rules:
        - optimitically # client-go's own spelling
  exclusions:
    generated: strict
    rules:
      - path: _test\.go$ # a test's stand-in must have the signature of the real thing
        linters: [unparam]
        text: is always nil

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/klogscope/klogscope
