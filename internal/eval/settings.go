package eval

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/protocol"
)

// Limits of an eval.
const (
	MaxSamples = 20
	MaxJobs    = 128
)

// Settings say how a suite is to be run.
type Settings struct {
	// Name is the suite's, for the report.
	Name string
	Demo bool
	// Variant is empty outside a contest.
	Variant string
	Agent   outside.Agent
	// Instructions is nil if the repository's own apply.
	Instructions *Instructions
	// Options are every session's, with the provider and the model named.
	Options protocol.Options
	// Unstated is whatever else bears on an attempt, such as the provider's host
	// and the content of a price file. A change to it voids stored attempts.
	Unstated []string

	MaxTasks int // 0: all
	Samples  int
	// Jobs, unless it is 0, gives each attempt a private copy.
	Jobs    int
	Isolate bool

	// resolved is where Options came from.
	resolved config.Settings
}

// Instructions are read once, so that an edit cannot change them in mid-eval.
type Instructions struct{ File, Text string }

// about is what the report says of the settings.
func (s Settings) about() report.About {
	o := s.Options
	about := report.About{
		Suite: s.Name, Variant: s.Variant, Agent: s.Agent.String(), Provider: o.Provider, Model: o.Model, Effort: o.Effort,
		Demo: s.Demo, Samples: s.Samples,
	}
	if s.Instructions != nil {
		about.Instructions = filepath.Base(s.Instructions.File)
	}
	o.Provider, o.Model, o.Effort = "", "", "" // they have fields of their own
	// A report gets passed around, and a URL may hold a password.
	o.Workspace, o.BaseURL, o.Prices, o.MCPConfig = "", "", "", ""
	o.Image = nil
	about.Options = o
	return about
}

// settingsFiles are those that a reset must spare.
func (s Settings) settingsFiles() []string {
	files := []string{disk.Resolve(s.Options.Prices), disk.Resolve(s.Options.MCPConfig)}
	if s.Instructions != nil {
		files = append(files, disk.Resolve(s.Instructions.File))
	}
	return files
}

// privateInstructions lists the files that one variant must not read of another:
// all, but for those with a name that agents look for anyway.
func privateInstructions(variants []Settings) (files []string) {
	for _, variant := range variants {
		given := variant.Instructions
		if given != nil && !slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}, filepath.Base(given.File)) {
			files = append(files, given.File)
		}
	}
	return files
}

// blame says which variant an error is about.
func (s Settings) blame(err error) error {
	if err == nil || s.Variant == "" {
		return err
	}
	return fmt.Errorf("variant %s: %w", s.Variant, err)
}

// checkCap refuses a variant whose spending would not count towards a cap.
func (s Settings) checkCap(maxTotalCost float64, priced bool) error {
	const cannot = "--max-total-cost cannot be kept, since %s"
	switch {
	case maxTotalCost == 0 || s.Agent.ReportsCost():
		return nil
	case s.Agent.Command != "":
		return fmt.Errorf(cannot, "a command need not report what it spends")
	case s.Options.Model == "":
		return fmt.Errorf(cannot, s.Agent.Preset+" reports only tokens: name its model, so that they can be priced")
	case !priced:
		return fmt.Errorf(cannot, s.Options.Model+" has no known price: give one with --prices FILE")
	}
	return nil
}
