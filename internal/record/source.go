package record

import (
	"cmp"
	"strconv"
	"strings"
)

// Source identifies the program that wrote a record. Unknown fields are empty.
type Source struct {
	Service      string `json:"service,omitempty"`
	Host         string `json:"host,omitempty"`
	Namespace    string `json:"namespace,omitempty"`
	Pod          string `json:"pod,omitempty"`
	PodUID       string `json:"pod_uid,omitempty"`
	Container    string `json:"container,omitempty"`
	RestartCount string `json:"restart_count,omitempty"`
	PID          string `json:"pid,omitempty"`
	Label        string `json:"label,omitempty"` // the words of a prefix that have no known meaning
}

// Within completes what a wrapper said about a writer with what is known of the whole stream.
func (s Source) Within(stream Source) Source {
	if s.Pod != "" {
		return s
	}
	stream.Service = cmp.Or(s.Service, stream.Service)
	stream.Host = cmp.Or(s.Host, stream.Host)
	stream.Label = cmp.Or(s.Label, stream.Label)
	stream.PID = s.PID
	return stream
}

// ServiceName returns the service, or failing that the container. Most operators call their
// container "manager", so for such names the workload says more.
func (s Source) ServiceName() string {
	if s.Service == "" && s.Pod != "" && (s.Container == "manager" || s.Container == "controller" || s.Container == "operator") {
		return workload(s.Pod)
	}
	return cmp.Or(s.Service, s.Container)
}

// workload drops the suffixes that controllers add to a pod's name: ordinals, and random strings
// drawn from an alphabet without vowels.
func workload(pod string) string {
	for range 2 {
		dash := strings.LastIndexByte(pod, '-')
		suffix := pod[dash+1:]
		random := len(suffix) >= 5 && strings.Trim(suffix, "bcdfghjklmnpqrstvwxz2456789") == ""
		if dash <= 0 || !random && strings.Trim(suffix, "0123456789") != "" {
			break
		}
		pod = pod[:dash]
	}
	return pod
}

// Resource returns the source as resource attributes.
func (s Source) Resource() Attrs {
	var attrs Attrs
	attrs.AddStr(KeyService, s.ServiceName())
	attrs.AddStr(KeyHost, s.Host)
	attrs.AddStr(KeyNamespace, s.Namespace)
	attrs.AddStr(KeyPod, s.Pod)
	attrs.AddStr(KeyPodUID, s.PodUID)
	attrs.AddStr(KeyContainer, s.Container)
	if count, err := strconv.ParseInt(s.RestartCount, 10, 64); err == nil {
		attrs.Add(KeyRestartCount, Int(count))
	}
	attrs.AddStr(KeyLabel, s.Label)
	return attrs
}
