package envelope

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klogscope/klogscope/internal/record"
)

var (
	podPath       = regexp.MustCompile(`(?:^|/)([^/_]+)_([^/_]+)_([^/_]+)/([^/]+)/(\d+)\.log(?:\.[^/]*)?$`)
	oldPodPath    = regexp.MustCompile(`(?:^|/)pods/([0-9a-f-]{32,36})/([^/]+)/(\d+)\.log(?:\.[^/]*)?$`)
	containerPath = regexp.MustCompile(`(?:^|/)([^/_]+)_([^/_]+)_([^/]+)-[0-9a-f]{64}\.log$`)
	glogName      = regexp.MustCompile(`^([^.]+)\.(?:.*\.log\.)?(?:INFO|WARNING|ERROR|FATAL)(?:\.|$)`)
	logSuffixes   = regexp.MustCompile(`(?:\.(?:log|txt|out|json|jsonl|csv|md|gz|[\d-]+))+$`)
)

// SourceOfPath returns what a file's path says about its writer: the pod, for the kubelet's
// layouts, and otherwise a service named after the file.
func SourceOfPath(path string) record.Source {
	path = record.Clean(filepath.ToSlash(path))
	if m := podPath.FindStringSubmatch(path); m != nil {
		return record.Source{Namespace: m[1], Pod: m[2], PodUID: m[3], Container: m[4], RestartCount: m[5]}
	}
	if m := oldPodPath.FindStringSubmatch(path); m != nil {
		return record.Source{PodUID: m[1], Container: m[2], RestartCount: m[3]}
	}
	if m := containerPath.FindStringSubmatch(path); m != nil {
		return record.Source{Pod: m[1], Namespace: m[2], Container: m[3]}
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	if m := glogName.FindStringSubmatch(name); m != nil {
		return record.Source{Service: m[1]}
	}
	return record.Source{Service: logSuffixes.ReplaceAllString(name, "")}
}

var rotatedName = regexp.MustCompile(`^(.*\.log)\.(\d{8}-\d{6})(?:\.gz)?$`)

// SplitRotated splits the kubelet's "0.log.20060102-150405.gz" into the live file's name and the
// stamp, by which such files sort oldest first. Any other name comes back whole, with no stamp.
func SplitRotated(name string) (live, stamp string) {
	if m := rotatedName.FindStringSubmatch(name); m != nil {
		return m[1], m[2]
	}
	return name, ""
}
