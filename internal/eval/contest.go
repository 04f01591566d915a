package eval

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/report"
)

// contestFile lies in a contest's --out folder, beside a folder for each variant.
const contestFile = "contest.json"

type contestIndex struct {
	Version  int      `json:"version"`
	Variants []string `json:"variants"`
}

func saveContest(dir string, variants []config.Spec) error {
	index := contestIndex{Version: report.Version}
	for _, variant := range variants {
		index.Variants = append(index.Variants, variant.Name)
	}
	data, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(dir, contestFile), append(data, '\n'), 0o600)
}

// Load reads the reports at path: one for each variant if it is a contest's --out
// folder, and otherwise what [report.Load] finds there.
func Load(path string) (reports []report.Named, err error) {
	var index contestIndex
	file := filepath.Join(path, contestFile)
	if !disk.Exists(file) {
		r, err := report.Load(path)
		return []report.Named{r}, err
	}
	_, err = jsonfile.Read(file, 1<<20, &index)
	switch {
	case index.Version > report.Version:
		return nil, fmt.Errorf("%s is of version %d, and this Helix reads up to %d: upgrade Helix", file, index.Version, report.Version)
	case err != nil:
		return nil, err
	case len(index.Variants) == 0:
		return nil, fmt.Errorf("%s names no variant: run the contest again", file)
	}
	for _, name := range index.Variants {
		r, err := report.Load(filepath.Join(path, folderName(name)))
		if err != nil {
			return nil, err
		}
		r.Name = name
		reports = append(reports, r)
	}
	return reports, nil
}
