package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// IsCache is true of folders that nobody would want back.
func IsCache(dir string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, filepath.Base(dir))
}

// IsDependencies reports whether an ignored folder holds installed packages.
func IsDependencies(dir string) bool {
	names := []string{"node_modules", "bower_components", "vendor", "deps", "Pods", "__pypackages__", ".bundle"}
	return slices.Contains(names, filepath.Base(dir)) || isVirtualEnv(dir)
}

func isVirtualEnv(dir string) bool {
	return exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta"))
}

// PackageFolders lists the folders whose entries are the packages installed in dir.
func PackageFolders(dir string) []string { return append(sitePackages(dir), dir) }

// adapt keeps each language's tools from reaching the original source.
func (c *Copy) adapt() {
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, dir := range c.Expose {
		if isVirtualEnv(dir) {
			environments = append(environments, dir)
			// Or else uv run would install the copy into the original's environment.
			c.Env = []string{"UV_NO_SYNC=1"}
		}
		if exists(filepath.Join(dir, "composer", "autoload_real.php")) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("Composer's autoloader in %s loads the original source, not the copy's.", filepath.Base(dir)))
		}
	}
	// In a target folder that both used, Cargo would take the copy's builds for the original's.
	if os.Getenv("CARGO_TARGET_DIR") != "" || exists(filepath.Join(c.original, "Cargo.toml")) {
		c.Env = append(c.Env, "CARGO_TARGET_DIR="+filepath.Join(c.Dir, "target"))
	}
	c.redirectEditable(environments, c.original, c.Dir)
}
