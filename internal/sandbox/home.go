package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
	"github.com/helixcoder/helix/internal/toolchain"
)

// credentials lists where well-known programs keep the user's secrets.
func credentials(env environ.List, tools toolchain.Setup, network bool) (paths []string) {
	names := strings.Fields(`.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .pgpass .my.cnf
		.vault-token .password-store .terraform.d/credentials.tfrc.json
		.cache/huggingface/token .local/share/keyrings .claude .claude.json .codex .gemini .mozilla
		.local/share/opencode/auth.json .pi/agent/auth.json
		.bash_history .zsh_history .local/share/fish/fish_history Library/Keychains Library/Cookies`)
	configs := strings.Fields(`gcloud gh glab-cli hub op rclone sops git/credentials github-copilot google-chrome chromium`)
	names = append(names, tools.Secrets...)
	if !network {
		names = append(names, tools.RegistrySettings...)
	}
	own, _ := os.UserHomeDir()
	for _, home := range slices.Compact([]string{own, env.Get("HOME")}) {
		for _, name := range names {
			paths = append(paths, absolute(home, name))
		}
		for _, name := range configs {
			paths = append(paths, filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), name))
		}
	}
	for _, name := range []string{"GNUPGHOME", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		paths = append(paths, filepath.SplitList(env.Get(name))...)
	}
	return paths
}

// addToolchains opens the caches, and keeps the programs on the PATH in sight and read-only.
func (s *Sandbox) addToolchains(p plan, env environ.List) {
	home := env.Get("HOME")
	pathList := cmp.Or(env.Get("PATH"), defaultPath)
	for _, dir := range append([]string{home}, s.tools.Installs...) {
		p.reveal(dir)
	}
	for _, c := range s.tools.Caches {
		if !p.mayOpen(c.Path, home) {
			continue
		}
		// The program could not create its cache from inside.
		if !isFolder(c.Path) && s.hasProgram(c.Program, pathList) {
			_ = os.MkdirAll(c.Path, 0o755)
		}
		p.set(c.Path, supervisor.Write, supervisor.Read, supervisor.Scratch)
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

// layeredCaches returns the caches in which a command with a loopback of its own
// would wait in vain for a lock that the user's idle daemon holds. Under a layer
// it has locks of its own, and with no network it has no download to lose.
func (s *Sandbox) layeredCaches(p plan) (dirs []string) {
	for _, dir := range s.tools.LoopbackLocked {
		if !s.config.AllowNet && p.rules[p.resolve(dir)] == supervisor.Write {
			dirs = append(dirs, p.resolve(dir))
		}
	}
	return dirs
}

// hasProgram also counts a script of the workspace that is not executable, which sh can run.
func (s *Sandbox) hasProgram(name, pathList string) bool {
	if strings.HasPrefix(name, "./") {
		return isSmallFile(filepath.Join(s.config.Workspace, name))
	}
	_, err := s.findProgram(name, "/", pathList)
	return err == nil
}

// mayOpen reports whether a cache can be made writable without opening more than a cache.
func (p plan) mayOpen(cache, home string) bool {
	if !filepath.IsAbs(cache) || disk.Within(cache, home) {
		return false
	}
	return !p.belowWritable(cache) && p.access(p.resolve(cache)) != supervisor.Hidden
}
