// Package version tells which build this is.
package version

import (
	"runtime/debug"
	"sync"
)

const module = "github.com/klogscope/klogscope"

// release is set by the Makefile through the linker.
var release string

// String returns the release, or for a build by `go install` or ocb, the module's version.
var String = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
})
