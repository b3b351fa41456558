// Package integration tests the built programs, which `make test` builds first.
package integration
