package report

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// prediction is SWE-bench's record of an answer.
type prediction struct {
	ID    string `json:"instance_id"`
	Model string `json:"model_name_or_path"`
	Patch string `json:"model_patch"`
}

// WritePredictions writes the patch of each task's first attempt in SWE-bench's
// format: as one array, or else one to a line.
func (r Named) WritePredictions(w io.Writer, array bool) error {
	name := r.Summary.Provider + "/" + r.Summary.Model
	if r.Summary.Agent != "" {
		name = r.Summary.Label()
	}
	all := []prediction{}
	for _, task := range r.Tasks {
		patch, err := os.ReadFile(filepath.Join(r.Dir, task.Attempts[0].Dir, PatchFile))
		if err != nil {
			return err
		}
		all = append(all, prediction{task.ID, name, string(patch)})
	}
	out := json.NewEncoder(w)
	if array {
		return out.Encode(all)
	}
	for _, p := range all {
		if err := out.Encode(p); err != nil {
			return err
		}
	}
	return nil
}
