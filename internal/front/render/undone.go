package render

import (
	"github.com/helixcoder/helix/protocol"
)

// Undone says what an undo or a redo did to each file, and what it could not do.
func Undone(u protocol.Undone) (done, problems []string) {
	removed := map[string]bool{}
	for _, path := range u.Removed {
		removed[path] = true
	}
	for _, path := range u.Files {
		switch {
		case u.Redid && removed[path]:
			done = append(done, "redid the removal of "+Name(path))
		case u.Redid:
			done = append(done, "redid "+Name(path))
		case removed[path]:
			done = append(done, "removed "+Name(path))
		default:
			done = append(done, "restored "+Name(path))
		}
	}
	if u.Kept != "" {
		done = append(done, "kept the files that were taken away in "+Name(u.Kept)+": they may hold the only copy of something")
	}
	for _, path := range u.Conflicts {
		if why, failed := u.Failures[path]; failed {
			problems = append(problems, "could not change "+Name(path)+": "+Name(why))
		} else {
			problems = append(problems, "left alone "+Name(path)+": it has changed again since the run")
		}
	}
	return done, problems
}
