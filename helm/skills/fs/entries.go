package fs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// RemoveInput is the input of fs.remove. A link stands for itself.
type RemoveInput struct {
	Path string `json:"path"`
}

// MkdirInput is the input of fs.mkdir.
type MkdirInput struct {
	Path string `json:"path"`
}

// RenameInput is the input of fs.rename. Missing folders are made.
type RenameInput struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// removable finds the entry that fs.remove would take.
func (t *tree) removable(given string) (Entry, error) {
	name, err := t.enter(given, existing|itself)
	if err != nil {
		return Entry{}, err
	}
	info, err := t.root.Lstat(name)
	if err != nil {
		return Entry{}, explain(name, err)
	}
	if name == "." {
		return Entry{}, errors.New("the workspace itself cannot be deleted")
	}
	if info.IsDir() {
		if entries, _ := t.entries(name); len(entries) > 0 {
			return Entry{}, fmt.Errorf("%s is a folder that is not empty: delete its files one by one first", name)
		}
	}
	return newEntry(name, info.Mode()), nil
}

func (t *tree) remove(in RemoveInput) (Entry, error) {
	e, err := t.removable(in.Path)
	if err != nil {
		return e, err
	}
	return e, explain(e.Path, t.root.Remove(e.Path))
}

func (t *tree) mkdir(in MkdirInput) (Entry, error) {
	name, err := t.enter(in.Path, 0)
	if err != nil {
		return Entry{}, err
	}
	return newEntry(name, fs.ModeDir), explain(name, t.root.MkdirAll(name, 0o777))
}

// movable finds what fs.rename would move, and the entry that it would become.
func (t *tree) movable(in RenameInput) (from string, moved Entry, err error) {
	from, err = t.enter(in.From, existing|itself)
	if err != nil {
		return "", Entry{}, err
	}
	to, err := t.enter(in.To, itself)
	if err != nil {
		return "", Entry{}, err
	}
	info, err := t.root.Lstat(from)
	if err != nil {
		return "", Entry{}, explain(from, err)
	}
	if _, err := t.root.Lstat(to); err == nil {
		return "", Entry{}, fmt.Errorf("%s exists already: delete it first, or choose another path", to)
	}
	if from == "." || strings.HasPrefix(to, from+"/") {
		return "", Entry{}, fmt.Errorf("%s cannot be moved into itself", from)
	}
	if info.IsDir() {
		if err := t.mayMove(from, to); err != nil {
			return "", Entry{}, fmt.Errorf("moving %s: %w", from, err)
		}
	}
	return from, newEntry(to, info.Mode()), nil
}

func (t *tree) rename(in RenameInput) (Entry, error) {
	from, moved, err := t.movable(in)
	if err != nil {
		return Entry{}, err
	}
	parent := path.Dir(moved.Path)
	if err := t.root.MkdirAll(parent, 0o777); err != nil {
		return Entry{}, explain(parent, err)
	}
	return moved, explain(from, t.root.Rename(from, moved.Path))
}

// mayMove refuses a folder whose move would carry something into or out of what is withheld.
func (t *tree) mayMove(from, to string) error {
	entries, err := t.entries(from)
	if err != nil {
		return err
	}
	for _, e := range entries {
		source, target := path.Join(from, e.Name()), path.Join(to, e.Name())
		if t.Withhold(source) || t.Withhold(target) {
			return errors.New("that would move something that is withheld")
		}
		if !e.IsDir() {
			continue
		}
		if err := t.mayMove(source, target); err != nil {
			return err
		}
	}
	return nil
}
