package floor

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/base/shell"
)

// No command in this file is ever run. Each is a line of shell text.

var destructive = map[string]string{
	"recursively": `
		rm -rf src
		rm -r -f src
		/bin/rm -fR src
		RM.exe -r src
		rm src -r
		rm --recursive src
		rm --rec src
		\rm -r src
		"r"'m' -r src
		npx rimraf dist
		npx -c 'rm -r src'
		find . -name '*.go' -delete
		find . -exec echo {} \; -exec rm -r src \;
		rsync -a --delete empty/ src/
		true && rm -r src
		echo "$(rm -r src)"
		echo ${x:-$(rm -r src)}
		cat <(rm -r src)
		if false; then rm -r src; fi
		f() { rm -r src; }
		trap 'rm -r src' EXIT
		export GIT_PAGER='rm -r src'
		env EDITOR='rm -r src' git commit
		git -c core.pager='rm -r src' log
		git rebase -x 'rm -r src' main
		git bisect run rm -r src
		git submodule foreach --recursive 'rm -r src'
		go test -exec 'rm -r src' ./...`,
	"uncommitted work": `
		git reset --hard
		git reset HEAD~1 --har
		git -C . --no-pager -c a.b=c reset --hard
		git-reset --hard
		git clean -fdx
		git -c clean.requireForce=false clean
		git clean -f -e -n
		git checkout -- .
		git checkout .
		git checkout -- Makefile
		git checkout main.go
		git checkout src/
		git checkout HEAD src
		git checkout -f main
		git switch --discard-changes main
		git restore main.go
		git restore -SW main.go
		git restore -s HEAD main.go
		git rm -r src
		git stash drop
		git stash clear
		git worktree remove --force ../other`,
	"remote": `
		git push -f
		git push -uf origin main
		git push --force-with-lease=main origin
		git push origin +main
		git push origin :main
		git push origin --delete main
		git push --mirror`,
	"discards commits": `
		git branch -D topic
		git branch --delete --force topic
		git reflog expire --all
		git gc --prune=now
		git update-ref -d refs/heads/main
		git filter-branch`,
	"commands mean": `
		git -c alias.x='reset --hard' x
		git config alias.x '!rm -rf src'
		git config set alias.x clean
		GIT_CONFIG_KEY_0=alias.x git x`,
	"cannot be told": `
		$CMD src
		/bin/r? -r src
		{rm,-r,src}
		$'\x72m' -r src
		rm $FLAGS src
		rm -$x src
		find . -exec rm {} +
		ls | xargs rm
		ls | xargs -I% sh -c 'echo %'
		xargs -I% sh -c 'xargs -I % ls'
		fd -e o -x rm
		git $verb
		git reset $mode
		git stash $verb
		eval "$x"
		sh -c "$x"
		cat setup | sh
		cat setup | bash -s -- -y
		sh /dev/stdin
		source <(cat setup)
		env -S 'rm -r src'
		alias r=rm`,
	"does not parse": `sh -c 'echo "open'`,
	"device": `
		dd if=/dev/zero of=/dev/sda
		echo x > /dev/nvme0n1
		cd /dev && cp image sda`,
	"disk":          "mkfs.ext4 /dev/sda1\nwipefs -a /dev/sda",
	"recovery":      "shred notes.txt",
	"machine":       "reboot\nsystemctl poweroff",
	"every process": "kill -9 -1",
	"scheduled":     "crontab -r",
	"permissions":   "chmod -R 777 /\nchown -R me ~\nchmod -R 0 /usr",
	"copies of":     ":(){ :|:& };:",
}

const ordinary = `
	go test -race -run 'TestRemove|TestReset' ./...
	go build -o /dev/null ./... && go vet ./... 2>&1 | tail -n 20
	CGO_ENABLED=0 GOOS=linux go build -ldflags "-X main.v=$(git describe)" .
	$(go env GOPATH)/bin/staticcheck ./...
	gofmt -l $(git ls-files '*.go') >&2
	npm ci && npm run clean && npm test -- --watch=false
	npx -y tsc --noEmit
	pnpm exec vitest run -c vitest.config.ts
	uv run --with pytest pytest -k shred
	python3 -c 'import sys; print(sys.argv)'
	. .venv/bin/activate && pytest -x
	cargo clean && cargo test -- --nocapture
	make -j"$(nproc)" clean all
	timeout 60 ./gradlew test
	time go test ./...
	env
	env -u HOME A=1 make
	command -v rm
	bash --version
	bash -euo pipefail -c 'ls | wc -l'
	sh check.sh -c rm
	for f in tests/*.sh; do sh "$f" || exit 1; done
	[ -f go.mod ] && [[ -d src ]] && echo "rm -rf src"
	grep -rn 'git reset --hard' docs
	rm -f a.out *.o build/{a,b}.o "build/$name.o"
	rm -- -r
	mkdir -p {src,docs}/new && cp -r a b && chmod -R u+w build
	find . -name '*.go' -exec grep -l x {} +
	git ls-files -z | xargs -0 -n 10 wc -l
	ls | xargs
	dd if=/dev/zero of=blank bs=1k count=1
	kill -1 4242
	git status --short && git diff --stat "$base" && git log -5
	git add -A && git commit -m 'rm -rf the --force flag'
	git -c user.name=x -c core.pager=cat -c core.fsmonitor=false commit
	git config user.email a@example.com
	git config --get alias.x
	git checkout main
	git checkout -
	git checkout v1.2.x
	git checkout -b fix/reset origin/main
	git switch -c feature
	git restore --staged main.go
	git reset --soft HEAD~1
	git clean -nd
	git rm -r --cached build
	git stash push -m "$note" && git stash pop
	git branch -d merged
	git push -u --follow-tags origin HEAD:main
	git submodule update --init --recursive
	git worktree add "$dir"
	walk() { for d in "$1"/*; do walk "$d"; done; }`

func lines(s string) []string {
	all := strings.Split(strings.TrimSpace(s), "\n")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

func inspectScript(script string) (Reach, error) {
	return Inspect(Command{Argv: []string{"sh", "-c", script}})
}

func TestDestructiveCommandsAreRefusedWithTheirReason(t *testing.T) {
	for why, scripts := range destructive {
		for _, script := range lines(scripts) {
			if _, err := inspectScript(script); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%s: got %v, want %q", script, err, why)
			}
		}
	}
}

func TestOrdinaryCommandsPass(t *testing.T) {
	for _, script := range append(lines(ordinary), "cat > notes.md <<'END'\nrm -rf src $(reboot)\nEND") {
		if _, err := inspectScript(script); err != nil {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestWrappersChangeNoVerdict(t *testing.T) {
	prefixes := lines(`
		env
		env -i -u X - A=1
		sudo -u root -E A=1
		nice -n 5
		nice -5
		timeout -s KILL --foreground 5
		nohup
		command -p
		busybox
		stdbuf -oL
		/usr/bin/time -o log
		flock -w 1 lock
		xargs -n 1 -I @@
		uv run --with x
		setsid --`)
	shells := []string{"sh -c", "bash -lc", "bash -o pipefail -ec", "bash -oc errexit", "zsh +x -c --", "eval", "su root -c", "flock lock -c", "watch -n 1"}
	verdicts := map[string]bool{"rm -r src": false, "git reset --hard": false, "rm a.o": true, "go test ./...": true}
	property.Check(t, func(t *rapid.T) {
		inner := rapid.SampledFrom([]string{"rm -r src", "git reset --hard", "rm a.o", "go test ./..."}).Draw(t, "command")
		command := inner
		for layer := range rapid.IntRange(1, 4).Draw(t, "layers") {
			if rapid.Bool().Draw(t, "shell") {
				command = rapid.SampledFrom(shells).Draw(t, "by") + " " + shell.Join([]string{command})
			} else {
				// With one mark for all, an outer xargs would rewrite an inner one.
				prefix := strings.ReplaceAll(rapid.SampledFrom(prefixes).Draw(t, "by"), "@@", "@"+strconv.Itoa(layer))
				command = prefix + " " + command
			}
		}
		reach, err := inspectScript(command)
		if (err == nil) != verdicts[inner] || strings.Join(reach.Commands[len(reach.Commands)-1], " ") != inner {
			t.Fatalf("%s: %v, %q", command, err, reach.Commands)
		}
	})
}

func TestReach(t *testing.T) {
	for script, want := range map[string]string{
		"cat a ./b < c > d 2>&1":                  "[a b c] [d] []",
		"(cd sub; touch a); touch b; cd x; rm ..": "[] [sub/a b] [.]",
		"cp -r a b dir; mv -t dir c":              "[a b c] [dir dir] [c]",
		"grep -A 2 word a; grep -e word b":        "[a b] [] []",
		"sed -i s/a/b/ a; sed -n 1p b":            "[a b] [a] []",
		"git -C sub show HEAD:a; tee /tmp/../b":   "[sub/a] [/b] []",
		"env -C sub dd if=a of=b; curl -sLo c":    "[sub/a] [sub/b c] []",
	} {
		reach, err := inspectScript(script)
		if got := fmt.Sprint(reach.Reads, reach.Writes, reach.Removes); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", script, got, err, want)
		}
	}
}

func TestCheckoutTellsAFileFromABranch(t *testing.T) {
	exists := func(name string) bool { return name == "sub/Makefile" }
	for name, passes := range map[string]bool{"Makefile": false, "main": true, "fix/index.html": true} {
		if _, err := Inspect(Command{Argv: []string{"git", "checkout", name}, Dir: "sub", Exists: exists}); (err == nil) != passes {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheAddedEnvironmentIsInspected(t *testing.T) {
	if _, err := Inspect(Command{Argv: []string{"git", "diff"}, Env: map[string]string{"GIT_EXTERNAL_DIFF": "rm -r src"}}); err == nil {
		t.Error("not refused")
	}
}

func TestLimits(t *testing.T) {
	for script, why := range map[string]string{
		strings.Repeat("x", MaxCommand):          "longer than",
		strings.Repeat("env ", MaxDepth+1) + "x": "deep",
		strings.Repeat("( ", 30_000):             "does not parse",
	} {
		if _, err := inspectScript(script); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
}

// Whatever stands around it, a destructive command is still found.
func FuzzInspect(f *testing.F) {
	for _, script := range lines(ordinary) {
		f.Add(script)
	}
	for _, scripts := range destructive {
		f.Add(scripts)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if _, err := inspectScript("rm -r src\n" + script); err == nil {
			t.Errorf("not refused before %q", script)
		}
		argv := strings.Fields(script)
		_, _ = inspectScript(script)
		_, _ = Inspect(Command{Argv: argv})
		if !reflect.DeepEqual(argv, strings.Fields(script)) {
			t.Errorf("the words of %q were changed", script)
		}
	})
}

func BenchmarkInspect(b *testing.B) {
	for b.Loop() {
		_, _ = inspectScript("cd sub && go build ./... && timeout 60 go test ./... 2>&1 | tail -n 20")
	}
}
