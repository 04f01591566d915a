package eval

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/page"
	"github.com/helixcoder/helix/internal/eval/report"
)

// contestFile lies in a contest's --out folder, beside a folder for each variant.
const contestFile = "contest.json"

const maxVariantName = 100

// ParseVariants reads the values of --variant, and gives each a name of its own.
func ParseVariants(values []string) (specs []config.Spec, err error) {
	if len(values) > page.MaxRuns {
		return nil, fmt.Errorf("a contest has at most %d variants", page.MaxRuns)
	}
	for _, value := range values {
		spec, err := config.ParseSpec("--variant", value, "name", "instructions", "agent")
		if err != nil {
			return nil, err
		}
		spec.Name = cmp.Or(spec.Name, defaultName(spec))
		// Some file systems take no notice of case.
		sameFolder := func(other config.Spec) bool { return strings.EqualFold(other.Name, spec.Name) }
		switch {
		case spec.Name == "" || spec.Name != folderName(spec.Name) || spec.Name == contestFile:
			return nil, fmt.Errorf("--variant %q needs a name= that can be a folder's: up to %d letters, digits, dots, dashes and underscores", value, maxVariantName)
		case slices.ContainsFunc(specs, sameFolder):
			return nil, fmt.Errorf("two variants are called %s: give each a name= of its own", spec.Name)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func defaultName(spec config.Spec) string {
	parts := []string{spec.Agent, cmp.Or(spec.Model, spec.Provider), spec.Effort}
	if spec.Instructions != "" {
		parts = append(parts, strings.TrimSuffix(filepath.Base(spec.Instructions), ".md"))
	}
	return folderName(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-"))
}

func folderName(s string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, s)
	return text.Head(strings.TrimLeft(name, ".-"), maxVariantName)
}

type contestIndex struct {
	Version  int      `json:"version"`
	Variants []string `json:"variants"`
}

func saveContest(dir string, variants []config.Spec) error {
	index := contestIndex{Version: report.Version}
	for _, variant := range variants {
		index.Variants = append(index.Variants, variant.Name)
	}
	return saveJSON(filepath.Join(dir, contestFile), index)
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
