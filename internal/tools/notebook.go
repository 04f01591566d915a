package tools

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/helixcoder/helix/helm/skills/fs"
)

// refuseBrokenNotebook refuses a change after which Jupyter could not open a
// notebook. Tests seldom load one, so nothing else would notice.
func refuseBrokenNotebook(c *fs.Change) error {
	if path.Ext(c.Path) != ".ipynb" || c.Removed {
		return nil
	}
	brokenAlready := c.Before != "" && !json.Valid([]byte(c.Before))
	err := json.Unmarshal([]byte(c.After), new(json.RawMessage))
	if err == nil || brokenAlready {
		return nil
	}
	return fmt.Errorf(`%s is JSON, and this would break it (%w): a cell's source is a list of strings, with \n and \" escaped`, c.Path, err)
}
