// Package e2e tests the built programs and the files under deploy/ against real servers on loopback.
// Run it with `make e2e` and `make e2e-cluster`, which build what it needs. The files that do not end
// in _test.go are the harness.
package e2e
