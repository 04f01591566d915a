package sandbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
)

// A method is a way to confine commands. The empty one is none.
type method string

const (
	namespaces method = "namespaces"
	landlock   method = "landlock"
	seatbelt   method = "seatbelt"
)

const (
	probeFile    = "sandbox.json"
	probeVersion = 1
	probeTimeout = 10 * time.Second
	// obstacleLife is how long a failed probe is believed: its cause may have been a passing one.
	obstacleLife = time.Hour
)

// support is the best that the system can do.
type support struct {
	Method   method `json:"method"`
	Landlock int    `json:"landlock"`
	Obstacle string `json:"obstacle"` // to the full sandbox, and its remedy
}

// probeRecord is the content of the probeFile.
type probeRecord struct {
	Version int       `json:"version"`
	System  string    `json:"system"`
	Time    time.Time `json:"time"`
	support
}

// detect probes the system, unless it has done so since anything that bears on
// the result changed. With insist it takes no refusal from the record.
func detect(stateDir string, insist bool) support {
	if stateDir == "" {
		return probe()
	}
	path := filepath.Join(stateDir, probeFile)
	system := disk.Key(systemState())
	var record probeRecord
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &record) == nil && record.holds(system, insist) {
		return record.support
	}
	record = probeRecord{Version: probeVersion, System: system, Time: time.Now(), support: probe()}
	data, _ = json.Marshal(record)
	_ = disk.Replace(path, data, 0o600) // without it, the next start probes again
	return record.support
}

func (r probeRecord) holds(system string, insist bool) bool {
	if r.Version != probeVersion || r.System != system {
		return false
	}
	if r.Obstacle == "" {
		return r.Method == namespaces || r.Method == seatbelt
	}
	return !insist && time.Since(r.Time).Abs() < obstacleLife
}

func forgetProbe(stateDir string) {
	if stateDir != "" {
		_ = os.Remove(filepath.Join(stateDir, probeFile))
	}
}
