package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"sync"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const (
	fileVersion = 1
	maxFile     = 1 << 20
)

// fileType is the form of a user's or a repository's config: its version, its
// hooks, and the options that a file may set.
var fileType = sync.OnceValue(func() reflect.Type {
	members := []reflect.StructField{
		{Name: "Version", Type: reflect.TypeFor[int](), Tag: `json:"version"`},
		{Name: "Hooks", Type: reflect.TypeFor[json.RawMessage](), Tag: `json:"hooks"`},
	}
	for _, opt := range table {
		if about := opt.about(); about.inFile {
			field := fields()[about.name]
			members = append(members, reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag})
		}
	}
	return reflect.StructOf(members)
})

func parseFile(path, content string) (protocol.Options, error) {
	if content == "" {
		return protocol.Options{}, nil
	}
	// The version comes first: a newer file may have fields that are unknown here.
	var head struct {
		Version int `json:"version"`
	}
	if doc, err := jsonfile.ParseLenient(path, content, &head); err == nil && head.Version > fileVersion {
		return protocol.Options{}, doc.Errorf("version", "%d is from a newer Helix: upgrade Helix", head.Version)
	}
	if _, err := jsonfile.Parse(path, content, reflect.New(fileType()).Interface()); err != nil {
		return protocol.Options{}, err
	}
	var o protocol.Options
	_ = json.Unmarshal([]byte(content), &o) // it holds only what a file may set
	if err := Check(o); err != nil {
		return protocol.Options{}, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

// readOptional returns a file's text, or "" if there is no such file.
func readOptional(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", err
	case err != nil:
		return "", nil
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not an ordinary file: replace or remove it", path)
	}
	return text.ReadFile(path, maxFile)
}
