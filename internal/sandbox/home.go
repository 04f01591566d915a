package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// credentials lists where well-known programs keep the user's secrets.
func credentials(env environ, network bool) (paths []string) {
	names := strings.Fields(`.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .pgpass .my.cnf .pypirc
		.vault-token .password-store .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml .gem/credentials
		.cache/huggingface/token .local/share/keyrings .claude .claude.json .codex .gemini .mozilla
		.bash_history .zsh_history .local/share/fish/fish_history Library/Keychains Library/Cookies`)
	configs := strings.Fields(`gcloud gh glab-cli hub op rclone sops git/credentials github-copilot google-chrome chromium`)
	if !network {
		// These also say which registry to use.
		names = append(names, ".npmrc", ".yarnrc.yml")
	}
	own, _ := os.UserHomeDir()
	for _, home := range slices.Compact([]string{own, env.get("HOME")}) {
		for _, name := range names {
			paths = append(paths, filepath.Join(home, name))
		}
		for _, name := range configs {
			paths = append(paths, filepath.Join(cmp.Or(env.get("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), name))
		}
	}
	for _, name := range []string{"GNUPGHOME", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		paths = append(paths, filepath.SplitList(env.get(name))...)
	}
	return paths
}

// A cache is a folder that a program must be able to write to do its work.
type cache struct{ program, path string }

func caches(env environ) []cache {
	home := env.get("HOME")
	// in is the folder that a variable names, or else its default.
	in := func(variable string, fallback ...string) string {
		return cmp.Or(env.get(variable), filepath.Join(fallback...))
	}
	shared, config := in("XDG_CACHE_HOME", home, ".cache"), in("XDG_CONFIG_HOME", home, ".config")
	native, data := shared, in("XDG_DATA_HOME", home, ".local/share")
	if runtime.GOOS == "darwin" {
		data = filepath.Join(home, "Library")
		native, config = filepath.Join(data, "Caches"), filepath.Join(data, "Application Support")
	}
	goSettings, _ := os.ReadFile(in("GOENV", config, "go/env"))
	env = slices.Concat(strings.Split(string(goSettings), "\n"), env)
	goPath, _, _ := strings.Cut(in("GOPATH", home, "go"), string(filepath.ListSeparator))
	cargo, gradle := in("CARGO_HOME", home, ".cargo"), in("GRADLE_USER_HOME", home, ".gradle")
	return []cache{
		{"go", in("GOCACHE", native, "go-build")},
		{"go", in("GOMODCACHE", goPath, "pkg/mod")},
		{"go", filepath.Join(goPath, "pkg/sumdb")},
		{"golangci-lint", in("GOLANGCI_LINT_CACHE", native, "golangci-lint")},
		{"staticcheck", in("STATICCHECK_CACHE", native, "staticcheck")},
		{"npm", cmp.Or(env.get("npm_config_cache"), in("NPM_CONFIG_CACHE", home, ".npm"))},
		{"corepack", in("COREPACK_HOME", shared, "node/corepack")},
		{"pnpm", filepath.Join(in("PNPM_HOME", data, "pnpm"), "store")},
		{"pnpm", filepath.Join(native, "pnpm")},
		{"yarn", in("YARN_CACHE_FOLDER", native, "yarn")},
		{"yarn", filepath.Join(home, ".yarn/berry")},
		{"bun", filepath.Join(home, ".bun/install/cache")},
		{"deno", in("DENO_DIR", native, "deno")},
		{"pip", in("PIP_CACHE_DIR", native, "pip")},
		{"uv", in("UV_CACHE_DIR", shared, "uv")},
		{"poetry", in("POETRY_CACHE_DIR", native, "pypoetry")},
		{"cargo", filepath.Join(cargo, "registry")},
		{"cargo", filepath.Join(cargo, "git")},
		{"cargo", env.get("CARGO_TARGET_DIR")},
		{"ccache", in("CCACHE_DIR", native, "ccache")},
		{"zig", in("ZIG_GLOBAL_CACHE_DIR", shared, "zig")},
		{"mvn", filepath.Join(home, ".m2/repository")},
		{"gradle", filepath.Join(gradle, "caches")},
	}
}

// addToolchains opens the caches, and keeps the programs on the PATH in sight and read-only.
func (p plan) addToolchains(env environ) {
	home := env.get("HOME")
	pathList := cmp.Or(env.get("PATH"), defaultPath)
	for _, dir := range []string{home, env.get("GOROOT"), env.get("CARGO_HOME"), env.get("RUSTUP_HOME")} {
		p.reveal(dir)
	}
	for _, c := range caches(env) {
		if !p.mayOpen(c.path, home) {
			continue
		}
		// The program could not create its cache from inside.
		if _, err := os.Stat(c.path); err != nil {
			if _, err := findProgram(c.program, "/", pathList); err == nil {
				_ = os.MkdirAll(c.path, 0o755)
			}
		}
		p.set(c.path, supervisor.Write, supervisor.Read, supervisor.Scratch)
	}
	for _, dir := range filepath.SplitList(pathList) {
		name := filepath.Base(dir)
		if name == "bin" || name == ".bin" {
			p.reveal(filepath.Dir(dir)) // its libraries lie beside it
		}
		p.reveal(dir)
		if !p.hasRule(dir) {
			p.protect(dir)
		}
	}
}

// mayOpen reports whether a cache can be made writable without opening more than a cache.
func (p plan) mayOpen(cache, home string) bool {
	if !filepath.IsAbs(cache) || disk.Within(cache, home) {
		return false
	}
	return !p.belowWritable(cache) && p.access(p.resolve(cache)) != supervisor.Hidden
}
