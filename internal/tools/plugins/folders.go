package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/frontmatter"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	folderSkill  = "skill" // each SKILL.md folder is an operation of this skill
	skillFile    = "SKILL.md"
	maxFolders   = 1000
	maxSkillFile = 256 << 10 // bytes of any one file
	// A page and the list of files together fit in one result of a tool.
	pageSize  = 24 << 10
	maxListed = 6 << 10 // bytes of the names of a folder's files
	maxWalked = 5000    // entries looked at to find those
)

// folder is a skill in the Agent Skills convention: instructions, and files that they refer to.
type folder struct {
	dir       string // links resolved
	workspace string // links resolved
	withhold  func(path string) bool
}

type loadInput struct {
	File string `json:"file,omitempty" jsonschema:"another file of the skill, in place of its instructions"`
	Page int    `json:"page,omitempty" jsonschema:"of a long text, from 1"`
}

type loaded struct {
	Content string   `json:"content"`
	More    string   `json:"more,omitempty"`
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
		doc := frontmatter.Parse(content)
		about := text.Line(doc.Field("description"), maxDescription)
		if err != nil || about == "" {
			s.notice("the skill %s is not used: %v", dir, cmp.Or(err, errors.New(`SKILL.md must start with a "description:" between two "---" lines`)))
			continue
		}
		seen[name] = true
		if doc.Is("disable-model-invocation", true) {
			continue
		}
		skill.Ops = append(skill.Ops, helm.NewOp(helm.Spec{
			Name: claimName(name, taken), Description: about, Effects: []helm.Effect{helm.Read}, Default: helm.Allow,
		}, f.load))
	}
	return skill
}

// skillParents returns the folders below base in which skill folders lie.
func skillParents(base string) []string {
	if base == "" {
		return nil
	}
	return []string{filepath.Join(base, ".agents", "skills"), filepath.Join(base, ".claude", "skills")}
}

func skillDirs(workspace, userHome string) (dirs []string) {
	for _, parent := range slices.Concat(skillParents(workspace), skillParents(userHome)) {
		entries, _ := os.ReadDir(parent) // most have no such folder
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}

func (f folder) load(_ context.Context, in loadInput) (loaded, error) {
	content, err := f.read(cmp.Or(in.File, skillFile))
	if err != nil {
		return loaded{}, err
	}
	if in.File == "" {
		content = frontmatter.Parse(content).Body
	}
	pages := paginate(content)
	page := max(in.Page, 1)
	if page > len(pages) {
		return loaded{}, fmt.Errorf("the text has only %s", text.Count(len(pages), "page"))
	}
	out := loaded{Content: pages[page-1]}
	if page < len(pages) {
		out.More = fmt.Sprintf("this is page %d of %d: go on with page=%d", page, len(pages), page+1)
	}
	if in.File == "" && page == 1 {
		out.Folder = f.dir
		out.Files = f.list()
	}
	return out, nil
}

// paginate cuts content into at least one page, between lines where it can.
func paginate(content string) (pages []string) {
	for len(content) > pageSize {
		page := cmp.Or(text.Head(content, pageSize), content[:pageSize])
		if end := strings.LastIndexByte(page, '\n'); end > 0 {
			page = page[:end+1]
		}
		pages = append(pages, page)
		content = content[len(page):]
	}
	return append(pages, content)
}

// offers reports whether the file at a real path is part of the skill.
func (f folder) offers(path string) bool {
	rel, inside := disk.Rel(f.dir, path)
	hidden := strings.Contains("/"+rel, "/.")
	return inside && !hidden && !f.withholds(path)
}

func (f folder) withholds(path string) bool {
	rel, inWorkspace := disk.Rel(f.workspace, path)
	return inWorkspace && f.withhold != nil && f.withhold(rel)
}

func (f folder) read(name string) (string, error) {
	path := disk.Resolve(disk.Abs(name, f.dir, ""))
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
	walked, listed := 0, 0
	_ = fs.WalkDir(os.DirFS(f.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		offered := f.offers(filepath.Join(f.dir, path))
		walked++
		switch {
		case listed > maxListed || walked > maxWalked:
			return fs.SkipAll
		case err != nil || path == "." || path == skillFile:
		case entry.IsDir() && !offered:
			return fs.SkipDir
		case entry.Type().IsRegular() && offered:
			files = append(files, path)
			listed += len(path) + len(`"",`)
		}
		return nil
	})
	return files
}
