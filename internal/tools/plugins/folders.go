package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	folderSkill  = "skill" // each SKILL.md folder is an operation of this skill
	skillFile    = "SKILL.md"
	maxFolders   = 1000
	maxSkillFile = 256 << 10 // bytes of any one file
	maxListed    = 200       // files of a folder that are named beside its instructions
	maxWalked    = 5000      // entries looked at to find those
)

// folder is a skill in the Agent Skills convention: instructions, and files that they refer to.
type folder struct {
	dir       string // links resolved
	workspace string // links resolved
	withhold  func(path string) bool
}

type loadInput struct {
	File string `json:"file,omitempty" jsonschema:"another file of the skill, in place of its instructions"`
}

type loaded struct {
	Content string   `json:"content"`
	Folder  string   `json:"folder,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// findFolders reads the description of every skill folder. Of two with one name
// the first wins, so the workspace's replaces the user's.
func (s *Set) findFolders() helm.Skill {
	skill := helm.Skill{Name: folderSkill, Description: "Instructions and guides for a kind of task"}
	workspace := disk.Resolve(s.config.Workspace)
	seen, taken := map[string]bool{}, map[string]bool{}
	for _, dir := range skillDirs(s.config.Workspace, s.config.UserHome) {
		name := filepath.Base(dir)
		f := folder{dir: disk.Resolve(dir), workspace: workspace, withhold: s.config.Withhold}
		if _, err := os.Lstat(filepath.Join(dir, skillFile)); err != nil || seen[name] {
			continue
		}
		if len(skill.Ops) == maxFolders {
			s.notice("there are more than %d skill folders: the rest are not used", maxFolders)
			break
		}
		// The user may link to anywhere; a repository may not.
		personal := filepath.Join(dir, "../../..") == filepath.Clean(s.config.UserHome)
		if !personal && !disk.Within(workspace, f.dir) {
			s.notice("the skill %s is not used: it is a link that leaves the workspace", dir)
			continue
		}
		content, err := f.read(skillFile)
		about := description(content)
		if err != nil || about == "" {
			s.notice("the skill %s is not used: %v", dir, cmp.Or(err, errors.New(`SKILL.md must start with a "description:" between two "---" lines`)))
			continue
		}
		seen[name] = true
		skill.Ops = append(skill.Ops, helm.NewOp(helm.Spec{
			Name: claimName(name, taken), Description: about, Effects: []helm.Effect{helm.Read}, Default: helm.Allow,
		}, f.load))
	}
	return skill
}

func skillDirs(bases ...string) (dirs []string) {
	for _, base := range bases {
		for _, convention := range []string{".agents", ".claude"} {
			if base == "" {
				continue
			}
			parent := filepath.Join(base, convention, "skills")
			entries, _ := os.ReadDir(parent) // most have no such folder
			for _, entry := range entries {
				dirs = append(dirs, filepath.Join(parent, entry.Name()))
			}
		}
	}
	return dirs
}

func (f folder) load(_ context.Context, in loadInput) (loaded, error) {
	content, err := f.read(cmp.Or(in.File, skillFile))
	if err != nil || in.File != "" {
		return loaded{Content: content}, err
	}
	_, body := splitFrontMatter(content)
	return loaded{strings.TrimSpace(body), f.dir, f.list()}, nil
}

// offers reports whether the file at a real path is part of the skill.
func (f folder) offers(path string) bool {
	rel, _ := filepath.Rel(f.dir, path)
	hidden := strings.Contains("/"+filepath.ToSlash(rel), "/.")
	return disk.Within(f.dir, path) && !hidden && !f.withholds(path)
}

func (f folder) withholds(path string) bool {
	rel, err := filepath.Rel(f.workspace, path)
	inWorkspace := err == nil && filepath.IsLocal(rel)
	return inWorkspace && f.withhold != nil && f.withhold(filepath.ToSlash(rel))
}

func (f folder) read(name string) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.dir, name)
	}
	path = disk.Resolve(path)
	if !f.offers(path) {
		return "", fmt.Errorf("%s is hidden, withheld or outside the skill's folder", name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("the skill has no file %s", name)
	}
	rel, _ := filepath.Rel(f.dir, path)
	file, err := os.OpenInRoot(f.dir, rel)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := text.Read(file, maxSkillFile)
	if err == nil && strings.ContainsRune(content, 0) {
		err = errors.New("not a text file")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

func (f folder) list() (files []string) {
	walked := 0
	_ = fs.WalkDir(os.DirFS(f.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		offered := f.offers(filepath.Join(f.dir, path))
		walked++
		switch {
		case len(files) == maxListed || walked > maxWalked:
			return fs.SkipAll
		case err != nil || path == "." || path == skillFile:
		case entry.IsDir() && !offered:
			return fs.SkipDir
		case entry.Type().IsRegular() && offered:
			files = append(files, path)
		}
		return nil
	})
	return files
}
