package klogreceiver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/receiver"
	"go.uber.org/zap"

	"github.com/klogscope/klogscope/internal/engine"
)

// The state is one value, so that offsets and open records are saved together or not at all:
// a line with the format's version and a checksum, and then JSON.
const (
	stateKey     = "state"
	stateHeader  = "klogscope-state %d %08x\n"
	stateVersion = 1
)

type state struct {
	Offsets []byte            `json:"offsets"` // fileconsumer's own checkpoint
	Files   []json.RawMessage `json:"files"`   // each a savedFile
}

type savedFile struct {
	Path     []byte       `json:"path"`
	Position position     `json:"position"`
	Stream   engine.State `json:"stream"`
}

func encodeState(s *state) ([]byte, error) {
	body, err := json.Marshal(s)
	return append(fmt.Appendf(nil, stateHeader, stateVersion, crc32.ChecksumIEEE(body)), body...), err
}

func decodeState(data []byte) (*state, error) {
	var version int
	var checksum uint32
	line, body, _ := bytes.Cut(data, []byte("\n"))
	_, err := fmt.Sscanf(string(line)+"\n", stateHeader, &version, &checksum)
	if version > stateVersion {
		return nil, fmt.Errorf("it has format version %d, and this release reads up to %d; upgrade, or remove it to start afresh", version, stateVersion)
	}
	s := &state{}
	if err != nil || version < 1 || checksum != crc32.ChecksumIEEE(body) || json.Unmarshal(body, s) != nil {
		return nil, errCorrupt
	}
	return s, nil
}

var errCorrupt = errors.New("it is corrupt; remove it to start afresh")

// store keeps the state in a storage extension, and reports through the component's status when it cannot.
type store struct {
	client  storage.Client
	host    component.Host
	logger  *zap.Logger
	offsets []byte // as last loaded or saved
	stale   bool   // whether the stored state lacks a change that the offsets and files do not show
	failing bool
}

func openStore(ctx context.Context, host component.Host, id *component.ID, set receiver.Settings) (*store, error) {
	s := &store{client: storage.NewNopClient(), host: host, logger: set.Logger, stale: true}
	if id == nil {
		return s, nil
	}
	extension, ok := host.GetExtensions()[*id].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("'storage': %q is not a storage extension of this service", id)
	}
	var err error
	if s.client, err = extension.GetClient(ctx, component.KindReceiver, set.ID, ""); err != nil {
		return nil, fmt.Errorf("'storage': %w", err)
	}
	return s, nil
}

// load returns the stored state, or nil if there is none.
func (s *store) load(ctx context.Context) (*state, error) {
	data, err := s.client.Get(ctx, stateKey)
	if err != nil || data == nil {
		return nil, err
	}
	saved, err := decodeState(data)
	if err == nil && len(saved.Offsets) > 0 {
		s.offsets = saved.Offsets
	}
	return saved, err
}

// save writes the state if it has changed.
func (s *store) save(ctx context.Context, offsets []byte, files map[string]*file) {
	var err error
	for _, f := range files {
		if f.saved == nil && err == nil {
			f.saved, err = json.Marshal(savedFile{[]byte(f.path), f.position, f.stream.Save()})
			s.stale = true
		}
	}
	if !s.stale && bytes.Equal(offsets, s.offsets) {
		return
	}
	if err == nil {
		err = s.write(ctx, offsets, files)
	}
	s.offsets, s.stale = offsets, err != nil
	switch {
	case err != nil && !s.failing:
		s.logger.Error("The checkpoint cannot be saved. Logs still flow, but a restart would repeat them.", zap.Error(err))
		componentstatus.ReportStatus(s.host, componentstatus.NewRecoverableErrorEvent(fmt.Errorf("saving the checkpoint: %w", err)))
	case err == nil && s.failing:
		s.logger.Info("The checkpoint is being saved again.")
		componentstatus.ReportStatus(s.host, componentstatus.NewEvent(componentstatus.StatusOK))
	}
	s.failing = err != nil
}

func (s *store) write(ctx context.Context, offsets []byte, files map[string]*file) error {
	current := state{Offsets: offsets}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		current.Files = append(current.Files, files[path].saved)
	}
	data, err := encodeState(&current)
	if err != nil {
		return err
	}
	return s.client.Set(ctx, stateKey, data)
}

func (r *klogReceiver) restore(ctx context.Context, saved *state) error {
	if saved == nil {
		return nil
	}
	for _, raw := range saved.Files {
		var stored savedFile
		if json.Unmarshal(raw, &stored) != nil {
			return errCorrupt
		}
		f := r.file(string(stored.Path))
		f.position, f.resumed = stored.Position, true
		f.stream.Restore(&stored.Stream)
		f.stream.NotAfter(r.lastWritten(f))
		r.setHeld(ctx, f, f.stream.Held())
	}
	return nil
}
